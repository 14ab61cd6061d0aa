"""Tie-breaks in a race: bring the checkers home without waste, and bear them off."""

import numpy as np

from tdgame.core.arrays import Floats, Ints, States
from tdgame.core.moves import Moves
from tdgame.jit.compiler import kernel
from tdgame.jit.vector import highest_bit, lowest_bit

from . import bearoff
from .rules import BAR, points_above

# What a checker on each point has still to do: come off, cross quadrants, and cover pips to home.
_POINT = np.arange(BAR + 1)
_WORK = 3.0 + 1.0 * ((_POINT - 1) // 6) + 0.3 * np.maximum(_POINT - 6, 0)


def tie_breaks(moves: Moves) -> Floats:
    """Give 0 to a race's least wasteful move, less to the others, and −inf to a slower bear-off.

    With contact, give 0 to all.
    """
    ratings, codes = np.zeros(len(moves.after), np.float32), np.zeros(len(moves.after), np.int64)
    if _rate(moves.first, moves.after, ratings, codes):
        bearoff.rule_out_slower(moves.first, codes, ratings)
    return ratings


@kernel
def _rate(first: Ints, after: States, ratings: Floats, codes: Ints) -> bool:
    """Also write the codes of the boards that bear off in a race. Return whether there are any."""
    is_bearing_off = False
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
                codes[row] = bearoff.code_of(after[row], -1)
                is_bearing_off |= codes[row] != 0
    return is_bearing_off
