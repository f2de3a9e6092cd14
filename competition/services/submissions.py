"""The rules for accepting an entry. Every route comes through here."""

import math
from datetime import datetime

from django.db import transaction

from accounts.models import User
from competition.entries import Entry, Note
from competition.errors import Conflict, OverLimit
from competition.models import Round, Submission, Team
from competition.selectors.teams import allowance, has_accepted_terms
from competition.services.teams import lock_team, require_in_good_standing
from competition.times import written


@transaction.atomic(savepoint=False)
def accept_submission(
    *,
    round: Round,
    author: User,
    entry: Entry,
    arrived: datetime,
    idempotency_key: str,
) -> tuple[Submission, bool]:
    """The submission, and whether it is new rather than a replay."""
    team = lock_team(round, author)
    if idempotency_key and (
        first := team.submissions.filter(idempotency_key=idempotency_key).first()
    ):
        if Entry(first.answers, Note(first.message, first.made_by, first.ai_name)) != entry:
            raise Conflict(
                "key_reused", "That idempotency key was used for a different submission."
            )
        return first, False
    require_open(team.round, arrived)
    _require_entries_taken(team, author)
    today = allowance(team, arrived)
    if not today.left:
        raise OverLimit(
            "daily_limit",
            f"Your team has used today's limit of {today.limit}. It restarts on "
            f"{written(today.restarts)} ({today.restarts:%Y-%m-%dT%H:%M:%SZ}).",
            retry_after=math.ceil((today.restarts - arrived).total_seconds()),
        )
    team.entries += 1
    team.extra_left -= today.left == today.extra
    team.save(update_fields=["entries", "extra_left"])
    return team.submissions.create(
        round=team.round,
        number=team.entries,
        author=author,
        answers=entry.answers,
        arrived=arrived,
        idempotency_key=idempotency_key,
        **vars(entry.note),
    ), True


def _require_entries_taken(team: Team, author: User) -> None:
    round = team.round
    require_in_good_standing(team)
    if round.pause_reason:
        raise Conflict("paused", f"The organizers have paused entries: {round.pause_reason}")
    if round.cutoff:
        raise Conflict("cut_off", f"Only entries from before {written(round.cutoff)} count.")
    if not has_accepted_terms(author, round):
        message = (
            f"The terms have changed. Accept version {round.terms_version} on the round's "
            "page, or by joining again under your team's name."
        )
        raise Conflict("terms_changed", message)


def require_open(round: Round, at: datetime) -> None:
    if round.void_reason:
        raise Conflict("void", f"This round is void: {round.void_reason}")
    if not round.published or at < round.opens:
        raise Conflict("not_open", f"This round opens on {written(round.opens)}.")
    if at >= round.closes or round.finals_fixed:
        raise Conflict("closed", f"This round closed on {written(round.closes)}.")
