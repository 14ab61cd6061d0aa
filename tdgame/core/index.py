"""Numbers states in the order met, for the tables of learners and of the solver."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from tdgame.core.arrays import Ints, State, States
from tdgame.core.jit import kernel

MISSING = -1


class StateIndex:
    """A hash table from states to 0, 1, 2, …. States that are symmetric share a number."""

    def __init__(self, size: int, symmetries: Sequence[Sequence[int]] = ()) -> None:
        self._symmetries = np.array(symmetries, np.int64).reshape(-1, size)
        self._keys = np.empty((0, size), np.int8)
        self._slots = np.full(1, MISSING, np.int32)
        self._count = 0

    def __len__(self) -> int:
        return self._count

    @property
    def states(self) -> States:
        return self._keys[: self._count]

    def find(self, states: States) -> Ints:
        """Return each state's number, or MISSING. Threads may share this, but not `add`."""
        return self._look_up(states, add=False)

    def add(self, states: States) -> Ints:
        """Return each state's number, giving the next free one to each new state."""
        if self._count + len(states) > len(self._keys):
            known, room = self.states, 1 << (self._count + len(states)).bit_length()
            self._keys = np.empty((room, known.shape[1]), np.int8)
            self._slots, self._count = np.full(2 * room, MISSING, np.int32), 0
            self._look_up(known, add=True)
        return self._look_up(states, add=True)

    def _look_up(self, states: States, add: bool) -> Ints:
        states = np.ascontiguousarray(states, np.int8)
        if len(self._symmetries):
            images = states.copy()
            _keep_least_image(states, self._symmetries, images)
            states = images
        numbers = np.empty(len(states), np.int32)
        count = _look_up(states, self._keys, self._slots, self._count, add, numbers)
        if add:
            self._count = count
        return numbers


@kernel
def _keep_least_image(states: States, symmetries: Ints, images: States) -> None:
    for i in range(len(states)):
        state, least = states[i], images[i]
        for order in symmetries:
            cell = 0
            while cell < len(state) - 1 and state[order[cell]] == least[cell]:
                cell += 1
            if state[order[cell]] < least[cell]:
                for cell in range(len(state)):
                    least[cell] = state[order[cell]]


@kernel
def _hash(state: State) -> int:
    code = np.uint64(0)
    for cell in state:
        code = code * np.uint64(31) + np.uint64(cell)
    code = (code ^ (code >> np.uint64(29))) * np.uint64(0x9E3779B97F4A7C15)  # 2⁶⁴ / golden ratio
    return int(np.int64(code >> np.uint64(32)))


@kernel
def _same(a: State, b: State) -> bool:
    difference = 0
    for cell in range(len(a)):
        difference |= a[cell] ^ b[cell]
    return difference == 0


@kernel
def _look_up(states: States, keys: States, slots: Ints, count: int, add: bool, out: Ints) -> int:
    last = len(slots) - 1
    for i in range(len(states)):
        slot = _hash(states[i]) & last
        while slots[slot] != MISSING and not _same(keys[slots[slot]], states[i]):
            slot = (slot + 1) & last
        if add and slots[slot] == MISSING:
            for cell in range(states.shape[1]):
                keys[count, cell] = states[i, cell]
            slots[slot] = count
            count += 1
        out[i] = slots[slot]
    return count
