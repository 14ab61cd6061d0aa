"""The solver's inner loops, over moves that are stored as numbers.

v(s) = Σ odds[roll] · max ±v(s′), over the afterstates s′ of each roll; − when the turn changes.
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from tdgame.core.arrays import Bools, Floats, Ints
from tdgame.jit.compiler import kernel
from tdgame.parallel.pool import count_workers, parallel_map

TOLERANCE = 1e-7  # solved, once no value changes by more in a sweep over all moves

# This is too slight to show in a value. It makes the sooner of two sure wins worth more, so that a
# winner never goes round in circles.
DISCOUNT = 1 - 1e-10
FREE = -1.0  # in a policy: this decision takes its best move
_SLACK = 1e-6
_SHARED = 25_000_000  # decisions, from which threads share a sweep
_BLOCKS_A_JOB = 32


class Block(NamedTuple):
    """The moves of some states: each state has one decision for each roll, in order."""

    states: Ints
    first: Ints  # decision i has the edges from first[i] up to first[i + 1]
    edges: Ints  # twice the afterstate's number, plus 1 if the mover goes again
    policy: Floats  # the chance of each edge, or FREE; empty if all are free
    odds: Floats  # the chance of each decision's roll; empty if every state has the game's


def largest(step: Callable[[Block], float], blocks: Sequence[Block]) -> float:
    """Apply `step` to each block, the last first, and return its largest result.

    In a large game threads share the blocks. One may then read a value just before or just after
    another updates it. Either converges, so the results agree to the tolerance and not to the bit.
    """
    order = blocks[::-1]
    jobs = (order[at : at + _BLOCKS_A_JOB] for at in range(0, len(order), _BLOCKS_A_JOB))
    is_large = sum(len(block.first) for block in blocks) > _SHARED
    workers = count_workers(None) if is_large else 1
    return max(parallel_map(lambda job: max(map(step, job)), jobs, workers), default=0.0)


@kernel
def worth(edge: int, values: Floats) -> float:
    """Return what a move is worth to its mover."""
    signed: float = values[np.uint32(edge >> 1)] * (2 * (edge & 1) - 1)
    return signed


@kernel
def _is_free(block: Block, decision: int) -> bool:
    return not len(block.policy) or bool(block.policy[block.first[decision]] == FREE)


@kernel
def _decide(block: Block, decision: int, values: Floats) -> float:
    # Unsigned rows index faster, and a `while` is not unrolled, which suits two or three moves.
    row, end = np.uint64(block.first[decision]), np.uint64(block.first[decision + 1])
    free = _is_free(block, decision)
    value = -math.inf if free else 0.0
    while row < end:
        ahead = worth(block.edges[row], values)
        value = max(value, ahead) if free else value + block.policy[row] * ahead
        row += np.uint64(1)
    return value


@kernel
def chance(block: Block, odds: Floats, i: int, roll: int) -> float:
    """Return the chance of a roll in the block's state i."""
    found: float = block.odds[i * len(odds) + roll] if len(block.odds) else odds[roll]
    return found


@kernel
def back_up(block: Block, i: int, odds: Floats, values: Floats) -> float:
    """Return the value of the block's state i, from the values of its afterstates."""
    value = 0.0
    for roll in range(len(odds)):
        value += chance(block, odds, i, roll) * _decide(block, i * len(odds) + roll, values)
    return DISCOUNT * value


def back_up_all(block: Block, odds: Floats, values: Floats) -> Floats:
    return np.array([back_up(block, i, odds, values) for i in range(len(block.states))])


@kernel
def sweep(block: Block, odds: Floats, values: Floats) -> float:
    """Update the values in place, last state first, and return the largest change."""
    change = 0.0
    for i in range(len(block.states) - 1, -1, -1):
        value = back_up(block, i, odds, values)
        change = max(change, abs(value - values[block.states[i]]))
        values[block.states[i]] = value
    return change


@kernel
def mark_ending(block: Block, odds: Floats, values: Floats, ending: Bools) -> int:
    """Mark the states from which best play can reach a marked one, and count them."""
    marked = 0
    for i in range(len(block.states) - 1, -1, -1):
        for roll in range(len(odds)):
            if ending[block.states[i]] or not chance(block, odds, i, roll):
                continue
            decision = i * len(odds) + roll
            best = _decide(block, decision, values)
            enough = best - _SLACK if best > 0 else best  # only the side ahead wants an end
            for edge in block.edges[block.first[decision] : block.first[decision + 1]]:
                played = not _is_free(block, decision) or worth(edge, values) >= enough
                if played and ending[edge >> 1]:
                    ending[block.states[i]] = True
            marked += ending[block.states[i]]
    return marked
