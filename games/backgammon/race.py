"""Good form in a race: bring the checkers home without waste, and bear them off."""

import numpy as np

from tdgame.core.arrays import Floats, Ints, States
from tdgame.core.jit import kernel
from tdgame.core.moves import Moves
from tdgame.core.vector import highest_bit, lowest_bit

from .rules import BAR, points_above

# What a checker on each point has still to do: come off, cross quadrants, and cover pips to home.
_POINT = np.arange(BAR + 1)
_WORK = 3.0 + 1.0 * ((_POINT - 1) // 6) + 0.3 * np.maximum(_POINT - 6, 0)


def tidiness(moves: Moves) -> Floats:
    """Give 0 to a race's tidiest move and less to the others. With contact, give 0 to all."""
    ratings = np.zeros(len(moves.after), np.float32)
    _rate(moves.first, moves.after, ratings)
    return ratings


@kernel
def _rate(first: Ints, after: States, ratings: Floats) -> None:
    for decision in range(len(first) - 1):
        start, end, least = first[decision], first[decision + 1], np.inf
        for row in range(start, end):
            # The mover is now the negative side, and runs upwards.
            if lowest_bit(~points_above(after[row], -1)) < highest_bit(points_above(after[row], 0)):
                ratings[start:end] = 0
                break
            for point in range(1, BAR):
                ratings[row] -= _WORK[point] * min(after[row, 26 - point], 0)
            least = min(least, ratings[row])
        else:
            for row in range(start, end):
                ratings[row] = least - ratings[row]
