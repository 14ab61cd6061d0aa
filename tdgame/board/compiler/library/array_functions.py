"""The NumPy functions and array methods that board games use."""

import math
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tdgame.board.compiler.array_primitives import (
    dtype_of,
    new_array,
    offset_of,
    put,
    shape_of,
    strides_of,
    view,
)
from tdgame.board.compiler.hashing import Known
from tdgame.board.compiler.primitives import counting, fail, form, mapped

from .arrays import (
    as_array,
    combined,
    common_dtype,
    dtype_for,
    elements,
    elementwise,
    fill,
    from_items,
    nested_shape,
    reshape,
    size_of,
    to_array,
)
from .registry import getter, method, replaces

_FLAT = "this compiles only for a flat array. Loop over the rows"


@replaces(np.full)
def full(shape: Known, value: Any, dtype: Any = None) -> Any:
    sizes = (shape,) if form(shape) == "int" else shape
    made = new_array(sizes, dtype_for(value) if dtype is None else dtype)
    fill(made, value)
    return made


@replaces(np.zeros, np.empty)
def zeros(shape: Any, dtype: Any = float) -> Any:
    return full(shape, 0, dtype)


@replaces(np.ones)
def ones(shape: Any, dtype: Any = float) -> Any:
    return full(shape, 1, dtype)


@replaces(np.full_like)
def full_like(array: Any, value: Any, dtype: Any = None) -> Any:
    return full(nested_shape(array), value, dtype_for(array) if dtype is None else dtype)


@replaces(np.zeros_like, np.empty_like)
def zeros_like(array: Any, dtype: Any = None) -> Any:
    return full_like(array, 0, dtype)


@replaces(np.arange)
def arange(*ends: Any, dtype: Any = int) -> Any:
    return from_items(range(*ends), dtype)


@getter
@replaces(np.shape)
@method("array", "shape")
def shape(array: Any) -> Any:
    return nested_shape(array)


@getter
@method("array", "ndim")
def dimensions(array: Any) -> Any:
    return len(shape_of(array))


@getter
@method("array", "dtype")
def element_type(array: Any) -> Any:
    return dtype_of(array)


@getter
@method("array", "flat")
@replaces(np.ravel)
def flat(array: Any) -> Any:
    return reshape(array, -1)


@method("array", "ravel")
def ravel(array: Any) -> Any:
    return reshape(array, -1)


@method("array", "flatten")
def flatten(array: Any) -> Any:
    return reshape(to_array(array), -1)


@method("array", "tolist")
def to_list(array: Any) -> Any:
    return [to_list(row) for row in array] if dimensions(array) > 1 else list(array)


@replaces(np.transpose)
@method("array", "transpose")
def transpose(array: Any) -> Any:
    whole = as_array(array)
    return view(whole, 0, shape_of(whole)[::-1], strides_of(whole)[::-1])


@getter
@method("array", "T")
def transposed(array: Any) -> Any:
    return transpose(array)


@replaces(np.flipud)
def flip_rows(array: Any) -> Any:
    return as_array(array)[::-1]


@replaces(np.fliplr)
def flip_columns(array: Any) -> Any:
    return as_array(array)[:, ::-1]


@replaces(np.flip)
def flip(array: Any, axis: Any = None) -> Any:
    whole = as_array(array)
    if dimensions(whole) == 1 or axis == 0:
        return whole[::-1]
    if dimensions(whole) > 2:
        fail("np.flip compiles for two dimensions. Use a slice with a step of -1")
    return whole[::-1, ::-1] if axis is None else whole[::-1] if axis == -2 else whole[:, ::-1]


@replaces(np.rot90)
def rotate(array: Any, k: Any = 1) -> Any:
    whole = as_array(array) if len(nested_shape(array)) == 2 else fail()
    if k % 2:
        return whole.T[::-1] if k % 4 == 1 else whole[::-1].T
    return whole[::-1, ::-1] if k % 4 else whole


@replaces(np.diagonal, np.diag)
@method("array", "diagonal")
def diagonal(array: Any, offset: Any = 0, k: Any = 0) -> Any:
    whole = as_array(array)
    (rows, columns), (down, across) = shape_of(whole), strides_of(whole)
    row, column = max(0, -offset - k), max(0, offset + k)
    count = max(0, min(rows - row, columns - column))
    return view(whole, offset_of((row, column), (down, across)), (count,), (down + across,))


@replaces(np.trace)
@method("array", "trace")
def trace(array: Any, offset: Any = 0) -> Any:
    return sum(diagonal(array, offset))


