"""Tie-breaks in a race: bring the checkers home without waste, and bear them off."""

import numpy as np

from tdgame.core.arrays import Floats, Ints, States
from tdgame.core.moves import Moves
from tdgame.jit.compiler import kernel
from tdgame.jit.vector import highest_bit, lowest_bit

from . import bearoff, gammon
from .rules import BAR, CHECKERS, HOME, points_above

# What a checker on each point has still to do: come off, cross quadrants, and cover pips to home.
_POINT = np.arange(BAR + 1)
_WORK = 3.0 + 1.0 * ((_POINT - 1) // 6) + 0.3 * np.maximum(_POINT - 6, 0)


def tie_breaks(moves: Moves) -> Floats:
    """Give 0 to a race's least wasteful move, and less to the others. With contact, give 0 to all.

    Rule out a slower bear-off, and a play that saves fewer gammons.
    """
    ratings = np.zeros(len(moves.after), np.float32)
    codes = np.zeros((2, len(moves.after)), np.int64)
    is_bearing_off, is_saving = _rate(moves.first, moves.after, ratings, codes)
    if is_bearing_off:
        bearoff.rule_out_slower(moves.first, codes[0], ratings)
    if is_saving:
        gammon.rule_out_wasteful(moves, codes[1], ratings)
    return ratings


@kernel
def _rate(first: Ints, after: States, ratings: Floats, codes: Ints) -> tuple[bool, bool]:
    """Also write two rows of codes, and return whether each has any.

    The first has the mover's boards that bear off in a race. The second has the opponent's boards
    that threaten a gammon.
    """
    is_bearing_off = is_saving = False
    for decision in range(len(first) - 1):
        start, end, least, most_left = first[decision], first[decision + 1], np.inf, 0
        for row in range(start, end):
            # The mover is now the negative side, and runs upwards.
            if lowest_bit(~points_above(after[row], -1)) < highest_bit(points_above(after[row], 0)):
                ratings[start:end] = 0
                break
            left = 0
            for point in range(1, BAR):
                ratings[row] -= _WORK[point] * min(after[row, 26 - point], 0)
                left -= min(after[row, 26 - point], 0)
            least, most_left = min(least, ratings[row]), max(most_left, left)
        else:
            is_threat = most_left == CHECKERS and (points_above(after[start], 0) & ~HOME) == 0
            for row in range(start, end):
                ratings[row] = least - ratings[row]
                codes[0, row] = bearoff.code_of(after[row], -1)
                codes[1, row] = bearoff.pack(after[row], 1) if is_threat else 0
                is_bearing_off |= codes[0, row] != 0
            is_saving |= is_threat
    return is_bearing_off, is_saving
