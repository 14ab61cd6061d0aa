import numpy as np

import tdgame

TURNS = {"left": 0, "up": 1, "right": 2, "down": 3}


def slide(row):
    tiles, merged, gained = [tile for tile in row if tile], [], 0
    while tiles:
        tile = tiles.pop(0)
        if tiles and tiles[0] == tile:
            tile += tiles.pop(0)
            gained += tile
        merged.append(tile)
    return merged + [0] * (len(row) - len(merged)), gained


class Tiles(tdgame.Board):
    """2048, for one player: NumPy views, large numbers, and odds that depend on the position."""

    players = 1

    def __init__(self, size=4):
        self.dice = {(cell, tile): 1 for cell in range(size * size) for tile in (2, 4)}
        self.grid = np.zeros((size, size), dtype=int)
        self.score = 0
        self.stuck = False

    def odds(self):
        return [
            (self.grid.flat[cell] == 0) * (0.9 if tile == 2 else 0.1) for cell, tile in self.dice
        ]

    def slid(self, direction=None):
        grid, gained = self.grid.copy(), 0
        grid[divmod(self.roll[0], len(grid))] = self.roll[1]
        for row in np.rot90(grid, TURNS[direction]) if direction else []:
            row[:], points = slide(row)
            gained += points
        return grid, gained

    def moves(self):
        before = self.slid()[0]
        return [way for way in TURNS if not np.array_equal(self.slid(way)[0], before)] or ["end"]

    def play(self, move):
        self.stuck = move == "end"
        self.grid, gained = self.slid(None if self.stuck else move)
        self.score += gained

    def result(self):
        return [self.score] if self.stuck else None
