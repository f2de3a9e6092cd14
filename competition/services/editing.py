"""What may change in a round's settings and pages, and when. The caller has locked the round."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import datetime
from itertools import zip_longest
from typing import Any

from django.utils import timezone

from accounts.models import User
from competition.bundle import default_terms, read_typed
from competition.errors import Conflict
from competition.models import Round, State
from competition.round_file import OF_THE_JUDGE, RoundFile
from competition.selectors.rounds import current_terms
from competition.services.importing import save_settings
from competition.services.record import record
from competition.times import written
from kinds.problems import BadInput, Problems

_ALWAYS = {"title", "overview", "budget", "second_judge"}
_UNTIL_FINAL = _ALWAYS | {"freeze", "appeal_days", "reply_days", "document_days"}
_WHILE_OPEN = _UNTIL_FINAL | {
    *("terms", "closes", "merge_deadline", "daily_limit", "playground_limit"),
    *("invite_only", "max_team_size", "final_picks", "prizes"),
}
_ONLY_UP = ("max_team_size", "final_picks", "prizes")
# Entrants are told of a change to any of these.
_ANNOUNCED = {
    "opens": "The opening",
    "closes": "The close",
    "merge_deadline": "The deadline for merging teams",
    "freeze": "The board's freeze",
    "daily_limit": "The daily limit",
    "final_picks": "The number of finals",
    "max_team_size": "The size of a team",
    "prizes": "The list of prizes",
    "appeal_days": "The number of days to appeal",
    "reply_days": "The number of days to accept a prize",
    "document_days": "The number of days to send a write-up",
}


@dataclass(frozen=True)
class Edit:
    settings: RoundFile
    changed: Collection[str]
    news: list[str]


def editable(round: Round) -> set[str]:
    """Without a judge, the kind's own settings say how its tables were read, so they stay."""
    fixed = () if round.scorer.judged else (*OF_THE_JUDGE, "budget", *round.options)
    return _in_its_state(round).difference(["kind", *fixed])


def _in_its_state(round: Round) -> set[str]:
    match round.state:
        case State.DRAFT:
            return {*RoundFile.model_fields, *round.options, "overview", "terms"}
        case State.CHECKING:
            return {"budget"}
        case State.OPEN:
            return _WHILE_OPEN | ({"opens"} if round.upcoming else set())
        case State.CLOSED:
            return _UNTIL_FINAL
    return _ALWAYS


def edit_round(
    round: Round, actor: User, now: RoundFile, typed: Mapping[str, object], judges: Collection[str]
) -> Edit:
    before = now.model_dump() | {"overview": round.overview, "terms": current_terms(round).text}
    problems = Problems()
    settings, overview, terms = read_typed(
        {**before, **typed}, {now.judge, now.second_judge or now.judge, *judges}, problems
    )
    if problems.found or settings is None:
        raise BadInput(*problems.found)
    after = settings.model_dump() | {"overview": overview, "terms": terms or default_terms()}
    changed = [name for name in after if after[name] != before.get(name)]
    if fixed := [name for name in changed if name not in editable(round)]:
        message = f"The round is {round.state}, so these cannot change: {', '.join(fixed)}."
        raise Conflict("setting_fixed", message)
    if round.published:
        _refuse_unfair(changed, before, after)
    news = [
        f"{what} changes from {_worded(before[name])} to {_worded(after[name])}."
        for name, what in _ANNOUNCED.items()
        if name in changed
    ]
    if "terms" in changed:
        _change_terms(round, after["terms"])
        news.append(f"The terms change to version {round.terms_version}. Accept them to go on.")
    round.overview = overview
    save_settings(round, settings, actor)
    if changed:
        record(round, actor, " ".join([f"Changed {', '.join(changed)}.", *news]))
    return Edit(settings, changed, news)


def _refuse_unfair(changed: list[str], before: dict[str, Any], after: dict[str, Any]) -> None:
    problems = Problems()
    for name in changed:
        old, new = before[name], after[name]
        if name in ("opens", "closes") and new <= timezone.now():
            problems.add("Give a time that is still to come.", field=name)
        pairs = zip_longest(old, new, fillvalue=0) if name == "prizes" else [(old, new)]
        if name in _ONLY_UP and any(then > now for then, now in pairs):
            problems.add("This was promised to entrants, so it can only go up.", field=name)
    problems.raise_any()


def _change_terms(round: Round, text: str) -> None:
    if round.published or round.teams.exists():
        round.terms_version += 1
    round.terms.update_or_create(version=round.terms_version, defaults={"text": text})


def _worded(value: object) -> str:
    if isinstance(value, list):
        value = ", ".join(map(str, value)) or None
    return (
        "none" if value is None else written(value) if isinstance(value, datetime) else str(value)
    )
