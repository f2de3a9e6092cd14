"""What a worker does before a round opens, or a new version of it is rescored."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from uuid import UUID

from django.db import transaction

from competition.batches import batched
from competition.models import Round, Split
from competition.models.rounds import claim_time
from competition.selectors.rounds import entries_at_once
from competition.selectors.test_sets import live_test_set, secrecy_problems
from competition.services import rounds
from competition.services.test_sets import go_live
from judging.judges.caller import JudgeDown
from judging.models import Checkup, Grading, Scope, Spend, Stage
from judging.selectors.budgets import reserve
from judging.selectors.checkups import live_work, unclaimed_checkups
from judging.selectors.gradings import required_grading
from judging.selectors.judges import configured_judge
from judging.selectors.queue import pending
from judging.selectors.versions import differences
from judging.services import versions, worker
from judging.services.checks import (
    Obstacles,
    TryLater,
    check,
    examine_with_the_judge,
    undefined_judge,
)
from judging.services.examiner import OverBudget
from judging.services.gradings import judge_version, pin_judge
from judging.services.inheriting import note_overlaps
from judging.services.rescoring import Rescorer
from kinds.problems import Problem
from leaderboard.selectors.entries import contender_ids
from leaderboard.services.standings import rebuild_boards
from perilune.flows import notices


class _Overtaken(Exception):
    """An organizer or another worker has moved it on, or this worker is stopping."""


def check_and_open(round_id: int, *, defer: bool = False) -> None:
    """Takes a round from `checking` to `open`, or back to `draft` with its problems."""
    if (round := rounds.claim_check(round_id)) is None:
        return
    try:
        _check_round(round, defer)
    except TryLater:
        rounds.keep_check(round, retry_soon=True)
    except _Overtaken:
        pass


def _check_round(claimed: Round, defer: bool) -> None:
    def still_wanted() -> None:
        _unless_overtaken(rounds.keep_check(claimed))

    test_set, judge = live_test_set(claimed), None
    if configured := configured_judge(claimed.judge_name):
        judge = judge_version(claimed.judge_name, configured.recipe)
    found = Obstacles(
        secrecy_problems(claimed, test_set) if judge else [undefined_judge(claimed.judge_name)]
    )
    if judge and not found.blocking:
        found = check(claimed, test_set, judge, claimed.override_reason, still_wanted, defer=defer)
    with transaction.atomic():
        round = rounds.lock_round(claimed)
        still_wanted()
        found.blocking = found.blocking or secrecy_problems(round, test_set)
        problems = found.in_the_way(round.override_reason)
        if problems or judge is None or round.check_only:
            rounds.back_to_draft(round, problems)
        else:
            pin_judge(round, judge)
            go_live(round, test_set)
            rounds.pass_check(round)
            notices.opened(round)


def finish_checkup(checkup_id: int) -> None:
    """For a live version that went ahead without it. It gives way to any entry."""
    if not unclaimed_checkups().filter(pk=checkup_id).update(claimed=claim_time()):
        return
    checkup = Checkup.objects.select_related("test_set__round", "judge").get(pk=checkup_id)

    def still_wanted() -> None:
        busy = live_work(checkup.judge_id).exists()
        Checkup.objects.filter(pk=checkup_id).update(claimed=claim_time(retry_soon=busy))
        _unless_overtaken(not busy)

    with suppress(JudgeDown, OverBudget, _Overtaken):
        examine_with_the_judge(checkup.test_set.round, checkup, still_wanted)


def prepare_version(grading_id: int) -> None:
    """Checks a version, scores what stored verdicts allow, and queues the rest."""
    if (grading := versions.claim_version(grading_id)) is None:
        return
    try:
        if grading.stage == Stage.CHECKING:
            _check(grading)
        if grading.stage == Stage.QUEUEING:
            _queue(grading)
    except TryLater:
        versions.keep_claim(grading, retry_soon=True)
    except _Overtaken:
        pass


def _unless_overtaken(still_ours: bool) -> None:
    if not still_ours or worker.stopping.is_set():
        raise _Overtaken


def _check(grading: Grading) -> None:
    def still_wanted() -> None:
        _unless_overtaken(versions.keep_claim(grading))

    note_overlaps(grading.test_set)
    reason = grading.override_reason
    problems = check(
        grading.round, grading.test_set, grading.judge, reason, still_wanted
    ).in_the_way(reason)
    grading.changes = differences(required_grading(grading.round), grading)
    # Each score is stored either before this, for `_queue` to find, or after, and passed on.
    with _still(grading):
        if problems:
            versions.reject(grading, problems)
        else:
            versions.move_on(grading, Stage.QUEUEING, "changes")


def _queue(grading: Grading) -> None:
    spend = Spend.objects.get(round=grading.round)
    affordable = max(spend.budget - spend.calls - reserve(grading.round, spend), 0)
    grading.calls = calls = _evaluate_backlog(grading, affordable)
    with _still(grading):
        if calls > affordable:
            message = (
                f"Rescoring takes at least {calls:,} calls, and the budget has {affordable:,} to "
                "spare. Raise it, or rescore only each team's picks, best and latest."
            )
            versions.reject(grading, [Problem(field="budget", message=message)])
        else:
            rebuild_boards(grading)
            versions.move_on(grading, Stage.RESCORING, "calls")


def _evaluate_backlog(grading: Grading, affordable: int) -> int:
    """The calls that are left to buy. It stops counting once they are too many."""
    backlog, calls, begun = _backlog(grading), 0, 0
    for split, ids in backlog.items():
        rescorer = Rescorer(grading, split)
        for batch in batched(ids, entries_at_once(grading.round)):
            _unless_overtaken(versions.keep_claim(grading))
            calls += rescorer.evaluate(batch)
            begun += len(batch)
            versions.note_progress(grading, begun, sum(map(len, backlog.values())))
            if calls > affordable:
                return calls
    return calls


def _backlog(grading: Grading) -> dict[str, list[UUID]]:
    """An entry that waits for its live score is left out, and passed on when it has that."""
    round = grading.round
    waiting = pending(round).filter(split=Split.PUBLIC).values("submission")
    entries = round.submissions.exclude(pk__in=waiting)
    public = list(entries.values_list("pk", flat=True))
    if grading.scope == Scope.CONTENDERS and not round.frozen:
        public = list(contender_ids(round).intersection(public))
    finals = required_grading(round).evaluations.filter(split=Split.PRIVATE, scored__isnull=False)
    return {Split.PUBLIC: public, Split.PRIVATE: list(finals.values_list("submission", flat=True))}


@contextmanager
def _still(grading: Grading) -> Iterator[None]:
    with transaction.atomic():
        grading.round = rounds.lock_round(grading.round)
        rounds.lock_teams(grading.round)
        _unless_overtaken(versions.keep_claim(grading))
        yield