@replaces(np.roll)
def roll(array: Any, shift: Any, axis: Any = None) -> Any:
    whole = as_array(array)
    made = to_array(whole)
    if axis is None:
        _roll_rows(flat(made), flat(whole), shift)
    elif axis == 0:
        _roll_rows(made, whole, shift)
    elif axis == -1 or axis == dimensions(whole) - 1:
        _roll_rows(made.T, whole.T, shift)
    else:
        fail()
    return made


def _roll_rows(target: Any, source: Any, shift: Any) -> None:
    for at in counting(len(source)):
        target[(at + shift) % len(source)] = source[at]


def _reduced(function: Any, array: Any, axis: Any) -> Any:
    whole = as_array(array)
    if axis is None or dimensions(whole) == 1:
        return function(elements(whole))
    if form(axis) != "int":
        fail("axis= compiles with one number. Reduce one axis after the other")
    if dimensions(whole) > 2:
        if axis != -1 and axis != dimensions(whole) - 1:
            fail("axis= compiles only for the last of three dimensions. Loop over the first")
        return to_array([_reduced(function, plane, -1) for plane in whole])
    return to_array([function(elements(row)) for row in (whole if axis % 2 else whole.T)])


def _count(values: Any) -> Any:
    """Without a test for overflow or an early exit, the loop can use SIMD."""
    count = 0
    for value in values:
        count = offset_of((count, value != 0), (1, 1))
    return count


def _has_true(values: Any) -> Any:
    found = False
    for value in values:
        found |= value != 0
    return found


@replaces(np.sum)
@method("array", "sum")
def total(array: Any, axis: Any = None) -> Any:
    whole = as_array(array)
    return (
        _reduced(_count, whole, axis) if dtype_of(whole).kind == "b" else _reduced(sum, whole, axis)
    )


@replaces(np.any)
@method("array", "any")
def has_any(array: Any, axis: Any = None) -> Any:
    return _reduced(_has_true, array, axis)


@replaces(np.all)
@method("array", "all")
def has_all(array: Any, axis: Any = None) -> Any:
    return _reduced(lambda values: not _has_true(not value for value in values), array, axis)


@replaces(np.max, np.amax)
@method("array", "max")
def largest(array: Any, axis: Any = None) -> Any:
    return _reduced(max, array, axis)


@replaces(np.min, np.amin)
@method("array", "min")
def smallest(array: Any, axis: Any = None) -> Any:
    return _reduced(min, array, axis)


@replaces(np.count_nonzero)
def count_nonzero(array: Any, axis: Any = None) -> Any:
    return _reduced(_count, array, axis)


@replaces(np.argmax)
@method("array", "argmax")
def place_of_largest(array: Any, axis: Any = None) -> Any:
    return _reduced(lambda values: max(enumerate(values), key=lambda p: p[1])[0], array, axis)


@replaces(np.argmin)
@method("array", "argmin")
def place_of_smallest(array: Any, axis: Any = None) -> Any:
    return _reduced(lambda values: min(enumerate(values), key=lambda p: p[1])[0], array, axis)


@replaces(np.cumsum)
@method("array", "cumsum")
def running_sums(array: Any) -> Any:
    made = flat(as_array(array) * 1).astype(float if dtype_of(as_array(array)).kind == "f" else int)
    for at in range(1, len(made)):
        made[at] += made[at - 1]
    return made


@replaces(np.sort)
def to_sorted(array: Any) -> Any:
    return (
        from_items(sorted(array), dtype_for(array))
        if len(nested_shape(array)) == 1
        else fail(_FLAT)
    )


@replaces(np.array_equal)
def are_equal(left: Any, right: Any) -> Any:
    return nested_shape(left) == nested_shape(right) and has_all(as_array(left) == right)


@replaces(np.flatnonzero)
def flat_nonzero(array: Any) -> Any:
    whole, count = as_array(array), 0
    places = new_array((size_of(whole),), int)
    for at, value in enumerate(elements(whole)):  # with no branch, which would be mispredicted
        put(places, count, at)
        count += value != 0
    return places[:count]


@replaces(np.nonzero)
@method("array", "nonzero")
def nonzero(array: Any) -> Any:
    places = where_nonzero(array)
    return mapped(lambda axis: places[:, axis], tuple(range(len(nested_shape(array)))))


@replaces(np.argwhere)
def where_nonzero(array: Any) -> Any:
    places, sizes = flat_nonzero(array), nested_shape(array)
    made = new_array((len(places), len(sizes)), int)
    for row, place in enumerate(places):
        for axis, index in enumerate(_unravelled(place, sizes)):
            made[row, axis] = index
    return made


