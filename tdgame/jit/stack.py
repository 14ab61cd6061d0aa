"""Matrices of several shapes in one array. Numba would compile anew for each length of a tuple.

The array begins with int32s: the number of matrices, then each one's start, rows and columns.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types

from tdgame.jit.vector import LANES, aligned, intrinsic

if TYPE_CHECKING:
    from tdgame.core.arrays import Floats

_WORD = ir.IntType(64)


def make_stack(shapes: Iterable[tuple[int, ...]]) -> tuple[Floats, tuple[Floats, ...]]:
    """Return a stack of zeros, and its matrices. Each starts on a cache line."""
    listed = list(shapes)
    header, end = [len(listed)], 1 + 3 * len(listed)
    for rows, columns in listed:
        header += [end + -end % LANES, rows, columns]
        end = header[-3] + rows * columns
    stack = aligned(end)
    stack.view(np.int32)[: len(header)] = header
    places = zip(header[1::3], listed, strict=True)
    return stack, tuple(stack[at : at + n * m].reshape(n, m) for at, (n, m) in places)


@intrinsic
def count_matrices(_: Any, stack: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _read(builder, context.make_array(stack)(context, builder, args[0]).data, _WORD(0))

    return types.intp(stack), build


@intrinsic
def matrix_at(_: Any, stack: Any, index: Any) -> Any:
    """Return one of the matrices. A negative index counts from the end."""
    kind = stack.copy(ndim=2)

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        data = context.make_array(stack)(context, builder, args[0]).data
        from_end = builder.add(args[1], _read(builder, data, _WORD(0)))
        number = builder.select(cgutils.is_neg_int(builder, args[1]), from_end, args[1])
        at = builder.mul(number, _WORD(3))
        start, *shape = (_read(builder, data, builder.add(at, _WORD(k))) for k in (1, 2, 3))
        view, size = context.make_array(kind)(context, builder), _WORD(4)
        data, strides = builder.gep(data, [start]), [builder.mul(shape[1], size), size]
        context.populate_array(
            view, data=data, shape=shape, strides=strides, itemsize=size, meminfo=None
        )
        return view._getvalue()

    return kind(stack, types.intp), build


def _read(builder: Any, data: Any, at: Any) -> Any:
    number = builder.bitcast(builder.load(builder.gep(data, [at])), ir.IntType(32))
    return builder.zext(number, _WORD)
