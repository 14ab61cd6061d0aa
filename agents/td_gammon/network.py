"""One hidden layer of sigmoid units, and sigmoid outputs.

Output k is the chance that White gets outcome k or a better one. In backgammon those are a
backgammon, at least a gammon, a win, no gammon lost, and no backgammon lost.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from tdgame.core.arrays import Floats, Ints, State, States
from tdgame.jit.compiler import inlined, kernel
from tdgame.jit.vector import LANES, add_rows, aligned, differing_cells, lowest_bit, positive_dot

from .inputs import Inputs


class Weights(NamedTuple):
    hidden: Floats  # a row for each input, and last the biases; padded with zeros to whole vectors
    output: Floats  # a row for each output
    bias: Floats  # of each output
    units: int  # without the padding

    @classmethod
    def zeros(cls, inputs: int, units: int, outputs: int) -> Weights:
        width = -(-units // LANES) * LANES
        return cls(aligned(inputs + 1, width), aligned(outputs, width), aligned(outputs), units)


class Activations(NamedTuple):
    """Room to evaluate some positions."""

    h: Floats  # the hidden units of each
    v: Floats  # the outputs of each
    rows: Ints  # a list of inputs
    amounts: Floats

    @classmethod
    def of(cls, w: Weights, inputs: Inputs, positions: int) -> Activations:
        (outputs, width), most = w.output.shape, 2 * inputs.rows[0, 0].size + 1
        units = aligned(positions, width), aligned(positions, outputs)
        return cls(*units, np.zeros(most, np.int32), aligned(most))


@kernel
def forward(w: Weights, inputs: Inputs, colours: Ints, cells: States, a: Activations) -> int:
    """Evaluate a row of `cells` for each of `colours`, which say who is on roll.

    A lone position leaves its inputs listed in `a`. Return the length of that list.
    """
    positions, count = len(colours), 0
    unread = cells.shape[1] - inputs.rows.shape[2]  # the state, if only its features are read
    for i in range(positions):
        colour, new = colours[i], cells[i, unread:]
        if i and colour == colours[i - 1] and LANES <= len(new) <= 64:
            # One move's afterstate differs from the next one's in few cells.
            count, start = _list_changes(inputs, colour, cells[i - 1, unread:], new, a), a.h[i - 1]
        else:
            count, start = _list_inputs(inputs, colour, new, a), a.h[i]
            start[:] = 0
        add_rows(a.h[i], start, w.hidden, a.rows[:count], a.amounts)
    _squash(a.h[:positions].flat)
    for i in range(positions):
        for k in range(len(w.bias)):
            a.v[i, k] = w.bias[k] + positive_dot(a.h[i], w.output[k])
    _squash(a.v[:positions].flat)
    return count


@inlined
def _list_inputs(inputs: Inputs, colour: int, cells: State, a: Activations) -> int:
    a.rows[0], a.amounts[0], count = inputs.size, 1, 1  # the biases' input is always on
    for cell in range(len(cells)):
        count = _append(inputs, colour, cell, cells[cell], 1, a, count)
    return count


@inlined
def _list_changes(inputs: Inputs, colour: int, old: State, new: State, a: Activations) -> int:
    count, changed = 0, differing_cells(old, new)
    while changed:
        cell, changed = lowest_bit(changed), changed & changed - 1
        count = _append(inputs, colour, cell, old[cell], -1, a, count)
        count = _append(inputs, colour, cell, new[cell], 1, a, count)
    return count


@inlined
def _append(
    inputs: Inputs, colour: int, cell: int, value: int, sign: int, a: Activations, count: int
) -> int:
    """Add a cell's inputs to the list. All places are written, and only the used ones counted."""
    at = np.uint64(colour), np.uint8(value), np.uint64(cell)
    for k in range(inputs.rows.shape[3]):
        a.rows[np.uint64(count + k)] = inputs.rows[at[0], at[1], at[2], k]
        a.amounts[np.uint64(count + k)] = np.float32(sign) * inputs.amounts[at[0], at[1], at[2], k]
    used: int = inputs.counts[at]
    return count + used


@inlined
def _squash(sums: Any) -> None:
    for j in range(len(sums)):
        sums[j] = sigmoid(sums[j])


@inlined
def sigmoid(x: np.float32) -> np.float32:
    """1 / (1 + e^−x). A series for e^(−x/16), squared four times, vectorises where `exp` cannot."""
    f = np.float32
    t = f(-1 / 16) * min(max(x, f(-14)), f(14))
    e = f(1) + t * (f(1) + t * (f(1 / 2) + t * (f(1 / 6) + t * (f(1 / 24) + t * f(1 / 120)))))
    e *= e
    e *= e
    e *= e
    return f(1) / (f(1) + e * e)
