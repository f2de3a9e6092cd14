"""The results that a benchmark has published, and how near they come to a threshold.

A public score that feedback can push up is no evidence, so those are the final ones. A result that
is self-reported is published when it is verified.
"""

from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from django.db.models import QuerySet

from competition.batches import FEW
from competition.models import Round, Split, State
from competition.selectors.parts import live_parts
from judging.models import Evaluation
from leaderboard.models import Threshold
from leaderboard.selectors.boards import BEST_FIRST, Board, verified_scores


class Step(NamedTuple):
    at: datetime
    value: float
    round: str


def best_so_far(threshold: Threshold) -> list[Step]:
    """Each published result that went further than all before it."""
    rounds = threshold.benchmark.rounds.filter(
        stored_state__in=(State.OPEN, State.CLOSED, State.FINAL)
    )
    found = [step for round in rounds for step in _steps(round, threshold)]
    found.sort(key=lambda one: (one.at, one.value if threshold.lower_is_better else -one.value))
    steps: list[Step] = []
    for step in found:
        if not steps or threshold.is_beyond(step.value, steps[-1].value):
            steps.append(step)
    return steps


def _steps(round: Round, threshold: Threshold) -> Iterator[Step]:
    kind, scored = round.scorer, _published(round).select_related("submission")
    if threshold.tasks:
        parts, tasks = live_parts(round), set(threshold.tasks)
        for one in scored.iterator(FEW) if tasks.intersection(kind.tasks(parts)) else ():
            solved = tasks.intersection(kind.solved(one.submission.answers, parts))
            yield Step(_published_at(one, round), len(solved), round.slug)
        return
    scored = scored.defer("submission__answers").order_by(*BEST_FIRST)
    wanted = threshold.measure, threshold.lower_is_better
    for one in scored if kind.self_reported else scored[:1]:
        if (result := one.result) and (result.measure, result.lower_is_better) == wanted:
            yield Step(_published_at(one, round), result.value, round.slug)


def _published(round: Round) -> QuerySet[Evaluation]:
    board = Board(round, Split.PRIVATE)
    if board.self_reported and board.grading:
        verified = verified_scores(board.grading, Split.PUBLIC)
        # Not only once it is frozen: a later entry must never show before the results do.
        hidden = round.freeze and not round.over
        return verified.filter(submission__arrived__lt=round.freeze) if hidden else verified
    standings = board.standings if round.state == State.FINAL else board.standings.none()
    return Evaluation.objects.filter(pk__in=standings.values("evaluation"))


def _published_at(scored: Evaluation, round: Round) -> datetime:
    entry = scored.submission
    held_back = not entry.verified or (round.freeze and entry.arrived >= round.freeze)
    return max(filter(None, (entry.verified, round.finalized if held_back else None)))
