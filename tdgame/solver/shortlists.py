"""A large game's moves do not fit in memory, so each decision keeps its two best.

As the values change, a dropped move may become the best. The moves are then listed again.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from functools import cache, partial

import numpy as np

from tdgame.core.arrays import Floats, Ints
from tdgame.jit.compiler import kernel
from tdgame.parallel.pool import count_workers, parallel_map
from tdgame.solver.sweeps import Block, worth

_WIDTH = 2
_SLAB = 1 << 24  # numbers. Arrays this large go back to the system when they are freed.
_NONE = np.empty(0)


class Slabs:
    """Hands out small arrays from large ones, which keeps the memory from fragmenting."""

    def __init__(self) -> None:
        self._room = np.empty(0, np.int32)

    def allot(self, count: int) -> Ints:
        if len(self._room) < count:
            self._room = np.empty(max(_SLAB, count), np.int32)
        allotted, self._room = self._room[:count], self._room[count:]
        return allotted

    def copy(self, numbers: Ints) -> Ints:
        copied = self.allot(len(numbers))
        copied[:] = numbers
        return copied


class Shortlists:
    def __init__(self, rolls: int) -> None:
        self._rolls = rolls
        # With each block, the least that a state's best moves lead their dropped rivals by.
        self._blocks: list[tuple[Block, Floats]] = []
        self._values: Floats = np.zeros(0)  # when the leads were last brought up to date
        self._slabs = Slabs()

    def __len__(self) -> int:
        return len(self._blocks)

    def shorten(self, block: Block, values: Floats) -> Block:
        """Return the block with only the moves that look best now, and keep track of it."""
        if len(block.policy):  # a mixed strategy needs all its moves
            return block
        decisions = len(block.first) - 1
        edges, states = self._slabs.allot(_WIDTH * decisions), self._slabs.copy(block.states)
        _keep_best(block, values, np.empty(len(block.edges)), edges, np.empty(decisions))
        leads = self._slabs.allot(len(states)).view(np.float32)
        leads[:] = -np.inf
        first = _multiples(1 << decisions.bit_length())[: decisions + 1]
        short = Block(states, first, edges, _NONE, block.odds if len(block.odds) else _NONE)
        self._blocks.append((short, leads))
        return short

    def revise(self, list_moves: Callable[[Ints], Block], values: Floats) -> Iterator[None]:
        """List again where a dropped move could have caught up. Yield after each block."""
        if not self._blocks:
            return iter(())
        change = _largest_change(self._values, values) if len(self._values) else 0.0
        self._values = values.copy()
        revise = partial(self._revise, list_moves, change)
        return parallel_map(revise, self._blocks, count_workers(None))

    def _revise(
        self, list_moves: Callable[[Ints], Block], change: float, short: tuple[Block, Floats]
    ) -> None:
        old, leads = short
        leads -= 2 * change  # the leader may have fallen by so much, and its rival risen
        if len(rows := np.flatnonzero(leads < 0)):
            block = list_moves(old.states[rows])
            edges = np.empty((len(rows), self._rolls * _WIDTH), np.int32)
            found = np.empty((len(rows), self._rolls))
            _keep_best(
                block, self._values, np.empty(len(block.edges)), edges.ravel(), found.ravel()
            )
            old.edges.reshape(len(leads), -1)[rows], leads[rows] = edges, found.min(axis=1)


@cache
def _multiples(count: int) -> Ints:
    """Thousands of blocks share this array."""
    return np.arange(count, dtype=np.int32) * np.int32(_WIDTH)


@kernel
def _largest_change(old: Floats, new: Floats) -> float:
    change = 0.0
    for i in range(len(old)):
        change = max(change, abs(new[i] - old[i]))
    return change


@kernel
def _keep_best(block: Block, values: Floats, worths: Floats, edges: Ints, leads: Floats) -> None:
    """Write each decision's two best edges, and the best one's lead over the third.

    A decision with one move repeats it. `worths` is working space.
    """
    for at in range(len(worths)):  # on its own, so that these reads from memory overlap
        worths[at] = worth(block.edges[at], values)
    for decision in range(len(leads)):
        row, end = np.uint64(block.first[decision]), np.uint64(block.first[decision + 1])
        best = runner_up = block.edges[row]
        first = second = third = -math.inf
        while row < end:
            edge, value = block.edges[row], worths[row]
            runner_up = best if value > first else edge if value > second else runner_up
            best = edge if value > first else best
            third, second = max(third, min(second, value)), max(second, min(first, value))
            first = max(first, value)
            row += np.uint64(1)
        edges[_WIDTH * decision], edges[_WIDTH * decision + 1] = best, runner_up
        leads[decision] = first - third
