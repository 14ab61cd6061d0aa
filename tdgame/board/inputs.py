"""What a network reads of a Board: the position from the mover's seat, a byte for each number."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from tdgame.board.symmetry import Symmetries, renamed, shape_of
from tdgame.core.arrays import Ints, State, States
from tdgame.jit.compiler import inlined, kernel

_SHIFTED, _BIT, _LENGTH = range(3)  # ways to bring a number down to a byte
_LARGEST = 110  # of random games' numbers once shifted, which leaves skilled play some room
_INCREMENTAL = 64  # up to so many cells, a network updates its sums from one move to the next
_EVERY_VALUE, _FEW_VALUES, _KNOTS = 14, 48, 13


class View(NamedTuple):
    """Tables by the mover's seat and the input cell."""

    offsets: Ints  # of the number in the state
    renamings: Ints  # a row of `names`
    names: Ints  # what each byte becomes
    widths: Ints  # by input cell alone, like the two below
    ways: Ints
    amounts: Ints  # the shift, or the bit
    are_bytes: bool


def view_of(symmetries: Symmetries) -> View:
    game = symmetries.game
    turn, is_symmetric = symmetries.of_seats()
    cells: list[tuple[int, int, int, int]] = []  # the number, its width, the way and the amount
    offsets: list[int] = []
    for field in game.layout.fields.values():
        places = symmetries.places[field.name]
        held = symmetries.numbers[:, np.union1d(places, turn.sources[places])]
        ways = _ways(
            held[held >= field.bounds[0] if field.symbols else ...],
            field.width,
            game.setup.uses_bits and field.size <= 6,
        )
        cells += [(place, field.width, *way) for place in places for way in ways]
        offsets += range(field.offset, field.end, field.width)
    # The seat costs one input, and covers any small asymmetry that the random games missed.
    if game.players == 1 or (is_symmetric and len(cells) == _INCREMENTAL + 1):
        cells = cells[1:] or cells
    numbers, widths, ways_used, amounts = np.array(cells).T.copy()

    sources, names = np.arange(len(offsets)), np.tile(np.arange(256).astype(np.int8), (4, 1))
    by_seat, tables = [], []
    for seat in range(game.players):
        renamings = np.where(numbers > 0, turn.renamings[numbers], 0) + 4 * seat
        by_seat.append((np.array(offsets)[sources[numbers]], renamings))
        tables.append(names)
        sources = sources[turn.sources]
        names = np.array([renamed(row, way, game.players) for way, row in enumerate(names)])
    at, renamings = (np.array(table, np.uint32) for table in zip(*by_seat, strict=True))
    are_bytes = bool((widths == 1).all())
    return View(at, renamings, np.concatenate(tables), widths, ways_used, amounts, are_bytes)


def _ways(held: Ints, width: int, may_be_bits: bool) -> list[tuple[int, int]]:
    largest = int(np.abs(held).view(np.uint64).max(initial=0))
    if width == 1:
        return [(_SHIFTED, 0)]
    if largest >= 16 and not (held & (held - 1)).any():  # powers of two, such as 2048's tiles
        return [(_LENGTH, 0)]
    ways = [(_SHIFTED, (max(largest - 1, 0) // _LARGEST).bit_length())]
    if may_be_bits and largest > 31:
        ways += [(_BIT, bit) for bit in range(largest.bit_length())]
    return ways


def grid_of(symmetries: Symmetries, view: View) -> Ints | None:
    """Return the input cells of the `grid`, or else of the largest two-dimensional attribute."""
    fields = [f for f in symmetries.game.layout.fields.values() if len(shape_of(f)) == 2]
    if not fields:
        return None
    field = max(fields, key=lambda field: (field.name == "grid", field.size))
    cells = np.flatnonzero((view.offsets[0] >= field.offset) & (view.offsets[0] < field.end))
    return cells.reshape(shape_of(field)) if len(cells) == field.size else None


def knots_of(inputs: States) -> list[list[int]]:
    """Give small counts an input each, since rules turn on their exact values."""
    knots = []
    for low, high in zip(inputs.min(axis=0).tolist(), inputs.max(axis=0).tolist(), strict=True):
        if high - low <= _FEW_VALUES:
            values = range(low, high + 1)
            knots.append(
                [v for v in values if abs(v) < _EVERY_VALUE or v % 3 == 0 or v in (low, high)]
            )
        else:
            knots.append(np.linspace(low, high, _KNOTS).round().astype(int).tolist())
    return knots


@kernel
def write_inputs(view: View, states: States, inputs: States) -> None:
    for row in range(len(states)):
        write_view(view, states[row], inputs[row])


@inlined
def write_view(view: View, state: State, inputs: State) -> None:
    seat = min(np.uint64(state[0]), np.uint64(len(view.offsets) - 1))
    offsets, renamings = view.offsets[seat], view.renamings[seat]
    if view.are_bytes:
        for cell in range(len(inputs)):
            inputs[cell] = view.names[renamings[cell], np.uint8(state[offsets[cell]])]
        return
    for cell in range(len(inputs)):
        last = np.int64(offsets[cell]) + view.widths[cell] - 1
        number: Any = np.int64(state[last])
        for at in range(1, view.widths[cell]):
            number = number << 8 | np.uint8(state[last - at])
        if view.ways[cell] == _LENGTH:
            number = np.int64(np.log2(np.float32(2 * max(number, 0) + 1)))
        elif view.ways[cell] == _BIT:
            number = number >> view.amounts[cell] & 1
        elif number < -(np.int64(1) << 8 * view.widths[cell] - 1) + 100 and view.widths[cell] > 1:
            number = -1 - (number & 127)  # a symbol, such as None
        else:
            number >>= view.amounts[cell]
        inputs[cell] = view.names[renamings[cell], np.uint8(max(-128, min(127, number)))]
