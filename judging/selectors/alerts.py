"""What needs an organizer's attention now."""

from dataclasses import dataclass
from datetime import timedelta

from django.utils import timezone

from competition.times import written
from judging.judges.base import Cause, Remedy
from judging.models import Grading, Spend
from judging.selectors import budgets
from judging.selectors.queue import pending

WARN_AT = 0.75
# Most outages pass by themselves, and are not worth a mail unless they last.
MAIL_OUTAGE_AFTER = timedelta(minutes=5)
LONG_WAIT = timedelta(hours=1)
UNDECIDED_SHARE, UNDECIDED_LEAST = 0.01, 10


@dataclass(frozen=True)
class Alert:
    code: str
    message: str
    # Tells one occurrence from the next, so that each is mailed once. None is not mailed.
    occasion: str | None


def current_alerts(grading: Grading, spend: Spend) -> list[Alert]:
    if grading.round.over:
        return []
    found = [_paused(grading), _budget(grading, spend), _finals(grading, spend), _model(spend)]
    found += [_undecided(spend), _slow(grading)]
    return [alert for alert in found if alert]


def _paused(grading: Grading) -> Alert | None:
    cause, since = grading.judge.paused, grading.judge.paused_since
    if cause is None or since is None:
        return None
    needs_a_person = cause.remedy is Remedy.PAUSE and cause is not Cause.DOWNLOADING
    lasting = timezone.now() - since > MAIL_OUTAGE_AFTER
    return Alert(
        "judge_paused",
        f"Judging has been paused since {written(since)}. {cause.advice} "
        "Entries are kept, and judging resumes by itself once the judge answers.",
        f"{cause}:{since.date()}" if needs_a_person or lasting else None,
    )


def _budget(grading: Grading, spend: Spend) -> Alert | None:
    reserve = budgets.reserve(grading.round, spend)
    used = f"{spend.calls:,} of {spend.budget:,} calls are used"
    used += f", and {reserve:,} are kept for the finals." if reserve else "."
    if spend.held_until:
        message = f"Entries are waiting, because the next one does not fit the budget. {used}"
        return Alert("budget_spent", f"{message} Raise it to go on.", str(spend.budget))
    if spend.calls and spend.calls >= WARN_AT * (spend.budget - reserve):
        message = f"The budget is running low. {used} When it runs out, entries will wait."
        return Alert("budget_low", message, str(spend.budget))
    return None


def _finals(grading: Grading, spend: Spend) -> Alert | None:
    if grading.round.finals_fixed:
        return None
    needed, left = budgets.finals_calls(grading.round), max(spend.budget - spend.calls, 0)
    if needed <= left:
        return None
    message = f"The teams' finals can take {needed:,} calls, and the budget has {left:,} left."
    return Alert("finals_exceed_budget", message, str(spend.budget))


def _model(spend: Spend) -> Alert | None:
    if len(spend.served_by) < 2:
        return None
    first, *_, latest = spend.served_by
    return Alert(
        "model_changed",
        f'The provider\'s replies first named "{first}" and have since named "{latest}". '
        "Stored verdicts stand, but new ones may come from a changed model.",
        str(len(spend.served_by)),
    )


def _undecided(spend: Spend) -> Alert | None:
    if spend.undecided < max(UNDECIDED_SHARE * spend.calls, UNDECIDED_LEAST):
        return None
    message = f"{spend.undecided:,} verdicts are undecided, and earn no point."
    return Alert("undecided", f"{message} The judge may refuse some texts or descriptions.", "once")


def _slow(grading: Grading) -> Alert | None:
    now = timezone.now()
    if not pending(grading.round).filter(bulk=False, created__lt=now - LONG_WAIT).exists():
        return None
    return Alert("long_wait", "An entry has waited over an hour for its score.", str(now.date()))
