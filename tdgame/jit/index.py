"""Numbers states in the order met, for the tables of learners and of the solver."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from tdgame.jit.compiler import kernel
from tdgame.jit.vector import prefetch

if TYPE_CHECKING:
    from tdgame.core.arrays import Ints, States

MISSING = -1
_CACHED = 1 << 15  # a table of this many states still fits the processor's cache
_AHEAD = 128
_SIDE_BY_SIDE = 256


class Finder(NamedTuple):
    """An index as `find_one` reads it, with room to work in for one thread."""

    keys: Ints
    slots: Ints
    symmetries: Ints
    room: States
    key: Ints
    key_cells: States  # the same memory
    number: Ints


class StateIndex:
    """A hash table from states to 0, 1, 2, …. States that are symmetric share a number."""

    def __init__(self, size: int, symmetries: Sequence[Sequence[int]] = ()) -> None:
        self._symmetries = np.array(symmetries, np.int64).reshape(-1, size)
        self._keys = np.empty((0, -(-size // 8)), np.uint64)
        self._slots = np.full(1, MISSING, np.int32)
        self._size, self._count = size, 0

    def __len__(self) -> int:
        return self._count

    @property
    def states(self) -> States:
        return self.at(np.arange(self._count))

    def at(self, numbers: Ints) -> States:
        """Return the states that have these numbers."""
        return np.ascontiguousarray(self._keys.take(numbers, axis=0).view(np.int8)[:, : self._size])

    def find(self, states: States) -> Ints:
        """Return each state's number, or MISSING. Threads may share this, but not `add`."""
        return self._look_up(self._keys_of(states), add=False)

    def finder(self) -> Finder:
        """Return what a kernel needs to `find`, until the next `add`."""
        room = np.empty((2 * self._size + 1, 1), np.int8)
        key, number = _as_words(np.zeros((1, self._size), np.int8)), np.zeros(1, np.int32)
        return Finder(
            self._keys, self._slots, self._symmetries, room, key, key.view(np.int8), number
        )

    def add(self, states: States) -> Ints:
        """Return each state's number, giving the next free one to each new state."""
        if self._count + len(states) > len(self._keys):
            known, room = self._keys[: self._count], 1 << (self._count + len(states)).bit_length()
            self._keys = np.empty((room, known.shape[1]), np.uint64)
            self._slots, self._count = np.full(2 * room, MISSING, np.int32), 0
            self._look_up(known, add=True)
        return self._look_up(self._keys_of(states), add=True)

    def _keys_of(self, states: States) -> Ints:
        states = np.ascontiguousarray(states, np.int8)
        words = _as_words(states)
        if len(self._symmetries):
            room = np.empty((2 * self._size + 1, min(len(states) + 1, _SIDE_BY_SIDE)), np.int8)
            _keep_least_images(words.view(np.int8), self._symmetries, room)
        return words

    def _look_up(self, wanted: Ints, add: bool) -> Ints:
        numbers = np.empty(len(wanted), np.int32)
        count = _look_up(wanted, self._keys, self._slots, self._count, add, numbers)
        if add:
            self._count = count
        return numbers


def fingerprints(states: States) -> Ints:
    """Return a 64-bit hash of each state."""
    codes = np.empty(len(states), np.int64)
    _hash_all(_as_words(states), codes)
    return codes


@kernel
def find_one(index: Finder, states: States, row: int) -> int:
    """Return the number of one of the states, or MISSING."""
    for cell in range(states.shape[1]):
        index.key_cells[0, cell] = states[row, cell]
    if len(index.symmetries):
        _keep_least_images(index.key_cells, index.symmetries, index.room)
    _look_up(index.key, index.keys, index.slots, 0, False, index.number)
    return int(index.number[0])


