"""Evaluates many entries under a version at once: from stored verdicts, or else by the queue."""

from collections.abc import Iterable
from uuid import UUID

from competition.batches import batched
from competition.models import Submission
from judging.models import PENDING, Evaluation, Grading
from judging.selectors.gradings import Planner, lacking
from judging.services.gradings import add_evaluations
from judging.services.inheriting import Heir

# Finals take the turns before this one, since results wait for them.
AFTER_THE_FINALS = 100


class Rescorer:
    def __init__(self, grading: Grading, split: str, *, bulk: bool = True) -> None:
        self._grading, self._split, self._bulk = grading, split, bulk
        self._planner = Planner(grading, split)
        self._heir = Heir(grading.judge, self._planner.copies)
        self._counted: set[UUID] = set()

    def evaluate(self, submission_ids: Iterable[UUID]) -> int:
        """For one batch. Gives the calls that it adds to those of the batches before."""
        if not self._planner.copies:
            return 0
        entries = Submission.objects.filter(pk__in=submission_ids).order_by("pk")
        plans = {
            pk: self._planner.plan(answers) for pk, answers in entries.values_list("pk", "answers")
        }
        stored = self._heir.verdicts_for([need for one in plans.values() for need in one.needs])
        evaluations, calls = [], 0
        for submission_id, work in plans.items():
            evaluation = Evaluation(
                submission_id=submission_id,
                grading=self._grading,
                split=self._split,
                bulk=self._bulk,
                turn=AFTER_THE_FINALS if self._bulk else self._grading.judge.live_turn,
                most_calls=self._planner.most_calls,
            )
            if unbought := lacking(work.needs, stored):
                calls += sum(unbought[key] for key in unbought.keys() - self._counted)
                self._counted.update(unbought)
            else:
                evaluation.set_result(work.result(stored))
            evaluations.append(evaluation)
        add_evaluations(self._grading, evaluations)
        return calls


def drop_unscored(grading: Grading) -> None:
    """Those in a worker's hands are left to it. Nothing claims them again."""
    free = grading.evaluations.select_for_update(skip_locked=True).filter(PENDING, lease=None)
    for batch in batched(list(free.values_list("pk", flat=True))):
        Evaluation.objects.filter(pk__in=batch).delete()
