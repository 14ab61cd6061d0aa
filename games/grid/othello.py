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
        for row, squares in enumerate(self._legal(self.player + 1)):
            while squares:
                yield row, (squares & -squares).bit_length() - 1
                squares &= squares - 1

    def play(self, move: tuple[int, int]) -> None:
        (row, column), disc = move, self.player + 1
        for down, across in _DIRECTIONS:
            for step in range(1, self._outflanked(row, column, down, across, disc) + 1):
                self.grid[row + step * down, column + step * across] = disc
        self.grid[row, column] = disc
        self.player = 1 - self.player

    def result(self) -> list[int] | None:
        # A short cut, which nearly always serves: a disc between an empty square and the other
        # colour can be turned. Only then do the three squares' numbers give 2.
        cells, size = self.grid.ravel(), self.size
        for at in range(size, size * size - size):
            if (cells[at - size] ^ cells[at + size]) * cells[at] == 2:
                return None
        if any(self._legal(1)) or any(self._legal(2)):
            return None
        return [(self.grid == 1).sum(), (self.grid == 2).sum()]

    def _outflanked(self, row: int, column: int, down: int, across: int, disc: int) -> int:
        count, row, column = 0, row + down, column + across
        while 0 <= row < self.size and 0 <= column < self.size and self.grid[row, column]:
            if self.grid[row, column] == disc:
                return count
            count, row, column = count + 1, row + down, column + across
        return 0

    def _legal(self, disc: int) -> list[int]:
        """Find the legal squares a row at a time, which is far quicker than trying each."""
        own, theirs, size = self._rows(disc), self._rows(3 - disc), self.size
        reached = [0] * size
        for down, across in _DIRECTIONS:
            if down:
                origins = runs = 0  # in the row before: own discs, and theirs in line with one
                for step in range(size):
                    row = step if down > 0 else size - 1 - step
                    reached[row] |= _shifted(runs, across)
                    origins, runs = own[row], _shifted(origins | runs, across) & theirs[row]
            else:
                for row in range(size):
                    runs = 0
                    for _ in range(size - 2):
                        runs = _shifted(own[row] | runs, across) & theirs[row]
                    reached[row] |= _shifted(runs, across)
        return [reached[row] & ~(own[row] | theirs[row]) & (1 << size) - 1 for row in range(size)]

    def _rows(self, disc: int) -> list[int]:
        """Return a number for each row, with a bit for each column that holds this disc."""
        rows = [0] * self.size
        for row in range(self.size):
            for column in range(self.size):
                rows[row] |= int(self.grid[row, column] == disc) << column
        return rows


def _shifted(squares: int, across: int) -> int:
    return squares >> 1 if across < 0 else squares << across