@replaces(np.unravel_index)
def _unravelled(place: Any, sizes: Any) -> Any:
    if len(sizes) == 1:
        return (place,)
    return (*_unravelled(place // sizes[-1], sizes[:-1]), place % sizes[-1])


@replaces(np.ndindex)
def all_places(*given: Any) -> Any:
    sizes = mapped(int, given[0] if form(given[0]) == "tuple" else given)
    for place in counting(size_of(new_array(sizes, bool))):
        yield _unravelled(place, sizes)


@replaces(np.ndenumerate)
def places_and_elements(array: Any) -> Any:
    for place, value in enumerate(elements(as_array(array))):
        yield _unravelled(place, nested_shape(array)), value


@replaces(np.where)
def where(condition: Any, yes: Any = None, no: Any = None) -> Any:
    if yes is None:
        return nonzero(condition)
    dtype = common_dtype("mul", as_array([yes]) if form(yes) != "array" else yes, no)
    return combined(lambda test, a, b: a if test else b, dtype, condition, yes, no)


def _is_scalar(value: Known) -> Any:
    return form(value) in ("int", "float")


@replaces(np.maximum)
def maximum(left: Any, right: Any) -> Any:
    if _is_scalar(left) and _is_scalar(right):
        return max(left, right)
    return combined(lambda a, b, _: max(a, b), common_dtype("mul", left, right), left, right)


@replaces(np.minimum)
def minimum(left: Any, right: Any) -> Any:
    if _is_scalar(left) and _is_scalar(right):
        return min(left, right)
    return combined(lambda a, b, _: min(a, b), common_dtype("mul", left, right), left, right)


@replaces(np.clip)
@method("array", "clip")
def clip(array: Any, low: Any, high: Any) -> Any:
    return minimum(maximum(array, low), high)


@replaces(np.abs)
def absolute(array: Any) -> Any:
    return combined(lambda a, _, __: -a if a < 0 else a, dtype_for(array), array, 0)


@replaces(np.sign)
def sign(array: Any) -> Any:
    return combined(lambda a, _, __: (a > 0) - (a < 0), dtype_for(array), array, 0)


@replaces(np.logical_and)
def both(left: Any, right: Any) -> Any:
    return combined(lambda a, b, _: bool(a and b), bool, left, right)


@replaces(np.logical_or)
def either(left: Any, right: Any) -> Any:
    return combined(lambda a, b, _: bool(a or b), bool, left, right)


@replaces(np.logical_not)
def neither(array: Any) -> Any:
    return combined(lambda a, _, __: not a, bool, array, 0)


@replaces(np.isin)
def are_in(array: Any, values: Any) -> Any:
    return combined(lambda a, _, __: a in values, bool, array, 0)


@replaces(np.dot)
@method("array", "dot")
def dot(left: Any, right: Any) -> Any:
    if len(nested_shape(right)) != 1 or nested_shape(left)[-1] != len(right):
        fail("this product does not compile. Multiply, and then sum")
    return total(elementwise("mul", as_array(left), right), -1)


@replaces(np.prod)
@method("array", "prod")
def product(array: Any, axis: Any = None) -> Any:
    return _reduced(math.prod, array, axis)


@replaces(np.eye, np.identity)
def identity(size: Any, dtype: Any = float) -> Any:
    made = zeros((size, size), dtype)
    fill(diagonal(made), 1)
    return made


@replaces(np.unique)
def distinct(array: Any) -> Any:
    return from_items(sorted(set(elements(as_array(array)))), dtype_for(array))


@replaces(np.bincount)
def occurrences(array: Any, minlength: Any = 0) -> Any:
    made = zeros(max(minlength, max(array, default=-1) + 1), int)
    for value in array:
        made[value if value >= 0 else fail()] += 1
    return made


@replaces(np.diff)
def differences(array: Any) -> Any:
    whole = as_array(array) if dimensions(as_array(array)) == 1 else fail(_FLAT)
    return whole[1:] != whole[:-1] if dtype_of(whole).kind == "b" else whole[1:] - whole[:-1]


@replaces(sliding_window_view)
def windows(array: Any, window_shape: Known) -> Any:
    whole = as_array(array)
    sizes = (window_shape,) if form(window_shape) == "int" else window_shape
    counts = mapped(lambda n, size: n - size + 1 if 0 < size <= n else fail(), shape(whole), sizes)
    return view(whole, 0, (*counts, *sizes), (*strides_of(whole), *strides_of(whole)))
