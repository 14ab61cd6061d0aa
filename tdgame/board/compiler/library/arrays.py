"""NumPy arrays: making them, indexing them, and operators on their elements."""

import operator
from typing import Any

import numpy as np

from tdgame.board.compiler.array_primitives import (
    dtype_of,
    element,
    new_array,
    offset_of,
    offsets,
    put,
    shape_of,
    strides_of,
    view,
)
from tdgame.board.compiler.hashing import Known
from tdgame.board.compiler.primitives import (
    apply,
    checked_index,
    counting,
    evaluated,
    fail,
    form,
    is_apart,
    is_flag,
    is_slice,
    length,
    mapped,
    number_type,
    stored,
    unrolled,
    writable,
)

from .registry import getter, method, replaces
from .sequences import span

_INDEX = "this index does not compile. Use numbers and slices, or one array"


def _limits(dtype: Any) -> tuple[int, int] | None:
    return None if dtype == np.int64 else (np.iinfo(dtype).min, min(np.iinfo(dtype).max, 2**63 - 1))


def _result_dtype(name: str, *dtypes: Any) -> Any:
    """A Python number, given as its class, takes the array's type where it can."""
    samples = (kind(1) if isinstance(kind, type) else np.ones(1, kind) for kind in dtypes)
    return getattr(operator, name)(*samples).dtype


def write(array: Any, offset: Any, value: Any) -> None:
    if _overflows(array, offset, value):
        fail()


def _overflows(array: Any, offset: Any, value: Known) -> Any:
    """Write an element, and say if it was cut short. A loop that tests that later can use SIMD."""
    if dtype_of(array).kind in "bf":
        put(array, offset, value != 0 if dtype_of(array).kind == "b" else value)
        return False
    whole, limits = int(value), evaluated(_limits, dtype_of(array))
    put(array, offset, whole)
    return limits is not None and (whole < limits[0]) | (whole > limits[1])


def _write_all(array: Any, pairs: Any) -> None:
    misfits = False
    for offset, value in pairs:
        misfits |= _overflows(array, offset, value)
    if misfits:
        fail()


def dtype_for(value: Known) -> Any:
    if form(value) == "array":
        return dtype_of(value)
    if form(value) in ("list", "tuple"):
        return number_type(value) or dtype_for(value[0])
    return bool if is_flag(value) else float if form(value) == "float" else int


def nested_shape(value: Known) -> Any:
    if form(value) == "array":
        return shape_of(value)
    if form(value) not in ("list", "tuple"):
        return ()
    return (length(value),) if number_type(value) else (length(value), *nested_shape(value[0]))


@replaces(np.array, np.copy, np.ascontiguousarray, np.fromiter)
@method("array", "copy astype")
def to_array(values: Known, dtype: Any = None) -> Any:
    whole = stored(values)
    made = new_array(nested_shape(whole), dtype_for(whole) if dtype is None else dtype)
    _copy_nested(made, whole)
    return made


def _copy_nested(target: Any, values: Known) -> Any:
    if form(values) == "array":
        return fill(target, values) if shape_of(values) == shape_of(target) else fail()
    if length(values) != length(target):
        fail()
    for at in counting(length(target)):
        if len(shape_of(target)) == 1:
            write(target, at, values[at])
        else:
            _copy_nested(target[at], values[at])
    return None


@replaces(np.asarray)
def as_array(values: Known, dtype: Any = None) -> Any:
    if form(values) == "array" and (dtype is None or dtype_of(values) == dtype):
        return stored(values)
    return to_array(values, dtype)


def _operand(value: Known) -> Any:
    return value if form(value) in ("int", "float") else as_array(value)


def _stretched(value: Any, shape: Any) -> Any:
    """Return the strides that broadcast a value to a shape."""
    if form(value) != "array":
        return (0,) * len(shape)
    extra = len(shape) - len(shape_of(value))
    if extra < 0:
        fail()
    return (0,) * extra + mapped(_stride, shape_of(value), strides_of(value), shape[extra:])


def _stride(size: Any, stride: Any, wanted: Any) -> Any:
    return stride if size == wanted else 0 if size == 1 else fail()


def _get(value: Any, offset: Any) -> Any:
    return element(value, offset) if form(value) == "array" else value


def _common(left: Any, right: Any) -> Any:
    if len(left) < len(right):
        return _common(right, left)
    extra = len(left) - len(right)
    return left[:extra] + mapped(lambda a, b: b if a == 1 else a, left[extra:], right)


def combined(function: Any, dtype: Any, left: Known, right: Known, third: Known = 0) -> Any:
    a, b, c = _operand(left), _operand(right), _operand(third)
    shape = _common(_common(nested_shape(a), nested_shape(b)), nested_shape(c))
    if len(shape) == 0:
        return function(a, b, c)
    made = new_array(shape, dtype)
    steps = _stretched(a, shape), _stretched(b, shape), _stretched(c, shape)
    places = offsets(shape, strides_of(made), *steps)
    _write_all(made, ((at, function(_get(a, i), _get(b, j), _get(c, k))) for at, i, j, k in places))
    return made


def common_dtype(name: Any, left: Any, right: Any) -> Any:
    return evaluated(_result_dtype, name, dtype_for(left), dtype_for(right))


