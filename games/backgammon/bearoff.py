"""The chances in the last rolls of a bear-off, worked out from the rules.

Each side is taken to play for the fewest rolls on average, which is all but exact.
"""

from functools import cache
from itertools import combinations_with_replacement

import numpy as np

from tdgame.core.arrays import Floats, Ints, State, States
from tdgame.core.jit import kernel

from .rules import DICE, MAX_PLAYS, OWN_OFF, SIZE, THEIR_OFF, plays, points_above

CHECKERS = 10  # a side, at most; the table then takes a few hundredths of a second to fill
_ROLLS = 2 * CHECKERS + 2
_WIN, _LOSS = 2, 3  # indices of the outcomes
_PLACES = (CHECKERS + 1) ** np.arange(6)  # a home board is a number, with a digit for each point
_OWN_HOME, _THEIR_HOME = 0b111111 << 1, 0b111111 << 19


def correct(states: States, chances: Floats) -> None:
    """Replace the chances of the states that the table covers."""
    codes = np.empty((len(states), 2), np.int64)
    _find_covered(states, codes)
    if len(rows := np.flatnonzero(codes[:, 0])):
        numbers, exactly, at_least = _table()
        own, their = numbers[codes[rows]].T
        chances[rows] = 0
        chances[rows, _WIN] = np.minimum((exactly[own] * at_least[their]).sum(axis=1), 1)
        chances[rows, _LOSS] = 1 - chances[rows, _WIN]


@cache
def _table() -> tuple[Ints, Floats, Floats]:
    """Number the home boards, and give each one's chance to need n rolls, and n or more."""
    points = np.array(list(combinations_with_replacement(range(7), CHECKERS)))  # 0 is off
    points = points[points.sum(axis=1).argsort(kind="stable")]  # so that every play leads upwards
    states = np.zeros((len(points), SIZE), np.int8)
    states[:, 2:8] = (points[:, :, np.newaxis] == np.arange(1, 7)).sum(axis=1)
    numbers = np.zeros((CHECKERS + 1) ** 6, np.int16)
    numbers[states[:, 2:8] @ _PLACES] = np.arange(len(states))
    exactly, after = np.zeros((len(states), _ROLLS)), np.empty((MAX_PLAYS, SIZE), np.int8)
    _fill(states, numbers, after, exactly, np.zeros(len(states)))
    return numbers, exactly, exactly[:, ::-1].cumsum(axis=1)[:, ::-1]


@kernel
def _fill(states: States, numbers: Ints, after: States, exactly: Floats, mean: Floats) -> None:
    exactly[0, 0] = 1
    for i in range(1, len(states)):
        for roll in range(len(DICE)):
            high, low, best = DICE[roll, 0], DICE[roll, 1], -1
            for row in range(plays(states[i], high, low, 4 if high == low else 2, after)):
                reached = numbers[_code(after[row], -1)]
                if best < 0 or mean[reached] < mean[best]:
                    best = reached
            odds = (1 if high == low else 2) / 36
            mean[i] += odds * (1 + mean[best])
            for n in range(1, _ROLLS):
                exactly[i, n] += odds * exactly[best, n - 1]


@kernel
def _find_covered(states: States, codes: Ints) -> None:
    """Write both sides' codes, or 0 unless both are home, few, and safe from a gammon."""
    for i in range(len(states)):
        state = states[i]
        codes[i, 0] = 0
        if state[OWN_OFF] and state[THEIR_OFF]:
            own, their = points_above(state, 0), ~points_above(state, -1) & (1 << 26) - 1
            if not own & ~_OWN_HOME and not their & ~_THEIR_HOME:
                codes[i, 1] = _code(state, -1)
                codes[i, 0] = _code(state, 1) if codes[i, 1] else 0


@kernel
def _code(state: State, sign: int) -> int:
    """Return the number for one side's home board, or 0 if it holds too many checkers."""
    code = checkers = 0
    for point in range(6):
        count = sign * state[2 + point if sign > 0 else SIZE - 3 - point]
        code, checkers = code + count * _PLACES[point], checkers + count
    return code if checkers <= CHECKERS else 0
