from enum import IntEnum
from typing import NamedTuple

import tdgame


class P(IntEnum):
    EMPTY = 0
    RED = 1
    BLACK = 2
    RKING = 3
    BKING = 4


class Move(NamedTuple):
    r: int
    c: int
    r2: int
    c2: int


class Checkers(tdgame.Board):
    """Draughts on a small board, with an IntEnum in the grid and a caught IndexError."""

    SIZE = 6

    def __init__(self):
        n = self.SIZE
        self.grid = [[P.EMPTY] * n for _ in range(n)]
        for r in range(n):
            for c in range(n):
                if (r + c) % 2:
                    self.grid[r][c] = P.BLACK if r < 2 else P.RED if r >= n - 2 else P.EMPTY
        self.chain = (-1, -1)
        self.quiet = 0
        self.player = 0

    @staticmethod
    def owner(p):
        return None if p == P.EMPTY else (p - 1) % 2

    def at(self, r, c):
        if r < 0 or c < 0:
            return None
        try:
            return self.grid[r][c]
        except IndexError:
            return None

    def steps(self, r, c):
        p = self.grid[r][c]
        for dr in (-1, 1) if p >= P.RKING else ((-1,) if p == P.RED else (1,)):
            for dc in (-1, 1):
                q = self.at(r + dr, c + dc)
                if q == P.EMPTY:
                    yield Move(r, c, r + dr, c + dc)
                elif (
                    q is not None
                    and self.owner(q) != self.owner(p)
                    and self.at(r + 2 * dr, c + 2 * dc) is P.EMPTY
                ):
                    yield Move(r, c, r + 2 * dr, c + 2 * dc)

    def moves(self):
        cells = (
            [self.chain]
            if self.chain != (-1, -1)
            else [
                (r, c)
                for r in range(6)
                for c in range(6)
                if self.owner(self.grid[r][c]) == self.player
            ]
        )
        ms = [m for rc in cells for m in self.steps(*rc)]
        return [m for m in ms if abs(m.r - m.r2) == 2] or ms

    def play(self, m):
        p = self.grid[m.r][m.c]
        self.grid[m.r][m.c] = P.EMPTY
        if p < 3 and m.r2 in (0, 5):
            p = P(p + 2)
        self.grid[m.r2][m.c2] = p
        self.quiet += 1
        self.chain = (-1, -1)
        if abs(m.r - m.r2) == 2:
            self.quiet = 0
            self.grid[(m.r + m.r2) // 2][(m.c + m.c2) // 2] = P.EMPTY
            if any(abs(x.r - x.r2) == 2 for x in self.steps(m.r2, m.c2)):
                self.chain = (m.r2, m.c2)
                return
        self.player = 1 - self.player

    def result(self):
        if self.quiet >= 30:
            return 0, 0
        if not self.moves():
            return (0, 1) if self.player == 0 else (1, 0)
