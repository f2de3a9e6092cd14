from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from accounts.models import User
from competition.batches import batched
from competition.models import Final, Round, State
from competition.services import rounds
from competition.services.finals import fill_finals
from judging.models import Grading
from judging.selectors.gradings import live_grading
from judging.selectors.queue import pending
from judging.services.gradings import queue_finals
from leaderboard.selectors.entries import finals_as_they_stand
from perilune.flows import notices, tasks

# A request that arrived just before the close may still be on its way to the database.
GRACE = timedelta(seconds=5)
RUSH = timedelta(minutes=10)


def close(locked: Round, actor: User | None) -> None:
    if rounds.close(locked, actor):
        notices.closed(locked)


@transaction.atomic
def fix_finals(round: Round) -> None:
    """Once a round has closed and every entry is scored, sends the finals to the private copies."""
    round = rounds.lock_round(round)
    grading = live_grading(round)
    if grading is None or round.state != State.CLOSED or round.finals_fixed:
        return
    close(round, None)
    if _entries_may_be_on_their_way(round) or pending(round).exists():
        return
    fill_and_judge_finals(round, grading)
    rounds.mark_finals_fixed(round)


def _entries_may_be_on_their_way(round: Round) -> bool:
    """After a rush, the grace lasts for as long as entries that came in time are being stored."""
    now = timezone.now()
    last_minutes = round.submissions.filter(arrived__range=(round.closes - RUSH, round.closes))
    return now < round.closes + GRACE or last_minutes.filter(stored__gt=now - GRACE).exists()


def fill_and_judge_finals(round: Round, grading: Grading) -> None:
    entries = round.submissions.all()
    finals = finals_as_they_stand(round, entries)
    if not round.finals_fixed:  # A pick that does not count may have left its slot to another.
        chosen = {final.id for of_team in finals for final in of_team}
        for batch in batched(
            set(entries.filter(final=Final.PICKED).values_list("pk", flat=True)) - chosen
        ):
            entries.filter(pk__in=batch).update(final=Final.NO)
    how = Final.STAND_IN if round.finals_fixed else Final.FILLED
    fill_finals((final.id for of_team in finals for final in of_team if not final.picked), how)
    queue_finals(grading, ([final.id for final in of_team] for of_team in finals))
    tasks.wake(tasks.judge, grading.judge_id)
