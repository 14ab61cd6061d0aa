"""The operations on arrays in which the library is written. Strides and offsets count elements."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .arithmetic import calculate
from .memory import Memory
from .primitives import apart, parts, primitive
from .values import (
    BOOL,
    DATA,
    INT,
    LENGTH,
    Stream,
    Value,
    base,
    constant,
)


def _dtype(m: Memory, array: Value) -> np.dtype[Any]:
    m.require(base(m.form(array)) == "array")
    return np.dtype(m.form(array).split(":")[2])


def _element(dtype: np.dtype[Any]) -> str:
    return {"f4": "float", "f8": "double"}.get(dtype.str[1:], f"i{8 * dtype.itemsize}")


def _axes(m: Memory, array: Value, places: Callable[[int], int]) -> Value:
    _dtype(m, array)
    dimensions = int(m.form(array).split(":")[1])
    return apart(m, [m.header(array, places(axis)) for axis in range(dimensions)])


def array_header(
    shape: Sequence[Value], strides: Sequence[Value], data: Any, capacity: Value
) -> Any:
    axes = [number for pair in zip(shape, strides, strict=True) for number in pair]
    return [axes[0], data, capacity, *axes[1:]]


@primitive
def shape_of(m: Memory, array: Value) -> Value:
    return _axes(m, array, lambda axis: 2 + 2 * axis if axis else LENGTH)


@primitive
def strides_of(m: Memory, array: Value) -> Value:
    return _axes(m, array, lambda axis: 3 + 2 * axis)


@primitive
def dtype_of(m: Memory, array: Value) -> Value:
    return constant(_dtype(m, array))


@primitive
def new_array(m: Memory, shape: Value, dtype: Value) -> Value:
    m.require(dtype.is_constant, "give the array's dtype as a constant")
    lengths, strides, kind = parts(m, shape), [constant(1)], np.dtype(dtype.constant)
    m.require(kind.kind in "biuf" and kind != np.float16, "use an array of whole numbers")
    m.require(len(lengths) > 0)
    for size in reversed(lengths):
        m.require(m.compare("ult", m.whole(size), 1 << 16))
        known = size.is_constant and strides[0].is_constant
        product = constant(size.constant * strides[0].constant) if known else None
        strides.insert(0, product or calculate(m, "mul", m.narrow(size, ["int"]), strides[0]))
    m.require(m.compare("ult", m.whole(strides[0]), 1 << 32))
    size_in_bytes = m.let(f"mul i64 {m.whole(strides[0])}, {kind.itemsize}")
    words = m.let(f"lshr i64 {m.let(f'add i64 {size_in_bytes}, 7')}, 3")
    header = array_header(lengths, strides[1:], None, constant(0))
    return m.create(f"array:{len(lengths)}:{kind}", header, words)


@primitive
def view(m: Memory, array: Value, offset: Value, shape: Value, strides: Value) -> Value:
    array, lengths = m.runtime(array), parts(m, shape)
    start = m.offset(m.data(array), m.whole(offset), _element(_dtype(m, array)))
    data, capacity = m.number(f"ptrtoint ptr {start} to i64"), m.header(array, DATA + 1)
    header = array_header(lengths, parts(m, strides), data, capacity)
    form = f"array:{len(lengths)}:{_dtype(m, array)}"
    # A view of a constant is one too, so that writing to it is noticed.
    origins = sorted({(kind.is_constant, kind.owner or "") for kind in array.type})
    made = m.create(form, header, site=(m.site, origins[0]))
    kinds = frozenset(m.kind(form, (m.site, origin)) for origin in origins)
    for is_constant, owner in origins:
        kind = m.kind(form, (m.site, (is_constant, owner)))
        kind.is_constant, kind.owner = is_constant, owner or None
        kind.facts = next(iter(made.type)).facts
    return Value(made.word, kinds)


@primitive
def offsets(m: Memory, shape: Value, *strides: Value) -> Value:
    """Walk arrays of one shape together, and yield the offset in each."""
    lengths, steps = list(parts(m, shape)), [list(parts(m, each)) for each in strides]
    while len(lengths) > 1 and all(_rows_adjoin(lengths, step) for step in steps):
        lengths[-2:] = [constant(lengths[-2].constant * lengths[-1].constant)]
        for step in steps:
            del step[-2]

    def walk(body: Callable[[Value], None], axis: int, starts: list[str]) -> None:
        if axis == len(lengths):
            return body(apart(m, [Value(start, INT) for start in starts]))

        def inside(index: str) -> None:
            moved = (m.let(f"mul nsw i64 {index}, {m.whole(step[axis])}") for step in steps)
            pairs = zip(starts, moved, strict=True)
            walk(body, axis + 1, [m.let(f"add nsw i64 {a}, {b}") for a, b in pairs])

        m.repeat(m.whole(lengths[axis]), inside)

    return constant(Stream(lambda body: walk(body, 0, ["0"] * len(steps))))


def _rows_adjoin(lengths: Sequence[Value], strides: Sequence[Value]) -> bool:
    """Whether one loop can walk the last two axes. A longer loop makes more of SIMD."""
    are_known = all(number.is_constant for number in [*lengths[-2:], *strides[-2:]])
    return are_known and strides[-2].constant == strides[-1].constant * lengths[-1].constant


@primitive
def offset_of(m: Memory, indices: Value, strides: Value) -> Value:
    total = "0"
    for index, stride in zip(parts(m, indices), parts(m, strides), strict=False):
        step = m.let(f"mul nsw i64 {m.whole(index)}, {m.whole(stride)}")
        total = m.let(f"add nsw i64 {total}, {step}")
    return Value(total, INT)


@primitive
def element(m: Memory, array: Value, offset: Value, as_dtype: Value | None = None) -> Value:
    """Read an element, or the number of another type that begins there."""
    array = m.runtime(array)
    pointer = m.offset(m.data(array), m.whole(offset), _element(_dtype(m, array)))
    dtype = np.dtype(as_dtype.constant) if as_dtype else _dtype(m, array)
    word = m.load(pointer, "number", name := _element(dtype))
    if dtype.kind == "f":
        return m.boxed(m.let(f"fpext float {word} to double") if name == "float" else word)
    if name != "i64":
        word = m.let(f"{'sext' if dtype.kind == 'i' else 'zext'} {name} {word} to i64")
    elif dtype.kind == "u":
        m.require(m.compare("sge", word, 0))
    return Value(word, BOOL if dtype.kind == "b" else INT)


@primitive
def put(
    m: Memory, array: Value, offset: Value, given: Value, as_dtype: Value | None = None
) -> None:
    """Write an element of a writable array. A number that it cannot hold is cut short."""
    pointer = m.offset(m.data(array), m.whole(offset), _element(_dtype(m, array)))
    dtype = np.dtype(as_dtype.constant) if as_dtype else _dtype(m, array)
    name = _element(dtype)
    if dtype.kind == "f":
        word = m.real(given)
        word = m.let(f"fptrunc double {word} to float") if name == "float" else word
    else:
        word = m.whole(given) if name == "i64" else m.let(f"trunc i64 {m.whole(given)} to {name}")
    m.store(word, pointer, "number", name)


@primitive
def fingerprint(m: Memory, cells: Value, size: Value) -> Value:
    """Hash a contiguous int8 array, eight cells at a time."""
    width, total, data = min(8, size.constant), "0", m.data(cells)
    for at in [*range(0, size.constant - width, width), size.constant - width]:
        word = m.load(m.offset(data, at, "i8"), "number", f"i{8 * width}")
        word = word if width == 8 else m.let(f"zext i{8 * width} {word} to i64")
        total = m.let(
            f"add i64 {total}, {m.let(f'mul i64 {word}, {2654435761 * (2 * at + 1) ** 2}')}"
        )
    return Value(total, INT)
