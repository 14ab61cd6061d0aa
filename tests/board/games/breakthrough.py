import copy

import tdgame


class Breakthrough(tdgame.Board):
    """Pieces are dragged, each side runs the other way, and `moves` looks ahead on a copy."""

    def __init__(self, size=5):
        self.grid = [[1] * size, *([0] * size for _ in range(size - 2)), [2] * size]
        self.winner = None

    def steps(self):
        me, size = self.player + 1, len(self.grid)
        for r, row in enumerate(self.grid):
            for c in (c for c, piece in enumerate(row) if piece == me):
                to = r + (1, -1)[self.player]
                for d in range(max(c - 1, 0), min(c + 2, size)):
                    if self.grid[to][d] == 0 or (d != c and self.grid[to][d] != me):
                        yield r, c, to, d

    def wins(self, move):
        trial = copy.deepcopy(self)
        trial.play(move)
        return trial.winner is not None

    def moves(self):
        steps = list(self.steps())
        return list(filter(self.wins, steps)) or steps

    def play(self, move):
        r, c, to, d = move
        self.grid[to][d], self.grid[r][c] = self.grid[r][c], 0
        if to in (0, len(self.grid) - 1) or not any(2 - self.player in row for row in self.grid):
            self.winner = self.player
        self.player = 1 - self.player

    def result(self):
        if self.winner is not None:
            return [self.winner == player for player in range(2)]
