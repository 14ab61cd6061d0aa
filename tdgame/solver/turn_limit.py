"""What `max_turns` does to a game's value. Value iteration alone solves the game without it."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from tdgame.core.arrays import Floats, Ints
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
        change = max(_induction_step(block, odds, before, now) for block in blocks)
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
    # Indexed by edge: the most and the least that a move to there can be worth to its mover.
    most = np.column_stack([-values, values])
    for block in blocks:
        most[block.states] += stake / factor
    most, least = most.ravel(), -most[:, ::-1].ravel()
    best = [sweeps.keep_best(b, values, np.empty_like(b.first[1:])).edges for b in blocks]
    for _ in range(_MOST_SWEEPS):
        # Widening by twice what is needed leaves room for the next sweep to widen a little more.
        growth = max(
            _widen(block, chosen, odds, values, most, least, factor**2)
            for block, chosen in zip(blocks[::-1], best[::-1], strict=True)
        )
        if most.max() > 99 * stake:
            return False
        if growth * factor < 1:
            return True
    return False


@kernel
def _widen(
    block: Block,
    best: Ints,
    odds: Floats,
    values: Floats,
    most: Floats,
    least: Floats,
    factor: float,
) -> float:
    """Widen each interval until its backup is `factor` as wide. Return the largest growth."""
    growth = 1.0
    for i in range(len(block.states) - 1, -1, -1):
        state = np.uint64(block.states[i])
        value, theirs, own = values[state], state + state, state + state + np.uint64(1)
        above, below = most[own] - value, value - least[own]
        high = low = 0.0
        for roll in range(len(odds)):
            decision = np.uint64(i * len(odds) + roll)
            chance = sweeps.chance(block, odds, i, roll)
            high += chance * _highest(block, decision, most)
            low += chance * least[np.uint32(best[decision])]
        new_above = max(above, (high - value) / factor)
        new_below = max(below, (value - low) / factor)
        most[own], least[own] = value + new_above, value - new_below
        most[theirs], least[theirs] = -least[own], -most[own]
        growth = max(growth, new_above / above, new_below / below)
    return growth


@kernel
def _highest(block: Block, decision: Any, by_edge: Floats) -> float:
    row, end = np.uint64(block.first[decision]), np.uint64(block.first[decision + np.uint64(1)])
    highest = -math.inf
    while row < end:
        highest = max(highest, by_edge[np.uint32(block.edges[row])])
        row += np.uint64(1)
    return highest


@kernel
def _induction_step(block: Block, odds: Floats, before: Floats, now: Floats) -> float:
    """Work out the values with one more turn left, and return the largest change."""
    change = 0.0
    for i, state in enumerate(block.states):
        now[state] = sweeps.back_up(block, i, odds, before)
        change = max(change, abs(now[state] - before[state]))
    return change
