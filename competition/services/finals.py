"""Which of a team's submissions are judged on the private copies."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from uuid import UUID

from django.db import transaction

from accounts.models import User
from competition.batches import batched
from competition.models import Final, Round, Submission, Team
from competition.selectors.teams import why_uncounted
from competition.services.submissions import require_open
from competition.services.teams import lock_team
from kinds.problems import Problems


@transaction.atomic
def pick_finals(round: Round, member: User, submission_ids: Sequence[UUID], at: datetime) -> Team:
    team = lock_team(round, member)
    require_open(team.round, at)
    problems = Problems()
    if len(submission_ids) > (most := team.round.final_picks):
        problems.add(f"A team picks {most} at most. Take one pick back first.", field="submissions")
        problems.raise_any()
    if len(set(submission_ids)) < len(submission_ids):
        problems.add("A submission is picked twice.", field="submissions")
    picked = team.submissions.filter(pk__in=submission_ids)
    for stranger in set(submission_ids) - set(picked.values_list("pk", flat=True)):
        problems.add(f"Your team has no submission {stranger}.", field="submissions")
    for entry in picked.defer("answers"):
        # One that was picked before may stay, or no other pick could be changed.
        if entry.final != Final.PICKED and (reason := why_uncounted(entry, team.round)):
            problems.add(f"#{entry.number} cannot be a final. {reason}", field="submissions")
    problems.raise_any()
    team.submissions.filter(final=Final.PICKED).update(final=Final.NO)
    picked.update(final=Final.PICKED)
    return team


def fill_finals(submission_ids: Iterable[UUID], how: Final) -> None:
    for batch in batched(submission_ids):
        Submission.objects.filter(pk__in=batch, final=Final.NO).update(final=how)
