"""What a worker does before a round opens, or a new version of it is rescored."""

from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID

from django.db import transaction

from competition.batches import batched
from competition.models import Split, State, Submission
from competition.selectors.test_sets import live_test_set, secrecy_problems
from competition.services import rounds
from competition.services.test_sets import go_live
from judging.models import Grading, Scope, Spend, Stage
from judging.selectors.budgets import reserve
from judging.selectors.gradings import required_grading
from judging.selectors.queue import pending
from judging.selectors.versions import differences
from judging.services import versions
from judging.services.checks import check_round, check_version
from judging.services.gradings import pin_judge
from judging.services.inheriting import note_overlaps
from judging.services.rescoring import Rescorer
from kinds.problems import Problem
from leaderboard.selectors.entries import contender_ids
from leaderboard.services.standings import rebuild_boards
from perilune.flows import notices


class _Overtaken(Exception):
    """An organizer or another worker has moved the version on."""


def check_and_open(round_id: int) -> None:
    """Takes a round from `checking` to `open`, or back to `draft` with its problems."""
    if (round := rounds.claim_check(round_id)) is None:
        return
    findings = check_round(round)
    with transaction.atomic():
        round = rounds.lock_round(round)
        if round.state != State.CHECKING:
            return
        test_set = live_test_set(round)
        findings.blocking += secrecy_problems(round, test_set)
        if (problems := findings.in_the_way(round.override_reason)) or findings.recipe is None:
            rounds.fail_check(round, problems)
        else:
            pin_judge(round, findings.recipe)
            go_live(round, test_set)
            rounds.pass_check(round)
            notices.opened(round)


def prepare_version(grading_id: int) -> None:
    """Checks a version, scores what stored verdicts allow, and queues the rest."""
    if (grading := versions.claim_version(grading_id)) is None:
        return
    try:
        if grading.stage == Stage.CHECKING:
            _check(grading)
        if grading.stage == Stage.QUEUEING:
            _queue(grading)
    except _Overtaken:
        pass


def _check(grading: Grading) -> None:
    problems = check_version(grading).in_the_way(grading.override_reason)
    grading.changes = differences(required_grading(grading.round), grading)
    note_overlaps(grading)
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
    calls = 0
    for split, ids in _backlog(grading).items():
        rescorer = Rescorer(grading, split)
        for batch in batched(ids):
            if not versions.keep_claim(grading):
                raise _Overtaken
            calls += rescorer.evaluate(batch)
            if calls > affordable:
                return calls
    return calls


def _backlog(grading: Grading) -> dict[str, list[UUID]]:
    """An entry that waits for its live score is left out, and passed on when it has that."""
    round = grading.round
    waiting = pending(round).filter(split=Split.PUBLIC).values("submission")
    entries = Submission.objects.filter(team__round=round).exclude(pk__in=waiting)
    public = list(entries.values_list("pk", flat=True))
    if grading.scope == Scope.CONTENDERS:
        public = list(contender_ids(round).intersection(public))
    finals = required_grading(round).evaluations.filter(split=Split.PRIVATE, scored__isnull=False)
    return {Split.PUBLIC: public, Split.PRIVATE: list(finals.values_list("submission", flat=True))}


@contextmanager
def _still(grading: Grading) -> Iterator[None]:
    with transaction.atomic():
        grading.round = rounds.lock_round(grading.round)
        rounds.lock_teams(grading.round)
        if not versions.keep_claim(grading):
            raise _Overtaken
        yield
