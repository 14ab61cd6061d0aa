"""The few machine-level operations that kernels need, written in portable LLVM."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from llvmlite import binding, ir
from numba import extending
from numba.core import cgutils, types

from tdgame.jit.compiler import kernel

if TYPE_CHECKING:
    from tdgame.core.arrays import Floats, Ints

# An intrinsic is called with other arguments than it is defined with.
intrinsic: Callable[[Callable[..., Any]], Callable[..., Any]] = extending.intrinsic

LANES = 16  # floats in a cache line; the rows that `add_rows` sums are a multiple of this wide
_I32, _I64 = ir.IntType(32), ir.IntType(64)
_HAS_AVX_512 = bool(binding.get_host_cpu_features().get("avx512f"))


def aligned(*shape: int) -> Floats:
    """Return float32 zeros that start on a cache line."""
    size = int(np.prod(shape))
    padded = np.zeros(size + LANES, np.float32)
    skip = -padded.ctypes.data % (4 * LANES) // 4
    return padded[skip : skip + size].reshape(shape)


@intrinsic
def lowest_bit(_: Any, mask: Any) -> Any:
    """Return the index of the lowest set bit, or 64 if there is none."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], cgutils.false_bit)

    return types.int64(types.int64), build


@intrinsic
def highest_bit(_: Any, mask: Any) -> Any:
    """Return the index of the highest set bit, or −1 if there is none."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.sub(_I64(63), builder.ctlz(args[0], cgutils.false_bit))

    return types.int64(types.int64), build


@intrinsic
def count_bits(_: Any, mask: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.ctpop(args[0])

    return types.int64(types.int64), build


@intrinsic
def reverse_bits(_: Any, mask: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.bitreverse(args[0])

    return types.int64(types.int64), build


def _vector_at(context: Any, builder: Any, kind: Any, array: Any, at: Any, lanes: int) -> Any:
    """Point to `lanes` elements of a contiguous array, from its flat index `at`."""
    data = context.make_array(kind)(context, builder, array).data
    vector = ir.VectorType(context.get_data_type(kind.dtype), lanes)
    return builder.bitcast(builder.gep(data, [at]), vector.as_pointer())


def _splat(builder: Any, value: Any, lanes: int) -> Any:
    first = builder.insert_element(ir.VectorType(value.type, lanes)(None), value, _I32(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_I32, lanes)(None))


def _as_mask(builder: Any, flags: Any) -> Any:
    return builder.zext(builder.bitcast(flags, ir.IntType(LANES)), _I64)


@intrinsic
def cells_above(_: Any, cells: Any, at: Any, level: Any) -> Any:
    """Return a mask whose bit i says cells[at + i] > level, for 16 cells."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        values = builder.load(_vector_at(context, builder, cells, args[0], args[1], LANES), align=1)
        bound = _splat(builder, args[2], LANES)
        real = isinstance(cells.dtype, types.Float)
        above = (builder.fcmp_ordered if real else builder.icmp_signed)(">", values, bound)
        return _as_mask(builder, above)

    return types.int64(cells, types.int64, cells.dtype), build


@intrinsic
def _differing_16(_: Any, a: Any, b: Any, at: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        left, right = (
            builder.load(_vector_at(context, builder, a, array, args[2], LANES), align=1)
            for array in args[:2]
        )
        return _as_mask(builder, builder.icmp_signed("!=", left, right))

    return types.int64(a, b, types.int64), build


@kernel
def differing_cells(a: Ints, b: Ints) -> int:
    """Return a mask whose bit i says a[i] != b[i], for 16 to 64 cells."""
    last = len(a) - LANES
    mask: int = _differing_16(a, b, last) << last
    for at in range(0, last, LANES):
        mask |= _differing_16(a, b, at) << at
    return mask


@intrinsic
def copy_cells(_: Any, source: Any, target: Any, count: Any) -> Any:
    """target[:count] = source[:count] for int8 arrays: one move, if `count` is a constant."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        origin, goal = (_vector_at(context, builder, source, a, _I64(0), 1) for a in args[:2])
        cgutils.raw_memmove(builder, goal, origin, args[2], 1)

    return types.void(source, target, types.int64), build


@intrinsic
def prefetch(_: Any, array: Any, at: Any) -> Any:
    """Start to bring array[at] into the cache, and do not wait for it."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        element = _vector_at(context, builder, array, args[0], args[1], 1)
        place = builder.bitcast(element, cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _I32, _I32, _I32])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [place, _I32(0), _I32(3), _I32(1)])  # to read, to keep, as data

    return types.void(array, types.int64), build


