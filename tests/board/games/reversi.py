import tdgame

FULL = (1 << 64) - 1
NOT_A, NOT_H = 0xFEFEFEFEFEFEFEFE, 0x7F7F7F7F7F7F7F7F
SHIFTS = [
    (1, NOT_A),
    (-1, NOT_H),
    (8, FULL),
    (-8, FULL),
    (9, NOT_A),
    (7, NOT_H),
    (-7, NOT_A),
    (-9, NOT_H),
]


def shift(b, s, mask):
    return ((b << s) if s > 0 else (b >> -s)) & mask


class Reversi(tdgame.Board):
    """Othello on two bitboards of 64 squares."""

    def __init__(self):
        self.bb = [0x0000000810000000, 0x0000001008000000]
        self.player = 0

    def legal(self, p):
        me, op = self.bb[p], self.bb[1 - p]
        empty, m = ~(me | op) & FULL, 0
        for s, mask in SHIFTS:
            x = shift(me, s, mask) & op
            for _ in range(5):
                x |= shift(x, s, mask) & op
            m |= shift(x, s, mask) & empty
        return m

    def moves(self):
        m = self.legal(self.player)
        return [i for i in range(64) if m >> i & 1]

    def play(self, i):
        p = self.player
        me, op, flips = self.bb[p], self.bb[1 - p], 0
        for s, mask in SHIFTS:
            run, x = 0, shift(1 << i, s, mask)
            while x & op:
                run |= x
                x = shift(x, s, mask)
            if x & me:
                flips |= run
        self.bb[p] = me | flips | 1 << i
        self.bb[1 - p] = op & ~flips
        self.player = 1 - p

    def result(self):
        if self.legal(0) or self.legal(1):
            return None
        return [bin(b).count("1") for b in self.bb]
