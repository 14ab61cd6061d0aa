from dataclasses import dataclass

import tdgame


@dataclass
class Dots(tdgame.Board):
    """Dots and boxes."""

    n: int = 3

    def __post_init__(self):
        n = self.n
        self.h = [[False] * n for _ in range(n + 1)]
        self.v = [[False] * (n + 1) for _ in range(n)]
        self.score = {0: 0, 1: 0}
        self.player = 0

    def moves(self):
        out = [("h", r, c) for r, row in enumerate(self.h) for c, x in enumerate(row) if not x]
        out += [("v", r, c) for r, row in enumerate(self.v) for c, x in enumerate(row) if not x]
        return out

    def boxes(self):
        return sum(
            self.h[r][c] and self.h[r + 1][c] and self.v[r][c] and self.v[r][c + 1]
            for r in range(self.n)
            for c in range(self.n)
        )

    def play(self, move):
        kind, r, c = move
        before = self.boxes()
        getattr(self, kind)[r][c] = True
        gained = self.boxes() - before
        self.score[self.player] += gained
        if not gained:
            self.player = 1 - self.player

    def result(self):
        if sum(self.score.values()) < self.n**2:
            return None
        return list(self.score.values())
