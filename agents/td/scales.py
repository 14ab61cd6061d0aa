"""How a network reads a state: each cell on a piecewise-linear scale of its own.

Each knot of a scale is one input. A value on a knot sets that input to 1, and a value between
two shares the 1 between them. The knot nearest 0 needs no input, so most inputs are off.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tdgame.core.arrays import Floats, Ints, State, States
from tdgame.core.jit import kernel

_VALUES = np.arange(256).astype(np.int8)  # in the order of their bytes
_MOST_KNOTS = 13


class Scales(NamedTuple):
    """For each byte and cell, the two inputs that it feeds, and by how much."""

    inputs: Ints
    amounts: Floats
    counts: Ints  # how many of the two are used


def mark_knots(knots: Sequence[Sequence[int]]) -> Ints:
    """Turn lists of knots into the form that models store: a 1 for each, by cell and byte."""
    return np.array([np.isin(_VALUES, cell) for cell in knots], np.uint8)


def find_knots(cells: States) -> Ints:
    """Spread knots evenly over the range that each cell has in a sample."""
    ranges = zip(cells.min(axis=0), cells.max(axis=0), strict=True)
    return mark_knots(
        [np.linspace(low, high, _MOST_KNOTS).round().tolist() for low, high in ranges]
    )


def build_scales(marks: Ints) -> tuple[Scales, Floats]:
    """Return the scales, and for each input its cell and the place of its knot from −1 to 1."""
    inputs = np.zeros((256, len(marks), 2), np.int32)
    amounts = np.zeros((256, len(marks), 2), np.float32)
    places: list[tuple[int, float]] = []
    for cell, marked in enumerate(marks):
        knots = np.sort(_VALUES[marked > 0]).astype(int) if marked.any() else np.zeros(1, int)
        silent = np.abs(knots).argmin()
        position = np.interp(_VALUES, knots, np.arange(len(knots)))
        near = position.astype(int)[:, np.newaxis] + [0, 1]
        shares = (1 - np.abs(near - position[:, np.newaxis])) * (near != silent)
        numbers = (len(places) + near - (near > silent)) * (shares > 0)
        swap = shares[:, :1] == 0  # what is used comes first
        inputs[:, cell] = np.where(swap, numbers[:, ::-1], numbers)
        amounts[:, cell] = np.where(swap, shares[:, ::-1], shares)
        reach = max(silent, len(knots) - 1 - silent)
        places += [(cell, (k - silent) / reach) for k in range(len(knots)) if k != silent]
    counts = (amounts > 0).sum(axis=2, dtype=np.uint8)
    return Scales(inputs, amounts, counts), np.array(places).reshape(-1, 2)


@kernel
def list_inputs(scales: Scales, cells: State, inputs: Ints, amounts: Floats) -> int:
    """Write the inputs that are on and their amounts, and return how many there are."""
    count = np.uint64(0)
    for cell in range(len(cells)):
        byte = np.uint8(cells[cell])
        near, far = scales.inputs[byte, cell, 0], scales.inputs[byte, cell, 1]
        first, second = scales.amounts[byte, cell, 0], scales.amounts[byte, cell, 1]
        inputs[count], inputs[count + np.uint64(1)] = near, far
        amounts[count], amounts[count + np.uint64(1)] = first, second
        count += np.uint64(scales.counts[byte, cell])  # no branch to mispredict
    return int(np.int64(count))
