import tdgame

STEPS = [(-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0)]


class Hex(tdgame.Board):
    """Join your two sides: player 0 the top and bottom, and player 1 the left and right."""

    def __init__(self, size=7):
        self.size = size
        self.grid = [[0] * size for _ in range(size)]
        self.player = 0

    def moves(self):
        lines = range(self.size)
        return [(row, column) for row in lines for column in lines if not self.grid[row][column]]

    def play(self, move):
        row, column = move
        self.grid[row][column] = self.player + 1
        self.player = 1 - self.player

    def result(self):
        last = 1 - self.player
        return [last == 0, last == 1] if self.has_joined(last) else None

    def has_joined(self, player):
        edge = [(0, i) if player == 0 else (i, 0) for i in range(self.size)]
        stack = [(row, column) for row, column in edge if self.grid[row][column] == player + 1]
        seen = set(stack)
        while stack:
            cell = stack.pop()
            if cell[player] == self.size - 1:
                return True
            for row, column in self.neighbours(*cell):
                if self.grid[row][column] == player + 1 and (row, column) not in seen:
                    seen.add((row, column))
                    stack.append((row, column))
        return False

    def neighbours(self, row, column):
        for down, across in STEPS:
            if 0 <= row + down < self.size and 0 <= column + across < self.size:
                yield row + down, column + across
