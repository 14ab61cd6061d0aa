"""The solver's inner loops, over moves that are stored as numbers.

v(s) = Σ odds[roll] · max ±v(s′), over the afterstates s′ of each roll; − when the turn changes.
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from tdgame.core.arrays import Bools, Floats, Ints
from tdgame.jit.compiler import kernel

TOLERANCE = 1e-7  # solved, once no value changes by more in a sweep over all moves

# This is too slight to show in a value. It makes the sooner of two sure wins worth more, so that a
# winner never goes round in circles.
DISCOUNT = 1 - 1e-10
FREE = -1.0  # in a policy: this decision takes its best move
_SLACK = 1e-6


class Block(NamedTuple):
    """The moves of some states: each state has one decision for each roll, in order."""

    states: Ints
    first: Ints  # decision i has the edges from first[i] up to first[i + 1]
    edges: Ints  # twice the afterstate's number, plus 1 if the mover goes again
    policy: Floats  # the chance of each edge, or FREE; empty if all are free
    odds: Floats  # the chance of each decision's roll; empty if every state has the game's


@kernel
def _worth(edge: int, values: Floats) -> float:
    worth: float = values[np.uint32(edge >> 1)] * (2 * (edge & 1) - 1)
    return worth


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
        worth = _worth(block.edges[row], values)
        value = max(value, worth) if free else value + block.policy[row] * worth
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
                played = not _is_free(block, decision) or _worth(edge, values) >= enough
                if played and ending[edge >> 1]:
                    ending[block.states[i]] = True
            marked += ending[block.states[i]]
    return marked


def keep_best(block: Block, values: Floats, edges: Ints) -> Block:
    """Return the block with each decision's best moves, as many as `edges` has room for."""
    width = len(edges) // max(len(block.first) - 1, 1)
    _keep_best(block, values, width, np.empty(len(block.edges)), edges)
    first = _multiples(width, 1 << len(block.first).bit_length())[: len(block.first)]
    return block._replace(first=first, edges=edges)


@cache
def _multiples(step: int, count: int) -> Ints:
    """Thousands of blocks share this array."""
    return np.arange(count, dtype=np.int32) * np.int32(step)


@kernel
def _keep_best(block: Block, values: Floats, width: int, worths: Floats, edges: Ints) -> None:
    """A decision with too few moves repeats its first. `worths` is working space."""
    for row in range(len(worths)):  # on its own, so that these reads from memory overlap
        worths[row] = _worth(block.edges[row], values)
    for decision in range(len(block.first) - 1):
        for place in range(decision * width, (decision + 1) * width):
            best = block.first[decision]
            for row in range(best + 1, block.first[decision + 1]):
                best = row if worths[row] > worths[best] else best
            edges[place], worths[best] = block.edges[best], -math.inf
