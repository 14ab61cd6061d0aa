import tdgame


class Four(tdgame.Board):
    """Connect four on a number for each player, with a picture of its own."""

    def __init__(self):
        self.red = self.yellow = 0

    def moves(self):
        return [c for c in range(7) if not (self.red | self.yellow) >> 7 * c + 5 & 1]

    def play(self, column):
        both = self.red | self.yellow
        disc = (both + (1 << 7 * column)) & ~both
        if self.player:
            self.yellow |= disc
        else:
            self.red |= disc
        self.player = 1 - self.player

    @staticmethod
    def has_four(discs):
        pairs = [(discs & discs >> step, step) for step in (1, 6, 7, 8)]
        return any(two & two >> 2 * step for two, step in pairs)

    def result(self):
        fours = [self.has_four(self.red), self.has_four(self.yellow)]
        return fours if any(fours) or bin(self.red | self.yellow).count("1") == 42 else None

    def __str__(self):
        def mark(bit):
            return "R" if self.red >> bit & 1 else "Y" if self.yellow >> bit & 1 else "."

        return "\n".join("".join(mark(7 * c + r) for c in range(7)) for r in range(5, -1, -1))
