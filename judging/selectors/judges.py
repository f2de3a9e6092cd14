from django.conf import settings

from judging.judges.specs import NO_JUDGE, JudgeSettings


def configured_judge(name: str) -> JudgeSettings | None:
    """A round whose kind has no judge names none."""
    return settings.JUDGES.get(name) if name else NO_JUDGE
