from ludo_track import GOAL, YARD, square_of

import tdgame


class Race(tdgame.Board):
    dice = dict.fromkeys(range(1, 7), 1)

    def end_turn(self):
        self.player = (self.player + 1) % self.players


class Ludo(Race):
    """It inherits, imports a file beside it, and has moves that lead to one position."""

    players = 4

    def __init__(self, pawns=2):
        self.pawns = [[YARD] * pawns for _ in range(self.players)]
        self.player = 0

    def target(self, at):
        return (0 if self.roll == 6 else None) if at == YARD else at + self.roll

    def moves(self):
        for pawn, at in enumerate(self.pawns[self.player]):
            if (to := self.target(at)) is not None and to <= GOAL:
                yield pawn

    def play(self, pawn):
        mine = self.pawns[self.player]
        mine[pawn] = self.target(mine[pawn])
        landed = square_of(self.player, mine[pawn])
        for seat, theirs in enumerate(self.pawns):
            if theirs is not mine and landed is not None:
                theirs[:] = sorted(YARD if square_of(seat, at) == landed else at for at in theirs)
        mine.sort()
        self.end_turn()

    def end_turn(self):
        if self.roll != 6:
            super().end_turn()

    def result(self):
        home = [min(pawns) == GOAL for pawns in self.pawns]
        return home if True in home else None
