"""The compiled rules of a Board, written for the compiler as its library is.

Each makes a Board from a state, calls the author's method, and reads the answer. `plan` is a
constant, so the loops over attributes are unrolled. The interpreter is their twin in Python.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from tdgame.board.compiler.array_primitives import element, fingerprint, new_array, put, shape_of
from tdgame.board.compiler.hashing import Known
from tdgame.board.compiler.library.arrays import as_array, write
from tdgame.board.compiler.library.protocols import indexable
from tdgame.board.compiler.primitives import (
    arena_top,
    as_number,
    attribute,
    counting,
    fail,
    form,
    free_from,
    full_form,
    item,
    length,
    new,
    new_object,
    set_field,
    set_item,
    stored,
    unrolled,
)
from tdgame.board.layout import Field
from tdgame.core.game import ONGOING

_LOW_HALF = (1 << 32) - 1


@dataclass(frozen=True)
class Shape:
    """A part of an attribute: a number, an array, or a container of further parts."""

    field: Field
    example: Any
    form: str
    cells: int
    parts: tuple[tuple[Any, int, Shape], ...] = ()  # each one's key, first cell and shape
    is_regular: bool = False  # whether all its parts have one shape

    @property
    def dtype(self) -> Any:
        return np.dtype(f"i{self.field.width}")

    @property
    def leaf(self) -> Shape:
        return Shape.of(self.field, 0)

    @classmethod
    def of(cls, field: Field, example: Any) -> Shape:
        if isinstance(example, np.ndarray):
            return cls(field, example, "array", example.size * field.width)
        if not isinstance(example, list | tuple | dict):
            return cls(field, example, "number", field.width)
        parts, cells = [], 0
        for key, value in example.items() if isinstance(example, dict) else enumerate(example):
            parts.append((key, cells, cls.of(field, value)))
            cells += parts[-1][2].cells
        form = (
            "dict"
            if isinstance(example, dict)
            else "list"
            if isinstance(example, list)
            else "tuple"
        )
        is_regular = form != "dict" and len({part.outline for _, _, part in parts}) == 1
        return cls(field, example, form, cells, tuple(parts), is_regular)

    @property
    def outline(self) -> Any:
        if self.form == "array":
            return self.example.shape, self.example.dtype
        kind = type(self.example) if self.parts else None
        return kind, *((key, part.outline) for key, _, part in self.parts)


@dataclass(frozen=True)
class Plan:
    kind: type
    players: int
    size: int
    shapes: tuple[Shape, ...]
    throws: tuple[Any, ...]
    no_roll: Any

    @property
    def names(self) -> tuple[str, ...]:
        return "roll", *(shape.field.name for shape in self.shapes)


def moves(plan: Any, state: Any, roll: Any, after: Any, again: Any) -> Any:
    board = _load(plan, state, plan.throws[roll])
    listed = list(board.moves())
    _save(plan, board, after[0])
    if not _are_same(after[0], state, plan.size):
        fail()
    if not listed:
        after[0, 0], again[0] = (state[0] + 1) % plan.players, plan.players == 1
        return 1
    count, hashes = 0, new("list", len(listed))
    top = arena_top()
    for move in listed:
        child, row = _load(plan, state, plan.throws[roll]), after[count]
        child.play(move)
        _save(plan, child, row)
        code = fingerprint(row, plan.size)
        if not any(
            item(hashes, other) == code and _are_same(after[other], row, plan.size)
            for other in counting(count)
        ):
            hashes[count], again[count] = code, row[0] == state[0]
            count += 1
        free_from(top)
    return count


def outcome(plan: Any, state: Any) -> Any:
    scores = _scores(plan, state)
    if scores is None:
        return ONGOING
    best, winners = max(scores), 0
    for seat in range(plan.players):
        winners |= (scores[(state[0] + seat) % plan.players] == best) << seat
    return (0, 2, 1)[winners - 1] if plan.players == 2 else winners - 1


def score(plan: Any, state: Any, found: Any) -> Any:
    scores = _scores(plan, state)
    for seat in range(plan.players):
        found[seat] = 0 if scores is None else scores[seat]
    return scores is not None


def weigh(plan: Any, state: Any, odds: Any) -> Any:
    weights = _weights(plan, _load(plan, state, plan.no_roll).odds())
    total = sum(weights)
    if len(weights) != len(plan.throws) or min(weights) < 0 or not 0 < total < np.inf:
        fail()
    for roll, weight in enumerate(weights):
        odds[roll] = weight / total
    return 1


def _weights(plan: Any, given: Known) -> Any:
    if form(given) != "dict":
        return indexable(given)
    if any(throw not in plan.throws for throw in given):
        fail()
    return [given.get(throw, 0) for throw in plan.throws]


def _scores(plan: Any, state: Any) -> Any:
    return _checked(plan, _load(plan, state, plan.no_roll).result())


def _checked(plan: Any, scores: Known) -> Any:
    if scores is None:
        return None
    if form(scores) in ("dict", "str"):
        fail()
    listed = [scores] if form(scores) in ("int", "float") else indexable(scores)
    if len(listed) != plan.players or not all(-np.inf < each < np.inf for each in listed):
        fail()
    return listed


def _are_same(left: Any, right: Any, size: Any) -> Any:
    differences = 0
    for cell in counting(size):
        differences |= element(left, cell) ^ element(right, cell)
    return not differences


def _load(plan: Any, state: Any, roll: Any) -> Any:
    if length(state) != plan.size:
        fail()
    board = new_object(plan.kind, plan.names)
    set_field(board, "roll", roll)
    for shape in unrolled(plan.shapes):
        set_field(board, shape.field.name, _read(shape, state, shape.field.offset))
    return board


def _read(shape: Any, state: Any, at: Any) -> Any:
    field = shape.field
    if shape.form == "number" and field.is_unsigned:
        stored(field.bounds[1])  # a long constant, so that the program's shifts may be long
        return element(state, at, np.uint32) | element(state, at + 4, np.uint32) << 32
    if shape.form == "number":
        code = element(state, at, shape.dtype)
        if field.symbols and code < field.bounds[0]:
            return field.symbols[code - field.lowest]
        return as_number(code, field.boolean)
    if shape.form == "array":
        if field.is_unsigned:
            fail("NumPy's uint64 does not compile. Use a list of Python's own ints")
        array = new_array(shape.example.shape, shape.example.dtype)
        for place in counting(shape.cells // field.width):
            write(array, place, element(state, at + place * field.width, shape.dtype))
        return array
    if shape.form == "dict":
        mapping = new(full_form(shape.example))
        for key, first, part in unrolled(shape.parts):
            mapping[key] = _read(part, state, at + first)
        return mapping
    made = new(full_form(shape.example), len(shape.parts))
    if shape.is_regular:
        each = shape.parts[0][2]
        for index in counting(len(shape.parts)):
            set_item(made, index, _read(each, state, at + index * each.cells))
    else:
        for number, start, piece in unrolled(shape.parts):
            set_item(made, number, _read(piece, state, at + start))
    return made


def _save(plan: Any, board: Any, row: Any) -> None:
    misfits = 0
    for shape in unrolled(plan.shapes):
        misfits |= _write(shape, attribute(board, shape.field.name), row, shape.field.offset)
    if misfits or not 0 <= board.player < plan.players:
        fail()


def _write(shape: Any, value: Known, row: Any, at: Any) -> Any:
    """Return 0 if the numbers fit their cells. They are tested at the end, for the sake of SIMD."""
    field, misfits = shape.field, 0
    if shape.form == "number":
        if form(value) != "int":
            put(row, at, field.lowest + field.symbols.index(value), shape.dtype)
            return 0
        if field.is_unsigned:
            put(row, at, value & _LOW_HALF, np.uint32)
            put(row, at + 4, value >> 32 & _LOW_HALF, np.uint32)
        else:
            put(row, at, value, shape.dtype)
        return (value < field.bounds[0]) | (value > field.bounds[1])
    if form(value) in ("str", "set") or (form(value) == "dict") != (shape.form == "dict"):
        fail()
    if shape.form == "array":
        array = as_array(value)
        if shape_of(array) != shape.example.shape:
            fail()
        flat = array.ravel()
        for place in counting(shape.example.size):
            number = _whole(element(flat, place))
            misfits |= _write(shape.leaf, number, row, at + place * field.width)
        return misfits
    whole = stored(value)
    if length(whole) != len(shape.parts):
        fail()
    if shape.is_regular:
        each = shape.parts[0][2]
        for index in counting(len(shape.parts)):
            misfits |= _write(each, whole[index], row, at + index * each.cells)
    else:
        for key, first, part in unrolled(shape.parts):
            misfits |= _write(part, whole[key], row, at + first)
    return misfits


def _whole(number: Any) -> Any:
    return int(number) if number == int(number) else fail()