def elementwise(name: Any, left: Any, right: Any) -> Any:
    a, b = _operand(left), _operand(right)
    return combined(lambda x, y, _: apply(name, x, y), common_dtype(name, a, b), a, b)


@method("array", "fill")
def fill(array: Any, given: Known) -> None:
    target, source, shape = writable(array), _operand(given), shape_of(array)
    places = offsets(shape, strides_of(target), _stretched(source, shape))
    _write_all(target, ((at, _get(source, other)) for at, other in places))


def elements(array: Any) -> Any:
    whole = stored(array)
    for (at,) in offsets(shape_of(whole), strides_of(whole)):
        yield element(whole, at)


def _selected(indices: Any, shape: Any, strides: Any) -> Any:
    """Return the offset, shape and strides that numbers and slices pick."""
    if len(indices) == 0:
        return 0, shape, strides
    if indices[0] is Ellipsis:
        fail(_INDEX)
    if not is_slice(indices[0]) and indices[0] is None:
        below = _selected(indices[1:], shape, strides)
        return below[0], (1, *below[1]), (0, *below[2])
    offset, sizes, steps = _selected(indices[1:], shape[1:], strides[1:])
    if is_slice(indices[0]):
        first, count, step = span(indices[0], shape[0])
        return offset + first * strides[0], (count, *sizes), (step * strides[0], *steps)
    return offset_of((checked_index(indices[0], shape[0]), offset), (strides[0], 1)), sizes, steps


def _indices(array: Any, index: Any) -> Any:
    if form(index) != "tuple":
        return (index,)
    if is_apart(index):
        return index
    dimensions = len(shape_of(array))
    if length(index) != dimensions:
        fail(_INDEX)
    return mapped(lambda axis: index[axis], tuple(range(dimensions)))


def _is_array(value: Known) -> Any:
    return form(value) in ("array", "list")


def _chosen(array: Any, indices: Any) -> Any:
    """Yield the offsets that a mask picks, or an array of indices for each axis."""
    first, shape, strides = as_array(indices[0]), shape_of(array), strides_of(array)
    if dtype_of(first).kind == "b":
        if len(indices) > 1 or shape_of(first) != shape:
            fail(_INDEX)
        for at, other in offsets(shape, strides, strides_of(first)):
            if element(first, other):
                yield at
    else:
        if len(indices) != len(shape) or len(shape_of(first)) > 1:
            fail(_INDEX)
        for n in counting(length(first)):
            places = mapped(lambda axis: axis[n] if _is_array(axis) else axis, indices)  # noqa: B023
            yield _selected(places, shape, strides)[0]


def _is_fancy(indices: Any) -> Any:
    return len(indices) > 0 and not is_slice(indices[0]) and _is_array(indices[0])


def get(array: Any, index: Any) -> Any:
    whole, indices = stored(array), _indices(array, index)
    if _is_fancy(indices):
        if len(shape_of(whole)) == 1 and len(nested_shape(indices[0])) == 2:
            return combined(lambda at, _, __: whole[at], dtype_of(whole), indices[0], 0)
        return from_items((element(whole, at) for at in _chosen(whole, indices)), dtype_of(whole))
    offset, shape, strides = _selected(indices, shape_of(whole), strides_of(whole))
    return view(whole, offset, shape, strides) if len(shape) else element(whole, offset)


def assign(array: Any, index: Any, value: Known) -> None:
    target, indices = writable(array), _indices(array, index)
    source = to_array(value) if form(value) == "array" else value  # they may overlap
    if _is_fancy(indices):
        places = list(_chosen(target, indices))
        if _is_array(source) and length(source) != len(places):
            fail()
        for n, at in enumerate(places):
            write(target, at, source[n] if _is_array(source) else source)
        return
    offset, shape, strides = _selected(indices, shape_of(target), strides_of(target))
    if len(shape):
        fill(view(target, offset, shape, strides), source)
    else:
        write(target, offset, source)


def from_items(items: Any, dtype: Any) -> Any:
    listed = list(items)
    made = new_array((len(listed),), dtype)
    for at, value in enumerate(listed):
        write(made, at, value)
    return made


@getter
@method("array", "size")
def size_of(array: Any) -> Any:
    return _product(shape_of(array))


def _product(sizes: Any) -> Any:
    return sizes[0] * _product(sizes[1:]) if len(sizes) else 1


def packed_strides(shape: Any) -> Any:
    return mapped(lambda axis: _product(shape[axis + 1 :]), tuple(range(len(shape))))


@replaces(np.reshape)
@method("array", "reshape")
def reshape(array: Any, *given: Any) -> Any:
    whole, sizes = as_array(array), given[0] if form(given[0]) == "tuple" else given
    shape = mapped(lambda size: size_of(whole) // -_product(sizes) if size < 0 else size, sizes)
    if _product(shape) != size_of(whole):
        fail()
    is_packed = True
    for stride, packed in unrolled(
        mapped(lambda a, b: (a, b), strides_of(whole), packed_strides(shape_of(whole)))
    ):
        is_packed = is_packed and stride == packed
    return view(whole if is_packed else to_array(whole), 0, shape, packed_strides(shape))
