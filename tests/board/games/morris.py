import tdgame

MILLS = [
    [ring + (corner + i) % 8 for i in range(3)] for ring in (0, 8, 16) for corner in (0, 2, 4, 6)
]
MILLS += [[side, side + 8, side + 16] for side in (1, 3, 5, 7)]
NEIGHBOURS = {
    point: {
        m[i + d]
        for m in MILLS
        for i in range(3)
        for d in (-1, 1)
        if m[i] == point and 0 <= i + d < 3
    }
    for point in range(24)
}


class Morris(tdgame.Board):
    """Nine Men's Morris. The state has None and strings, and moves differ in length."""

    QUIET_LIMIT = 40

    def __init__(self):
        self.points = [None] * 24
        self.in_hand = [9, 9]
        self.phase = "place"
        self.quiet = 0

    def men(self, player):
        return [point for point, owner in enumerate(self.points) if owner == player]

    def in_mill(self, point):
        owner = self.points[point]
        return any(all(self.points[p] == owner for p in mill) for mill in MILLS if point in mill)

    def moves(self):
        mine, empty = self.men(self.player), self.men(None)
        if self.phase == "take":
            theirs = self.men(1 - self.player)
            return [f"x{p}" for p in [p for p in theirs if not self.in_mill(p)] or theirs]
        if self.in_hand[self.player]:
            return [(point,) for point in empty]
        return [(a, b) for a in mine for b in empty if len(mine) == 3 or b in NEIGHBOURS[a]]

    def play(self, move):
        self.quiet += 1
        if isinstance(move, str):
            self.points[int(move[1:])] = None
            self.quiet = 0
        else:
            if len(move) == 2:
                self.points[move[0]] = None
            else:
                self.in_hand[self.player] -= 1
            self.points[move[-1]] = self.player
            if self.in_mill(move[-1]):
                self.phase = "take"
                return
        self.phase = "place" if any(self.in_hand) else "slide"
        self.player ^= 1

    def result(self):
        for player in (0, 1):
            if self.points.count(player) + self.in_hand[player] < 3:
                return (0, 1) if player == 0 else (1, 0)
        if not self.moves():
            return [int(player != self.player) for player in (0, 1)]
        return (0.5, 0.5) if self.quiet >= self.QUIET_LIMIT else None
