"""The NumPy and SciPy functions that make a larger array: joining, padding and convolving."""

from typing import Any

import numpy as np

from tdgame.board.compiler.array_primitives import dtype_of, shape_of
from tdgame.board.compiler.hashing import Known
from tdgame.board.compiler.primitives import counting, fail, form, mapped

from .array_functions import flat, full, zeros
from .arrays import as_array, common_dtype, nested_shape, to_array
from .protocols import indexable
from .registry import replaces

_TWO = "this compiles for one or two dimensions. Fill a new array by slices"


@replaces(np.stack)
def stack(arrays: Any) -> Any:
    return to_array(arrays)


@replaces(np.concatenate)
def concatenate(arrays: Any, axis: Any = 0) -> Any:
    parts = indexable(arrays)
    if len(nested_shape(parts[0])) == 1 or axis == 0:
        return to_array([row for part in parts for row in part])
    if len(nested_shape(parts[0])) > 2:
        fail(_TWO)
    return to_array([column for part in parts for column in as_array(part).T]).T


@replaces(np.hstack)
def side_by_side(arrays: Any) -> Any:
    return concatenate(arrays, 1)


@replaces(np.vstack)
def one_below_another(arrays: Any) -> Any:
    return to_array([row for part in arrays for row in _rows(part)])


def _rows(array: Known) -> Any:
    return as_array(array)[None] if len(nested_shape(array)) == 1 else as_array(array)


@replaces(np.append)
def append(array: Any, more: Known) -> Any:
    added = [more] if form(more) in ("int", "float") else flat(more)
    return to_array([*flat(array), *added], common_dtype("mul", flat(array), as_array(added)))


@replaces(np.pad)
def pad(array: Any, pad_width: Known, mode: Any = "constant", constant_values: Any = 0) -> Any:
    before, after = (pad_width, pad_width) if form(pad_width) == "int" else pad_width
    if mode != "constant" or form(before) != "int":
        fail("np.pad compiles with one width, or one pair. Fill a new array by slices")
    if before < 0 or after < 0:
        fail()
    whole = as_array(array)
    sizes = shape_of(whole)
    made = full(mapped(lambda size: before + size + after, sizes), constant_values, dtype_of(whole))
    if len(sizes) == 1:
        made[before : before + sizes[0]] = whole
    else:
        made[before : before + sizes[0], before : before + sizes[1]] = whole
    return made if len(sizes) <= 2 else fail(_TWO)


@replaces("convolve2d")
def convolve_planes(in1: Any, in2: Any, mode: Any = "full") -> Any:
    plane, weights = as_array(in1), as_array(in2)
    (rows, columns), (height, width) = shape_of(plane), shape_of(weights)
    if height > rows or width > columns:
        fail("a convolution compiles when its second array is the smaller. Swap them")
    made = zeros((rows + height - 1, columns + width - 1), common_dtype("mul", plane, weights))
    for down in counting(height):
        for across in counting(width):
            if weights[down, across]:
                part = made[down : down + rows, across : across + columns]
                part += plane * weights[down : down + 1, across : across + 1]
    if mode == "valid":
        return made[height - 1 : rows, width - 1 : columns]
    top, left = (height - 1) // 2, (width - 1) // 2
    return made[top : top + rows, left : left + columns] if mode == "same" else made


@replaces(np.convolve)
def convolve(a: Any, v: Any, mode: Any = "full") -> Any:
    line, weights = as_array(a), as_array(v)
    if len(line) < len(weights):
        return convolve_planes(weights[None], line[None], mode)[0]
    return convolve_planes(line[None], weights[None], mode)[0]
