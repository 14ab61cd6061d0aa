"""Compiles one entry point, in as many passes as its types take to settle."""

from __future__ import annotations

import logging
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from tdgame.board.source import Line

from .arithmetic import DECLARATIONS
from .array_primitives import array_header
from .code import Ended, Function, metadata
from .flow import END, REASON, TOP, UNUSUAL, Reason
from .scopes import Frame, Scope
from .statements import Statements
from .values import FAILED, INT, Value, constant

ENTRY, FALLBACK = "tdgame_entry", "tdgame_fallback"
_ARENA = 1 << 19  # bytes of the stack, for the containers of one call
_MOST_PASSES = 60
_MAIN = "define internal i64 @main(ptr noalias %context, ptr %given)"


class Parameter(NamedTuple):
    """An int, or a contiguous array. It is passed as its address and then its shape."""

    dtype: Any = None
    dimensions: int = 0


class Program(NamedTuple):
    text: str  # defines ENTRY(arguments, key), which calls FALLBACK(arguments, key, reason)
    reasons: list[Reason]  # by number; 0 is for a program that could not be compiled
    written: set[str]  # the attributes that the code changes, though they were given as fixed
    is_partial: bool  # whether some of the code could not be compiled, and may change others


def translate(
    function: Any,
    constants: Sequence[Any],
    parameters: Sequence[Parameter],
    line: Line,
    owners: Mapping[int, str] | None = None,
    fixed: Mapping[type, Mapping[str, Any]] | None = None,
) -> Program:
    """Compile `function(*constants, *parameters)`, which returns an int."""
    compiler = Statements(owners or {}, fixed or {})
    compiler.last_line = line
    try:
        for _ in range(_MOST_PASSES):
            _compile_pass(compiler, function, constants, parameters, line)
            if not compiler.is_stale:
                text = "\n".join([*DECLARATIONS, *compiler.definitions, _ENTRY, *metadata()])
                reasons = [Reason(line, UNUSUAL), *compiler.reasons]
                return Program(text, reasons, compiler.written, compiler.is_partial)
    except Exception:  # Python is too large a language to foresee, and can always run the code
        logging.getLogger("tdgame").debug("Compiling failed.", exc_info=True)
    return Program(GIVES_UP, [Reason(compiler.last_line, UNUSUAL)], set(), True)


def _compile_pass(
    m: Statements,
    function: Any,
    constants: Sequence[Any],
    parameters: Sequence[Parameter],
    line: Line,
) -> None:
    m.start_module()
    m.function = Function(_MAIN)
    m.frame, m.site, m.line = Frame(Scope(function, ()), ()), ("main",), line
    with m.path():
        arguments = [*map(constant, constants), *_arguments(m, parameters)]
        m.do(f"ret i64 {m.whole(m.use(function, *arguments))}")
        raise Ended
    m.finish_function()


def _arguments(m: Statements, parameters: Sequence[Parameter]) -> list[Value]:
    count = sum(1 + parameter.dimensions for parameter in parameters)
    words = iter([Value(m.load(m.offset("%given", index)), INT) for index in range(count)])
    arguments = []
    for number, (dtype, dimensions) in enumerate(parameters):
        first, shape = next(words), [next(words) for _ in range(dimensions)]
        if dimensions:
            header = array_header(shape, [*shape[1:], constant(1)], first, constant(0))
            first = m.create(f"array:{dimensions}:{np.dtype(dtype)}", header, site=("main", number))
        arguments.append(first)
    return arguments


_ENTRY = f"""
declare i64 @{FALLBACK}(ptr, i64, i64)
define weak_odr i64 @{ENTRY}(ptr %given, i64 %key) noinline {{
%arena = alloca [{_ARENA} x i8], align 64
%context = alloca [4 x i64]
%top = ptrtoint ptr %arena to i64
%end = add i64 %top, {_ARENA}
%begun = insertvalue [4 x i64] zeroinitializer, i64 %top, {TOP}
%whole = insertvalue [4 x i64] %begun, i64 %end, {END}
store [4 x i64] %whole, ptr %context
%result = call i64 @main(ptr %context, ptr %given)
%failed = icmp eq i64 %result, {FAILED}
br i1 %failed, label %python, label %done
done:
ret i64 %result
python:
%place = getelementptr i64, ptr %context, i64 {REASON}
%reason = load i64, ptr %place
%answer = call i64 @{FALLBACK}(ptr %given, i64 %key, i64 %reason)
ret i64 %answer
}}"""
GIVES_UP = f"{_MAIN} {{\nret i64 {FAILED}\n}}{_ENTRY}"
