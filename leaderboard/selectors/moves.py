"""How the ranks differ between two versions."""

from dataclasses import dataclass, replace

from competition.errors import NotAllowed
from competition.selectors.rounds import Viewer, runs
from judging.models import Grading
from judging.selectors.gradings import live_grading
from leaderboard.selectors.boards import Board, Row, visible_board


@dataclass(frozen=True)
class Move:
    """A team's rows under two versions. It may have none under one of them."""

    team: str
    before: Row | None
    after: Row | None

    @property
    def places(self) -> int | None:
        return self.before.rank - self.after.rank if self.before and self.after else None


class Moves:
    """For a paginator, in the new order. Only the rows of the page are read."""

    def __init__(self, before: Board | None, after: Board) -> None:
        self._sides = [(board, board.ranks() if board else {}) for board in (before, after)]
        (_, self._before), (_, self._after) = self._sides
        self._teams = list(self._after | self._before)

    def __len__(self) -> int:
        return len(self._teams)

    def __getitem__(self, places: slice) -> list[Move]:
        teams = self._teams[places]
        before, after = (_rows(board, ranks, teams) for board, ranks in self._sides)
        return [
            Move(row.team, before.get(team), after.get(team))
            for team in teams
            if (row := after.get(team) or before.get(team))
        ]

    @property
    def moved(self) -> int:
        return sum(self._before.get(team) != self._after.get(team) for team in self._teams)


def visible_moves(viewer: Viewer, grading: Grading, name: str) -> Moves:
    """Against the version before. They are public if it was applied after the close."""
    round = grading.round
    if not (runs(viewer, round) or has_public_rankings(grading)):
        raise NotAllowed("not_organizer", "Only this round's organizers may see that.")
    thawed = not visible_board(viewer, round, name).frozen
    old = grading.replaced if grading.applied else live_grading(round)
    before = Board(round, name, thawed=thawed, grading=old) if old else None
    return Moves(before, Board(round, name, thawed=thawed, grading=grading))


def has_public_rankings(grading: Grading) -> bool:
    return bool(grading.replaced_id and grading.applied and grading.applied >= grading.round.closes)


def _rows(board: Board | None, ranks: dict[int, int], teams: list[int]) -> dict[int, Row]:
    rows = board.unranked([team for team in teams if team in ranks]) if board else ()
    return {row.team_id: replace(row, rank=ranks[row.team_id]) for row in rows}
