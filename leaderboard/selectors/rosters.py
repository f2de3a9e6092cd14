"""Every team's row on a board, held in memory so that a reader's own costs no query."""

from dataclasses import replace
from typing import Any

from competition.batches import BATCH
from leaderboard.selectors.boards import Board, Row


class Roster:
    def __init__(self, board: Board, earlier: "Roster | None" = None) -> None:
        """Reads only the order, and the rows that have changed since `earlier`."""
        self._freeze = board.frozen and board.round.freeze
        verified = ["evaluation__submission__verified"] * board.self_reported
        columns = ("team", "evaluation", "team__name", "team__entries", *verified)
        marks = list(board.standings.values_list(*columns))
        self._ranks: dict[int, int] = {mark[0]: rank for rank, mark in enumerate(marks, 1)}
        self._marks: set[tuple[Any, ...]] = set(marks)
        self._rows: dict[int, Row] = {}
        changed = self._marks
        if earlier and earlier._freeze == self._freeze:
            self._rows, changed = earlier._rows.copy(), self._marks - earlier._marks
        if changed:
            teams = [mark[0] for mark in changed] if len(changed) <= BATCH else None
            self._rows |= {row.team_id: row for row in board.unranked(teams)}

    def row_of(self, team_id: int | None) -> Row | None:
        if team_id in self._ranks and (row := self._rows.get(team_id)):
            return replace(row, rank=self._ranks[team_id])
        return None
