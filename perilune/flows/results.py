"""What follows a change to the scores, or to which count. The caller has locked the round."""

from collections.abc import Collection
from functools import partial
from uuid import UUID

from django.db.models import Q

from accounts.models import User
from competition.batches import batched
from competition.models import Round, Split, State, Team
from competition.selectors.rounds import entries_at_once
from competition.services.rounds import lock_teams
from judging.models import Stage
from judging.selectors.queue import pending
from judging.services.rescoring import Rescorer
from leaderboard.selectors.second_opinions import advisory_grading
from leaderboard.services.carrying import take_back_if_earned
from leaderboard.services.settling import open_appeals, settle
from leaderboard.services.standings import rebuild_boards, rebuild_team
from perilune.flows import award_notices
from perilune.flows.revealing import forget_archive
from perilune.flows.thresholds import watch_thresholds


def recount(round: Round, now_needed: Collection[UUID] = (), only: Team | None = None) -> None:
    """Rebuilds the boards. A rescoring may have passed over entries that are `now_needed`."""
    rebuild = partial(rebuild_team, team=only) if only else rebuild_boards
    lock_teams(round)
    waiting = set(pending(round).filter(split=Split.PUBLIC).values_list("submission", flat=True))
    for grading in round.gradings.filter(
        Q(live=True) | Q(stage__in=[Stage.QUEUEING, Stage.RESCORING])
    ):
        rescorer = Rescorer(grading, Split.PUBLIC)
        for batch in batched(set(now_needed) - waiting, entries_at_once(round)):
            known = grading.evaluations.filter(submission__in=batch, split=Split.PUBLIC)
            rescorer.evaluate(set(batch).difference(known.values_list("submission", flat=True)))
        rebuild(grading)
    if advisory := advisory_grading(round):
        rebuild(advisory)
    watch_thresholds(round.benchmark_id)


def settle_awards(round: Round, actor: User | None, *, new_ranking: bool = False) -> None:
    if round.state != State.FINAL:
        return
    if new_ranking:
        open_appeals(round)
        forget_archive(round)
    for carry in take_back_if_earned(round, actor):
        award_notices.earned_but_carried(carry)
    for award in settle(round, actor):
        award_notices.changed(award)
