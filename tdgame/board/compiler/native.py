"""Makes a program into a Numba function, which turns to Python when the program gives up."""

from __future__ import annotations

import ctypes
import hashlib
import logging
from collections.abc import Callable, Sequence
from typing import Any

import llvmlite.binding as llvm
import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from tdgame.jit.compiler import compiled

from .flow import Reason
from .program import ENTRY, FALLBACK, GIVES_UP, Parameter, Program

BROKEN = -2  # what a function returns if Python raised an error too
_WORD, _LONG = ir.IntType(64), ctypes.c_int64
_fallbacks: dict[int, Callable[[Any, int], int]] = {}


def link(
    program: Program,
    parameters: Sequence[Parameter],
    identity: str,
    fallback: Callable[[Reason, list[Any]], int],
) -> Any:
    """`identity` tells apart programs of the same text whose fallbacks differ."""
    digest = hashlib.sha256((identity + program.text).encode()).hexdigest()
    key, name = int(digest[:15], 16), f"{ENTRY}_{digest[:24]}"
    _fallbacks[key] = lambda words, reason: fallback(
        program.reasons[reason], _arguments(words, parameters)
    )
    run = _intrinsic(program.text, name, key)

    def one(a: Any) -> Any:
        return run((a,))

    def two(a: Any, b: Any) -> Any:
        return run((a, b))

    def four(a: Any, b: Any, c: Any, d: Any) -> Any:
        return run((a, b, c, d))

    functions: dict[int, Callable[..., Any]] = {1: one, 2: two, 4: four}
    return compiled(functions[len(parameters)], _nrt=False)


def _intrinsic(text: str, name: str, key: int) -> Any:
    def typer(typing_context: Any, arguments: Any) -> Any:
        if any(getattr(kind, "layout", "C") != "C" for kind in arguments):
            return None

        def generate(context: Any, builder: Any, signature: Any, given: Any) -> Any:
            module = _parsed(text)
            module.get_function(ENTRY).name = name
            context.active_code_library.add_llvm_module(module)
            words = []
            for kind, value in zip(arguments, cgutils.unpack_tuple(builder, given[0]), strict=True):
                if isinstance(kind, types.Array):
                    array = context.make_array(kind)(context, builder, value)
                    words += [builder.ptrtoint(array.data, _WORD)]
                    words += cgutils.unpack_tuple(builder, array.shape)
                else:
                    words.append(context.cast(builder, value, kind, types.int64))
            block = cgutils.alloca_once_value(builder, cgutils.pack_array(builder, words))
            entry = ir.FunctionType(_WORD, [block.type, _WORD])
            function = cgutils.get_or_insert_function(builder.module, entry, name)
            return builder.call(function, [block, _WORD(key)])

        return types.int64(arguments), generate

    return intrinsic(typer)


def _parsed(text: str) -> Any:
    """LLVM would crash on a faulty program, so one is replaced by a program that gives up."""
    try:
        module = llvm.parse_assembly(text)
        module.verify()
    except RuntimeError:
        logging.getLogger("tdgame").debug("Compiling failed.", exc_info=True)
        return llvm.parse_assembly(GIVES_UP)
    return module


def _arguments(words: Any, parameters: Sequence[Parameter]) -> list[Any]:
    arguments, at = [], 0
    for dtype, dimensions in parameters:
        first, *shape = words[at : at + 1 + dimensions]
        at += 1 + dimensions
        if dimensions:
            size = int(np.prod(shape)) * np.dtype(dtype).itemsize
            first = np.frombuffer((ctypes.c_char * size).from_address(first), dtype).reshape(shape)
        arguments.append(first)
    return arguments


_CALLBACK = ctypes.CFUNCTYPE(_LONG, ctypes.POINTER(_LONG), _LONG, _LONG)(
    lambda words, key, reason: _fallbacks[key](words, reason)
)
llvm.add_symbol(FALLBACK, ctypes.cast(_CALLBACK, ctypes.c_void_p).value)
