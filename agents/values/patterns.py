"""Pattern inputs: what an n-tuple network reads of a grid, found from the grid's shape alone.

A pattern is a few neighbouring cells: a line or a small rectangle. Its table has an embedding, a
row of learned numbers, for each way to fill them. A network adds a position's embeddings to its
first units. Patterns that a symmetry of the game maps onto each other share a table.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tdgame.core.arrays import Floats, Ints
from tdgame.core.errors import InputError
from tdgame.core.game import Game
from tdgame.jit.compiler import kernel
from tdgame.jit.vector import LANES, add_scaled, aligned
from tdgame.search.simulate import sample_states
from tdgame.storage.model import Model

from .encoding import knot_values

# A layout has a row for each pattern: the number of its table, then its cells, padded with −1.
NO_PATTERNS = np.empty((0, 1), np.int16)
_MOST_EMBEDDINGS = 2**18  # in all tables: 16 MB, which a processor's cache can hold
# The rectangles, by the most cells that a pattern may have. The largest that fit are used.
_RECTANGLES = {9: [(3, 3), (2, 4), (4, 2)], 8: [(2, 4), (4, 2)], 6: [(2, 3), (3, 2)], 4: [(2, 2)]}
_SHORTEST_LINE, _LONGEST_LINE = 4, 8


class Patterns(NamedTuple):
    """The cells of a pattern are the digits of its embedding's number, which is linear in them."""

    strides: Floats  # what each input adds to each pattern's number; the last row is the start
    size: int  # how many patterns there are
    embeddings: Floats
    squares: Floats  # for each embedding, the sum of its recent squared gradients


def find_patterns(game: Game, knots: Ints) -> Ints:
    """Return the layout of the game's grid, if it has one whose cells hold few enough values."""
    if (grid := game.grid_inputs) is not None:
        symmetries = _symmetries(game, grid)
        for most in _RECTANGLES:
            if _fits(layout := _lay_out(grid, most, symmetries), knots):
                return layout
    return NO_PATTERNS


def read_layout(model: Model, name: str, knots: Ints) -> Ints:
    if not any(f"{name}.{part}" in model.tensors for part in ("patterns", "embeddings")):
        return NO_PATTERNS
    layout = model.tensor(f"{name}.patterns", np.int16, None, None, within=(-1, np.inf))
    if (layout[:, 1:] < len(knots)).all() and _fits(layout, knots):
        return layout
    raise InputError(f"The model's patterns are damaged or do not fit {model.task}.")


def build_patterns(layout: Ints, knots: Ints) -> Patterns:
    """Return patterns whose embeddings are all 0."""
    if not len(layout):
        return Patterns(aligned(1, 0), 0, aligned(0, LANES), aligned(0))
    digits, by_cell = _digits(_held(layout, knots)), knot_values(knots)
    sizes = _table_sizes(layout, digits)
    firsts = dict(zip(sizes, np.cumsum([0, *sizes.values()]), strict=False))
    powers = np.zeros((len(knots), len(layout)))
    for pattern, cells in enumerate(layout[:, 1:]):
        cells = cells[cells >= 0]
        powers[cells, pattern] = len(digits) ** np.arange(len(cells))
    cells, rises = np.transpose(
        [(cell, knot - off) for cell, (off, others) in enumerate(by_cell) for knot in others]
    )
    strides = aligned(len(cells) + 1, -(-len(layout) // LANES) * LANES)
    strides[:-1, : len(layout)] = rises[:, np.newaxis] * powers[cells]
    when_off = np.array([off - digits.start for off, _ in by_cell]) @ powers
    strides[-1, : len(layout)] = when_off + [firsts[table] for table in layout[:, 0]]
    count = sum(sizes.values())
    return Patterns(strides, len(layout), aligned(count, LANES), aligned(count))


@kernel
def descend(patterns: Patterns, rows: Ints, errors: Floats, rate: float) -> None:
    """Move one position's embeddings against their gradient, by Adagrad: rare ones move most."""
    square = np.float32(1e-12)
    for k in range(LANES):
        square += errors[k] * errors[k]
    for row in rows:
        patterns.squares[np.uint32(row)] += square
        step = np.float32(rate) / np.sqrt(patterns.squares[np.uint32(row)] + np.float32(1e-4))
        add_scaled(patterns.embeddings[np.uint32(row)], errors, -step)


def _lay_out(grid: Ints, most: int, symmetries: list[Ints]) -> Ints:
    found: dict[frozenset[int], list[int]] = {}
    for table, window in enumerate(_windows(grid, most)):
        for image in symmetries:
            padding = [-1] * (most - len(window))
            found.setdefault(frozenset(image[window]), [table, *image[window], *padding])
    return np.array(list(found.values()), np.int16).reshape(-1, 1 + most)


def _windows(grid: Ints, most: int) -> Iterator[Ints]:
    offsets = range(-len(grid), grid.shape[1])
    for line in *grid, *grid.T, *(g.diagonal(k) for g in (grid, grid[::-1]) for k in offsets):
        if len(line) >= _SHORTEST_LINE:
            yield from sliding_window_view(line, min(len(line), most, _LONGEST_LINE))
    for shape in np.minimum(_RECTANGLES[most], grid.shape):
        yield from sliding_window_view(grid, shape).reshape(-1, shape.prod())


def _symmetries(game: Game, grid: Ints) -> list[Ints]:
    """Return the turns and reflections that the game allows, as maps of the input cells."""
    states = sample_states(game)[::7]
    plain = game.rules.inputs(states)
    turned = [plain, *(game.rules.inputs(states[:, order]) for order in game.training_symmetries)]
    maps: list[Ints] = []
    for image in (np.rot90(side, turns) for side in (grid, grid.T) for turns in range(4)):
        if any(np.array_equal(plain[:, image], inputs[:, grid]) for inputs in turned):
            maps.append(np.arange(plain.shape[1]))
            maps[-1][grid] = image
    return maps


def _fits(layout: Ints, knots: Ints) -> bool:
    """Say whether a layout's embeddings are few enough, and can be numbered exactly."""
    values = _held(layout, knots)
    if max(map(len, values), default=0) < 2 or any(np.ptp(held) >= len(held) for held in values):
        return False  # nothing varies, or there is a gap between two knots
    return sum(_table_sizes(layout, _digits(values)).values()) <= _MOST_EMBEDDINGS


def _held(layout: Ints, knots: Ints) -> list[list[int]]:
    """Return the knots of each cell that is in a pattern."""
    cells = np.unique(layout[:, 1:])
    return [[off, *others] for off, others in knot_values(knots[cells[cells >= 0]])]


def _digits(values: list[list[int]]) -> range:
    return range(min(map(min, values)), max(map(max, values)) + 1)


def _table_sizes(layout: Ints, digits: range) -> dict[int, int]:
    sizes: dict[int, int] = {}
    for table, *cells in layout.tolist():
        size = len(digits) ** sum(cell >= 0 for cell in cells)
        sizes[table] = max(size, sizes.get(table, 0))
    return sizes
