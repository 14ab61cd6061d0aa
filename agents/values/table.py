"""Estimates kept in a table, with a row for each state met."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from tdgame.core.arrays import Floats, Ints, States, Tensors
from tdgame.core.errors import InputError
from tdgame.jit.compiler import kernel
from tdgame.jit.index import Finder, StateIndex, find_one
from tdgame.search.searcher import CompiledForm
from tdgame.storage.model import Model

MAX_STATES = 20_000_000  # about 2 GiB


class Table:
    def __init__(self, size: int, outcomes: int, symmetries: Sequence[Sequence[int]] = ()) -> None:
        self._index = StateIndex(size, symmetries)
        # The spare last row answers for unknown states: all outcomes alike, which is worth 0.
        self._chances: Floats = np.full((1, outcomes), 1 / outcomes, np.float32)
        self._visits: Floats = np.zeros(1, np.float32)

    def __len__(self) -> int:
        return len(self._index)

    def chances(self, states: States) -> Floats:
        return self._chances.take(self._index.find(states), axis=0)

    def compiled_form(self) -> CompiledForm:
        return CompiledForm(_look_up, self._chances, self._index.finder())

    def update(self, states: States, targets: Floats, alpha: float) -> None:
        """Move each state's estimate towards its target, in turn."""
        rows = self._rows(states)
        _update(self._chances, self._visits, rows, targets, alpha)

    def tensors(self) -> Tensors:
        arrays = {"states": self._index.states, "chances": self._chances, "visits": self._visits}
        return {f"table.{name}": array[: len(self)].copy() for name, array in arrays.items()}

    def restore(self, model: Model) -> None:
        states = model.tensor("table.states", np.int8, None, self._index.states.shape[1])
        shape = len(states), self._chances.shape[1]
        sane = (0, 1.001) if shape[1] > 1 else None  # one column is a value, not a chance
        chances = model.tensor("table.chances", np.float32, *shape, within=sane)
        visits = model.tensor("table.visits", np.float32, len(states), within=(0, np.inf))
        rows = self._rows(states)
        self._chances[rows], self._visits[rows] = chances, visits

    def _rows(self, states: States) -> Ints:
        if len(self) > MAX_STATES:
            raise InputError(
                f"The table has passed its limit of {MAX_STATES:,} states. "
                "Use a network, such as td:layers=128-64."
            )
        rows = self._index.add(states)
        if len(self) >= len(self._visits):
            more = 2 * len(self) - len(self._visits)
            self._chances = np.pad(self._chances, ((0, more), (0, 0)), "edge")
            self._visits = np.pad(self._visits, (0, more))
        return rows


@kernel
def _look_up(V: Floats, states: States, index: Finder, out: Floats) -> None:
    for i in range(len(states)):
        s = find_one(index, states, i)
        for k in range(V.shape[1]):
            out[i, k] = V[s, k]


@kernel
def _update(V: Floats, visits: Floats, rows: Ints, G: Floats, alpha: float) -> None:
    """V(s) += α (G − V(s)). Until 1/n falls below α, V(s) is the average of its n targets."""
    for t, s in enumerate(rows):
        visits[s] += 1
        step = max(alpha, 1 / visits[s])
        for k in range(V.shape[1]):
            V[s, k] += step * (G[t, k] - V[s, k])
