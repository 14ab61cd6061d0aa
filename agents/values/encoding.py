"""A network's input encoding: it reads each cell on a piecewise-linear scale of its own.

Each knot of a scale is one input. A value on a knot sets that input to 1, and a value between
two shares the 1 between them. The knot nearest 0 needs no input, so most inputs are off.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tdgame.core.arrays import Floats, Ints, State, States
from tdgame.core.game import Game
from tdgame.jit.compiler import kernel
from tdgame.jit.vector import LANES, count_bits, differing_cells, lowest_bit
from tdgame.search.simulate import sample_states

_VALUES = np.arange(256).astype(np.int8)  # in the order of their bytes
_MOST_KNOTS = 13


class Encoding(NamedTuple):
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


def knots_for(game: Game, more_states: Sequence[State] = ()) -> Ints:
    """Return the game's own knots, or else knots for its random games and any further states."""
    if game.knots:
        return mark_knots(game.knots)
    return find_knots(game.rules.inputs(np.vstack([sample_states(game), *more_states])))


def knot_values(marks: Ints) -> list[tuple[int, list[int]]]:
    """Return for each cell the knot that needs no input, and those of its inputs."""
    cells = [sorted(_VALUES[marked > 0].tolist()) or [0] for marked in marks]
    return [(knots.pop(int(np.abs(knots).argmin())), knots) for knots in cells]


def build_encoding(marks: Ints) -> tuple[Encoding, Floats]:
    """Return the encoding, and for each input its cell and the place of its knot from −1 to 1."""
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
    return Encoding(inputs, amounts, counts), np.array(places).reshape(-1, 2)


@kernel
def list_inputs(encoding: Encoding, cells: State, inputs: Ints, amounts: Floats) -> int:
    """Write the inputs that are on and their amounts, and return how many there are."""
    count = 0
    for cell in range(len(cells)):
        count = _append(encoding, cell, cells[cell], 1, inputs, amounts, count)
    return count


@kernel
def list_changes(encoding: Encoding, old: State, new: State, inputs: Ints, amounts: Floats) -> int:
    """The same for inputs(new) − inputs(old). Return −1 if listing them all is about as quick."""
    size, count, spare = len(new), 0, len(new) // 4
    if size < LANES:
        return -1
    for at in range(0, size, 64):
        start = min(at, size - LANES)  # a short last block overlaps the one before
        changed = differing_cells(old[start : at + 64], new[start : at + 64]) >> (at - start)
        spare -= count_bits(changed)
        if spare < 0:
            return -1
        while changed:
            cell = at + lowest_bit(changed)
            changed &= changed - 1
            count = _append(encoding, cell, old[cell], -1, inputs, amounts, count)
            count = _append(encoding, cell, new[cell], 1, inputs, amounts, count)
    return count


@kernel
def _append(
    encoding: Encoding, cell: int, value: int, sign: int, inputs: Ints, amounts: Floats, count: int
) -> int:
    """Both places are written and only the used ones counted, which spares a branch."""
    at, here, beside = (np.uint8(value), np.uint64(cell)), np.uint64(count), np.uint64(count + 1)
    near, far = encoding.inputs[at[0], at[1], 0], encoding.inputs[at[0], at[1], 1]
    first, second = encoding.amounts[at[0], at[1], 0], encoding.amounts[at[0], at[1], 1]
    inputs[here], inputs[beside] = near, far
    amounts[here], amounts[beside] = np.float32(sign) * first, np.float32(sign) * second
    used: int = encoding.counts[at]
    return count + used
