"""One hidden layer of sigmoid units, and sigmoid outputs.

Output k is the chance that White gets outcome k or a better one. In backgammon those are a
backgammon, at least a gammon, a win, no gammon lost, and no backgammon lost.
"""

from __future__ import annotations

from typing import NamedTuple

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
    x: Floats  # inputs, and a last one that is always on
    sums: Floats  # into the hidden units
    h: Floats
    v: Floats
    rows: Ints  # room to list inputs
    amounts: Floats

    @classmethod
    def of(cls, w: Weights, inputs: Inputs) -> Activations:
        (outputs, width), most = w.output.shape, 2 * inputs.rows[0, 0].size + 1
        units = aligned(len(w.hidden)), aligned(width), aligned(width), aligned(outputs)
        return cls(*units, np.zeros(most, np.int32), aligned(most))


@kernel
def forward(w: Weights, inputs: Inputs, colour: int, cells: State, a: Activations) -> None:
    """Evaluate a position in which `colour` is on roll."""
    count = 0
    for cell in range(len(cells)):
        count = _list(inputs, colour, cell, cells[cell], 1, a, count)
    a.x[:], a.x[-1] = 0, 1
    for k in range(count):
        a.x[a.rows[k]] += a.amounts[k]
    add_rows(a.sums, w.hidden[-1], w.hidden, a.rows[:count], a.amounts)
    _activate(w, a)


@kernel
def forward_from(
    w: Weights, inputs: Inputs, colour: int, old: State, cells: State, a: Activations
) -> None:
    """The same but for `a.x`, when `a` holds the position `old`, which differs in few cells."""
    if not LANES <= len(cells) <= 64:
        forward(w, inputs, colour, cells, a)
        return
    count, changed = 0, differing_cells(old, cells)
    while changed:
        cell, changed = lowest_bit(changed), changed & changed - 1
        count = _list(inputs, colour, cell, old[cell], -1, a, count)
        count = _list(inputs, colour, cell, cells[cell], 1, a, count)
    add_rows(a.sums, a.sums, w.hidden, a.rows[:count], a.amounts)
    _activate(w, a)


@kernel
def predict(w: Weights, inputs: Inputs, cells: States, a: Activations, out: Floats) -> None:
    """Write the outputs for each row of cells, with White on roll."""
    for i in range(len(cells)):
        forward(w, inputs, 0, cells[i], a)
        for k in range(len(a.v)):
            out[i, k] = a.v[k]


@inlined
def _list(
    inputs: Inputs, colour: int, cell: int, value: int, sign: int, a: Activations, count: int
) -> int:
    """Add a cell's inputs to the list. All places are written, and only the used ones counted."""
    at = np.uint64(colour), np.uint8(value), np.uint64(cell)
    for k in range(inputs.rows.shape[3]):
        a.rows[np.uint64(count + k)] = inputs.rows[at[0], at[1], at[2], k]
        a.amounts[np.uint64(count + k)] = np.float32(sign) * inputs.amounts[at[0], at[1], at[2], k]
    used: int = inputs.counts[at]
    return count + used


@kernel
def _activate(w: Weights, a: Activations) -> None:
    for j in range(w.units):
        a.h[j] = sigmoid(a.sums[j])
    for k in range(len(a.v)):
        a.v[k] = sigmoid(w.bias[k] + positive_dot(a.h, w.output[k]))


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