def _as_words(states: States) -> Ints:
    """Pad states with zeros to whole 64-bit words, which hash and compare eight cells at a time."""
    size = states.shape[1]
    words = np.zeros((len(states), -(-size // 8)), np.uint64)
    cells = np.dtype((np.void, size))  # NumPy copies one such item faster than a short row
    words.view(np.int8)[:, :size].view(cells)[:] = np.ascontiguousarray(states, np.int8).view(cells)
    return words


@kernel
def _keep_least_images(states: States, symmetries: Ints, room: States) -> None:
    """Replace each state by the first of its images in lexicographic order.

    Comparing one state's images would mostly mispredict branches. So many states are laid side by
    side in `room`, with a row for each cell, and compared in vectors.
    """
    size = symmetries.shape[1]
    cells, least, is_less = room[:size], room[size:], room[-1]
    for at in range(0, len(states), room.shape[1]):
        some = states[at : at + room.shape[1]]
        for cell in range(size):
            for i in range(len(some)):
                cells[cell, i] = least[cell, i] = some[i, cell]
        for order in symmetries:
            is_less[:] = 0
            for cell in range(size - 1, -1, -1):
                new, old = cells[order[cell]], least[cell]
                for i in range(len(some)):
                    is_less[i] = (new[i] < old[i]) | (new[i] == old[i]) & is_less[i]
            for cell in range(size):
                new, old = cells[order[cell]], least[cell]
                for i in range(len(some)):
                    old[i] ^= (old[i] ^ new[i]) & -is_less[i]
        for cell in range(size):
            for i in range(len(some)):
                some[i, cell] = least[cell, i]


@kernel
def hash_words(key: Ints) -> int:
    code = np.uint64(0)
    for word in range(len(key)):
        code = (code ^ key[word]) * np.uint64(0x9E3779B97F4A7C15)  # 2⁶⁴ / golden ratio
        code ^= code >> np.uint64(29)
    return int(np.int64(code * np.uint64(0x9E3779B97F4A7C15)))


@kernel
def _hash_all(keys: Ints, codes: Ints) -> None:
    for i in range(len(keys)):
        codes[i] = hash_words(keys[i])


@kernel
def same_words(a: Ints, b: Ints) -> bool:
    word = 0
    while word < len(a) and a[word] == b[word]:
        word += 1
    return word == len(a)


@kernel
def _code(key: Ints) -> int:
    """Its low bits say where in the slots to start, and the others are the key's tag."""
    return hash_words(key) >> 33 & 0x7FFFFFFF


@kernel
def _probe(slots: Ints, code: int, slot: int) -> int:
    """Go on from `slot` to one that is empty, or has the code's tag above its number.

    Tags spare most comparisons with other keys, each of which would wait for the memory.
    """
    last = len(slots) - 1
    while slots[slot & last] != MISSING and slots[slot & last] ^ code > last:
        slot += 1
    return slot & last


@kernel
def _fetch(wanted: Ints, keys: Ints, slots: Ints, codes: Ints) -> None:
    """Write the codes, and ask at once for all that `_look_up` will read of a large table."""
    last, words = len(slots) - 1, keys.shape[1]
    for i in range(len(wanted)):
        codes[i] = _code(wanted[i])
        prefetch(slots, codes[i] & last)
    for i in range(len(wanted) if len(keys) > _CACHED else 0):
        number = max(slots[_probe(slots, codes[i], codes[i])], 0) & last
        prefetch(keys, number * words)
        prefetch(keys, number * words + words - 1)


@kernel
def _look_up(wanted: Ints, keys: Ints, slots: Ints, count: int, add: bool, out: Ints) -> int:
    last = len(slots) - 1
    for i in range(len(wanted)):
        if i % _AHEAD == 0:
            _fetch(wanted[i : i + _AHEAD], keys, slots, out[i:])
        code = out[i]
        slot = _probe(slots, code, code)
        while slots[slot] != MISSING and not same_words(keys[slots[slot] & last], wanted[i]):
            slot = _probe(slots, code, slot + 1)
        if add and slots[slot] == MISSING:
            for word in range(wanted.shape[1]):
                keys[count, word] = wanted[i, word]
            slots[slot] = code & ~last | count
            count += 1
        out[i] = MISSING if slots[slot] == MISSING else slots[slot] & last
    return count
