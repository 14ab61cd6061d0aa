"""How many rolls a side needs to bear off, and the chances that follow, worked out from the rules.

Each side is taken to play for the fewest rolls on average, which is all but exact.
"""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from tdgame.core.arrays import Floats, Ints, State, States
from tdgame.core.game import RULED_OUT
from tdgame.jit.cache import stored
from tdgame.jit.compiler import kernel

from .rules import CHECKERS, HOME, MAX_PLAYS, OWN_OFF, SIZE, THEIR_OFF, plays, points_above

_NO_THREAT = 9  # so many checkers take three rolls, by when a side that is home has one off
_ROLLS = 2 * CHECKERS + 2
_WIN, _LOSS = 2, 3  # indices of the outcomes
_THEIR_HOME = HOME << 18


class _Table(NamedTuple):
    rows: Ints  # of each code
    mean: Floats  # rolls needed
    exactly: Floats  # the chance to need n rolls
    at_least: Floats  # and n or more


def correct(states: States, chances: Floats) -> None:
    """Replace the chances of the states in which both sides are bearing off."""
    codes = np.empty((len(states), 2), np.int64)
    if _find_covered(states, codes):
        table, covered = _table(), np.flatnonzero(codes[:, 0])
        own, their = table.rows[codes[covered]].T
        wins = np.minimum((table.exactly[own] * table.at_least[their]).sum(axis=1), 1)
        chances[covered] = 0
        chances[covered, _WIN], chances[covered, _LOSS] = wins, 1 - wins


def rolls_needed(codes: Ints) -> Floats:
    """Return, for each home board, the chance that it takes exactly 0, 1, 2, … rolls."""
    table = _table()
    chances: Floats = table.exactly[table.rows[codes]]
    return chances


def rule_out_slower(first: Ints, codes: Ints, ratings: Floats) -> None:
    """Rule out each play that is no better than the quickest, whatever the opponent needs."""
    _rule_out_slower(_table(), first, codes, ratings)


@kernel
def code_of(state: State, sign: int) -> int:
    """Return the code of one side's board, or 0 unless it is home and safe from a gammon."""
    if sign > 0:
        outside, off = points_above(state, 0) & ~HOME, state[OWN_OFF]
    else:
        outside, off = ~points_above(state, -1) & ~_THEIR_HOME & (1 << 26) - 1, state[THEIR_OFF]
    if outside:
        return 0
    others = 0
    for cell in range(1, SIZE - 1):
        others += max(-sign * state[cell], 0)
    return pack(state, sign) if off or others >= _NO_THREAT else 0


@kernel
def pack(state: State, sign: int) -> int:
    """Write a home board in binary: for each point, a 0 for each checker and then a 1."""
    code = bit = 0
    for point in range(6):
        bit += max(sign * state[2 + point if sign > 0 else SIZE - 3 - point], 0)
        code |= 1 << bit + point
    return code if bit <= CHECKERS else 0


@kernel
def _find_covered(states: States, codes: Ints) -> bool:
    """Write both sides' codes, and say whether any state has both."""
    is_any = False
    for i in range(len(states)):
        codes[i, 1] = code_of(states[i], -1)
        codes[i, 0] = code_of(states[i], 1) if codes[i, 1] else 0
        is_any |= codes[i, 0] != 0
    return is_any


@kernel
def _rule_out_slower(table: _Table, first: Ints, codes: Ints, ratings: Floats) -> None:
    for decision in range(len(first) - 1):
        quickest, least = 0, np.inf
        for play in range(first[decision], first[decision + 1]):
            row = table.rows[codes[play]]
            rolls = table.mean[row] - 1e-9 * ratings[play]  # the better form settles a tie
            if row and rolls < least:
                quickest, least = row, rolls
        for play in range(first[decision], first[decision + 1]):
            row = table.rows[codes[play]]
            is_slower = row not in (0, quickest)
            for n in range(_ROLLS):
                is_slower &= table.at_least[row, n] >= table.at_least[quickest, n] - 1e-6
            if is_slower:
                ratings[play] = RULED_OUT


@stored
def _table() -> _Table:
    bits = np.array(list(combinations(range(CHECKERS + 6), 6)))
    boards = np.diff(bits, prepend=-1) - 1
    order = (boards @ np.arange(1, 7)).argsort(kind="stable")  # every play leads to an earlier row
    states = np.zeros((len(order), SIZE), np.int8)
    states[:, 2:8] = boards[order]
    rows = np.zeros(1 << CHECKERS + 6, np.uint16)
    rows[(1 << bits[order]).sum(axis=1)] = np.arange(len(order))
    exactly, at_least = np.zeros((2, len(order), _ROLLS), np.float32)
    table = _Table(rows, np.zeros(len(order)), exactly, at_least)
    reach = np.zeros((len(order), 6, 4), np.uint16)
    _fill(table, states, np.empty((MAX_PLAYS, SIZE), np.int8), reach, np.empty((6, 6), int))
    exactly[:, ::-1].cumsum(axis=1, out=at_least[:, ::-1])
    return table


@kernel
def _fill(table: _Table, states: States, after: States, reach: Ints, best: Ints) -> None:
    """Work up from the empty board, one die at a time. Dice count from 0 here.

    reach[i, a, n] is the best board that n + 1 steps of die a leave of board i, and best[a, b] is
    the best that the roll a-b leaves when a is played first.
    """
    mean, table.exactly[0, 0] = table.mean, 1
    for i in range(1, len(states)):
        mean[i], reach[i], best[:] = np.inf, i, i  # any play is better than none
        for a in range(6):
            for play in range(plays(states[i], a + 1, a + 1, 1, after)):
                step = table.rows[pack(after[play], -1)]
                for n in range(4):
                    then = reach[step, a, n - 1] if n else step
                    reach[i, a, n] = _quicker(mean, reach[i, a, n], then)
                for b in range(6):
                    best[a, b] = _quicker(mean, best[a, b], reach[step, b, 0])
        mean[i] = 1
        for a in range(6):
            for b in range(6):
                left = reach[i, a, 3] if a == b else _quicker(mean, best[a, b], best[b, a])
                mean[i] += mean[left] / 36
                for n in range(1, _ROLLS):
                    table.exactly[i, n] += table.exactly[left, n - 1] / 36


@kernel
def _quicker(mean: Floats, one: int, other: int) -> int:
    return other if mean[other] < mean[one] else one