@intrinsic
def positive_dot(_: Any, units: Any, weights: Any) -> Any:
    """Return maximum(units, 0) @ weights, for a length that is a multiple of 16."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        zeros = ir.VectorType(ir.FloatType(), LANES)(None)
        total = cgutils.alloca_once_value(builder, zeros)
        length = context.make_array(units)(context, builder, args[0]).nitems
        with cgutils.for_range_slice(builder, _I64(0), length, _I64(LANES)) as (at, _):
            unit, weight = (
                builder.load(_vector_at(context, builder, kind, array, at, LANES), align=4)
                for kind, array in zip(signature.args, args, strict=True)
            )
            on = builder.select(builder.fcmp_ordered(">", unit, zeros), unit, zeros)
            builder.store(builder.fadd(builder.load(total), builder.fmul(on, weight)), total)
        kind = ir.FunctionType(ir.FloatType(), [ir.FloatType(), zeros.type])
        add_up = cgutils.get_or_insert_function(
            builder.module, kind, "llvm.vector.reduce.fadd.v16f32"
        )
        return builder.call(add_up, [ir.FloatType()(0), builder.load(total)], fastmath=["reassoc"])

    return types.float32(units, weights), build


def _row_adder(lanes: int) -> Any:
    """Make `add_rows` for `lanes` columns, a number small enough to sum in registers."""

    @intrinsic
    def add(_: Any, out: Any, start: Any, matrix: Any, rows: Any, scales: Any, at: Any) -> Any:
        def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            def pointer(index: int, offset: Any, count: int = lanes) -> Any:
                kind = signature.args[index]
                return _vector_at(context, builder, kind, args[index], offset, count)

            def extent(index: int) -> Any:
                return context.make_array(signature.args[index])(context, builder, args[index])

            def element(index: int, k: Any) -> Any:
                return builder.load(builder.gep(extent(index).data, [k]))

            column, width = args[5], builder.extract_value(extent(2).shape, 1)
            total = cgutils.alloca_once_value(builder, builder.load(pointer(1, column), align=4))
            with cgutils.for_range(builder, extent(3).nitems) as loop:
                row = builder.mul(builder.zext(element(3, loop.index), _I64), width)
                values = builder.load(pointer(2, builder.add(row, column)), align=4)
                scale = _splat(builder, element(4, loop.index), lanes)
                term = builder.fmul(values, scale, flags=["contract"])
                builder.store(builder.fadd(builder.load(total), term, flags=["contract"]), total)
            builder.store(builder.load(total), pointer(0, column), align=4)

        return types.void(out, start, matrix, rows, scales, types.int64), build

    return add


# Without AVX-512, the sums of 128 columns would overflow the registers.
_WIDEST = 128 if _HAS_AVX_512 else 64
_add_widest, _add_64, _add_32, _add_16 = (_row_adder(lanes) for lanes in (_WIDEST, 64, 32, 16))


@kernel
def add_rows(out: Floats, start: Floats, matrix: Floats, rows: Ints, scales: Floats) -> None:
    """out = start + scales @ matrix[rows], for contiguous arrays and int32 rows."""
    column, width = 0, matrix.shape[1]
    while width - column >= _WIDEST:
        _add_widest(out, start, matrix, rows, scales, column)
        column += _WIDEST
    if width - column >= 64:
        _add_64(out, start, matrix, rows, scales, column)
        column += 64
    if width & 32:
        _add_32(out, start, matrix, rows, scales, column)
        column += 32
    if width & 16:
        _add_16(out, start, matrix, rows, scales, column)


@intrinsic
def _list_16_positives(_: Any, values: Any, rows: Any, scales: Any, at: Any, count: Any) -> Any:
    """Append the positives among 16 values from `at`, and anything after them. Count them."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        given = builder.load(_vector_at(context, builder, values, args[0], args[3], LANES), align=4)
        is_positive = builder.fcmp_ordered(">", given, given.type(None))
        offset = _splat(builder, builder.trunc(args[3], _I32), LANES)
        indices = builder.add(offset, offset.type(list(range(LANES))))
        for vector, suffix, place in (indices, "i32", 1), (given, "f32", 2):
            kind = ir.FunctionType(vector.type, [vector.type, is_positive.type, vector.type])
            name = f"llvm.experimental.vector.compress.v{LANES}{suffix}"
            compress = cgutils.get_or_insert_function(builder.module, kind, name)
            end = _vector_at(context, builder, signature.args[place], args[place], args[4], LANES)
            builder.store(builder.call(compress, [vector, is_positive, vector]), end, align=4)
        return builder.ctpop(_as_mask(builder, is_positive))

    return types.int64(values, rows, scales, types.int64, types.int64), build


@kernel
def list_positives(values: Floats, rows: Ints, scales: Floats) -> int:
    """Write the index and the value of each positive entry, and return how many there are.

    `rows` is int32, and both lists are as long as `values`.
    """
    count = 0
    if _HAS_AVX_512:  # which lists them in one instruction
        for at in range(0, len(values), LANES):
            count += _list_16_positives(values, rows, scales, at, count)
        return count
    for block in range(0, len(values), 64):
        mask = 0
        for at in range(0, min(64, len(values) - block), LANES):
            mask |= cells_above(values, block + at, 0) << at
        while mask:
            row = np.uint64(block + lowest_bit(mask))
            rows[np.uint64(count)], scales[np.uint64(count)] = row, values[row]
            count += 1
            mask &= mask - 1
    return count


@intrinsic
def add_scaled(_: Any, out: Any, values: Any, scale: Any) -> Any:
    """out += scale * values[: len(out)], for a length that is a multiple of 16."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        length = context.make_array(out)(context, builder, args[0]).nitems
        with cgutils.for_range_slice(builder, _I64(0), length, _I64(LANES)) as (at, _):
            goal = _vector_at(context, builder, out, args[0], at, LANES)
            term = builder.load(_vector_at(context, builder, values, args[1], at, LANES), align=4)
            term = builder.fmul(term, _splat(builder, args[2], LANES))
            builder.store(builder.fadd(builder.load(goal, align=4), term), goal, align=4)

    return types.void(out, values, types.float32), build
