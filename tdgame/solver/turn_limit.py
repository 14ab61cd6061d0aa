"""What `max_turns` does to a game's value. Value iteration alone solves the game without it."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from tdgame.core.arrays import Floats
from tdgame.jit.compiler import kernel
from tdgame.solver import sweeps
from tdgame.solver.sweeps import TOLERANCE, Block

_MOST_SWEEPS = 60  # to find a proof in. Pig, whose games are long, needs about 40.


def limited_values(blocks: Sequence[Block], odds: Floats, values: Floats, turns: int) -> Floats:
    """Return each state's value when the game stops after `turns` more turns, and scores 0.

    `values` are those without a limit. They are returned if the limit provably changes none of
    them, which is much quicker to show than the backward induction that is otherwise needed.
    """
    if _limit_is_harmless(blocks, odds, values, turns):
        return values
    before = values.copy()
    for block in blocks:
        before[block.states] = 0
    now = before.copy()
    for turns_left in reversed(range(turns)):
        change = sweeps.largest(partial(_induction_step, odds, before, now), blocks)
        before, now = now, before
        if change * turns_left < TOLERANCE:  # no later step changes more than this one did
            break
    return before


def _limit_is_harmless(blocks: Sequence[Block], odds: Floats, values: Floats, turns: int) -> bool:
    """Look for an interval around each value that one backup shrinks by a fixed factor.

    The intervals include 0, the value with no turns left. The value with n turns left then lies in
    the interval shrunk n times. The upper end tries every move, so it allows for a player who
    stalls. The lower end follows the best move, so `perfect` really gets that much.
    """
    if any(len(block.policy) for block in blocks):
        return False
    stake = np.abs(values).max(initial=TOLERANCE)
    factor = (TOLERANCE / (100 * stake)) ** (1 / max(turns, 1))  # allows for widths of 100 stakes
    # Indexed by edge: the most that a move to there can be worth to its mover. The least is minus
    # the most for the other player, which is the entry beside it.
    most = np.outer(values, [-1, 1])
    for block in blocks:
        most[block.states] += stake / factor
    # Widening by twice what is needed leaves room for the next sweep to widen a little more.
    widen = partial(_widen, odds, values, most.ravel(), factor**2)
    for _ in range(_MOST_SWEEPS):
        growth = sweeps.largest(widen, blocks)
        if most.max() > 99 * stake:
            return False
        if growth * factor < 1:
            return True
    return False


@kernel
def _widen(odds: Floats, values: Floats, most: Floats, factor: float, block: Block) -> float:
    """Widen each interval until its backup is `factor` as wide. Return the largest growth."""
    growth = 1.0
    for i in range(len(block.states) - 1, -1, -1):
        state = block.states[i]
        value, theirs, own = values[state], 2 * state, 2 * state + 1
        above, below = most[own] - value, value + most[theirs]
        high = low = 0.0
        for roll in range(len(odds)):
            chance = sweeps.chance(block, odds, i, roll)
            highest, lowest = _bounds(block, i * len(odds) + roll, values, most)
            high, low = high + chance * highest, low + chance * lowest
        new_above = max(above, (high - value) / factor)
        new_below = max(below, (value - low) / factor)
        most[own], most[theirs] = value + new_above, new_below - value
        growth = max(growth, new_above / above, new_below / below)
    return growth


@kernel
def _bounds(block: Block, decision: int, values: Floats, most: Floats) -> tuple[float, float]:
    """Return the most that any move can be worth, and the least that the best move can."""
    row, end = np.uint64(block.first[decision]), np.uint64(block.first[decision + 1])
    highest, top, best = -math.inf, -math.inf, block.edges[row]
    while row < end:
        edge = block.edges[row]
        highest, value = max(highest, most[np.uint32(edge)]), sweeps.worth(edge, values)
        best, top = edge if value > top else best, max(top, value)
        row += np.uint64(1)
    return highest, -most[np.uint32(best ^ 1)]


@kernel
def _induction_step(odds: Floats, before: Floats, now: Floats, block: Block) -> float:
    """Work out the values with one more turn left, and return the largest change."""
    change = 0.0
    for i, state in enumerate(block.states):
        now[state] = sweeps.back_up(block, i, odds, before)
        change = max(change, abs(now[state] - before[state]))
    return change
