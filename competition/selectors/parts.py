"""A test set's parts as scoring needs them. They never change, so a process reads them once."""

from functools import lru_cache

from django.db.models import Q, QuerySet

from accounts.prepared import prepared
from competition.entries import Form
from competition.models import Copy, Round, TestSet
from kinds.base import Kind
from kinds.results import Result

Mark = tuple[int, str]  # A test set's id and commitment. Correcting a draft changes the second.


def parts_of(test_set: TestSet, kind: Kind, board: str) -> list[Copy]:
    return _on_a_board((test_set.pk, test_set.commitment), kind, board)


def live_parts(round: Round) -> list[Copy]:
    return _parts(_live_and_first(round)[0])


def parts_for(round: Round, board: str) -> list[Copy]:
    return _on_a_board(_live_and_first(round)[0], round.scorer, board)


def form_of(round: Round) -> Form:
    """No version can add a part, so the first has all that were ever dropped."""
    return Form(round.scorer, *map(_parts, _live_and_first(round)))


def baseline(round: Round, board: str) -> Result | None:
    """What an entry that knows nothing scores, or None if the board has no parts."""
    return _baseline(_live_and_first(round)[0], round.scorer, board)


def _live_and_first(round: Round) -> tuple[Mark, Mark]:
    marks = _marks(round.pk)
    return marks[-1], marks[0]


@prepared
def _marks(round_id: int) -> QuerySet[TestSet, Mark]:
    found = TestSet.objects.filter(Q(live=True) | Q(version=1), round=round_id)
    return found.order_by("version").values_list("pk", "commitment")


@lru_cache(64)
def _baseline(mark: Mark, kind: Kind, board: str) -> Result | None:
    return kind.baseline(parts) if (parts := _on_a_board(mark, kind, board)) else None


def _on_a_board(mark: Mark, kind: Kind, board: str) -> list[Copy]:
    return [part for part in _parts(mark) if part.split == kind.split_for(board)]


@lru_cache(8)
def _parts(mark: Mark) -> list[Copy]:
    return _stored(mark[0])


@prepared
def _stored(test_set_id: int) -> QuerySet[Copy]:
    return Copy.objects.filter(test_set=test_set_id).defer("files", "groups", "model_labelled")
