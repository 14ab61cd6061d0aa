"""Othello, as a Board. Black is player 0, drawn as X, and moves first."""

from collections.abc import Iterator

import numpy as np

from tdgame.board.board import Board
from tdgame.core.errors import InputError

_DIRECTIONS = [(-1, -1), (-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0), (1, 1)]


class Othello(Board):
    """Outflank discs to turn them, and end with the most."""

    def __init__(self, size: int = 8) -> None:
        if size not in range(4, 13, 2):
            raise InputError(f"The size of othello must be 4, 6, 8, 10 or 12, not {size!r}.")
        self.size, half = size, size // 2
        self.grid = np.zeros((size, size), np.int8)
        self.grid[half - 1 : half + 1, half - 1 : half + 1] = [[2, 1], [1, 2]]
        self.player = 0

    def moves(self) -> Iterator[tuple[int, int]]:
        return self._squares(self.player + 1)

    def play(self, move: tuple[int, int]) -> None:
        (row, column), disc = move, self.player + 1
        for down, across in _DIRECTIONS:
            for step in range(1, self._outflanked(row, column, down, across, disc) + 1):
                self.grid[row + step * down, column + step * across] = disc
        self.grid[row, column] = disc
        self.player = 1 - self.player

    def result(self) -> list[int] | None:
        if any(True for disc in (1, 2) for _ in self._squares(disc)):
            return None
        return [(self.grid == 1).sum(), (self.grid == 2).sum()]

    def _squares(self, disc: int) -> Iterator[tuple[int, int]]:
        for row in range(self.size):
            for column in range(self.size):
                if not self.grid[row, column] and any(
                    self._outflanked(row, column, down, across, disc)
                    for down, across in _DIRECTIONS
                ):
                    yield row, column

    def _outflanked(self, row: int, column: int, down: int, across: int, disc: int) -> int:
        count, row, column = 0, row + down, column + across
        while 0 <= row < self.size and 0 <= column < self.size and self.grid[row, column]:
            if self.grid[row, column] == disc:
                return count
            count, row, column = count + 1, row + down, column + across
        return 0
