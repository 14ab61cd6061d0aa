"""Reads an author's code, and points at its lines."""

from __future__ import annotations

import dis
import inspect
import random
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from types import CodeType, FrameType, FunctionType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from tdgame.core.errors import InputError

RULES = ("moves", "play", "result", "odds")
_GENERATORS = (random.Random, np.random.Generator, np.random.RandomState)
_RANDOM_MODULES = ("random", "secrets", "numpy.random")


class Line(NamedTuple):
    file: str
    number: int

    @classmethod
    def of(cls, function: Any) -> Line:
        code = inspect.unwrap(function).__code__
        return cls(code.co_filename, code.co_firstlineno)

    def __str__(self) -> str:
        return f"{self.file}, line {self.number}"


class AuthorError(InputError):
    """A mistake in a game's own code. The message begins with its file and line."""

    def __init__(self, line: Line | str, message: str = "") -> None:
        super().__init__(f"{line}: {message}" if message else line)


@cache
def is_authors(module: str | None) -> bool:
    """Whether a module holds a game's own code. It may be named like a standard one."""
    name = str(module)
    package = name.partition(".")[0]
    if package in ("tdgame", "numpy", "numba", "scipy"):
        return name.startswith("tdgame.games.")
    file = getattr(sys.modules.get(package), "__file__", None) or sys.base_prefix
    return not (package in sys.stdlib_module_names and file.startswith(sys.base_prefix))


def blamed(error: BaseException, function: Any) -> AuthorError:
    """Put an exception in the author's line that raised it, or else at the function's first."""
    line = Line.of(function)
    for frame, number in traceback.walk_tb(error.__traceback__):
        if is_authors(frame.f_globals.get("__name__")):
            line = Line(frame.f_code.co_filename, number)
    said = " ".join(str(error).split())[:300]
    return AuthorError(line, f"{type(error).__name__}: {said}".removesuffix(": "))


def traced(call: Callable[[], Any], look: Callable[[FrameType], Any]) -> list[tuple[Line, Any]]:
    """Run a call, and return each of the author's lines with what `look` saw after it."""
    steps: list[tuple[Line, Any]] = []
    running: dict[FrameType, Line] = {}

    def trace(frame: FrameType, event: str, argument: Any) -> Any:
        if not is_authors(frame.f_globals.get("__name__")):
            return None
        if event in ("line", "return") and frame in running:
            steps.append((running[frame], look(frame)))
        if event == "line":
            running[frame] = Line(frame.f_code.co_filename, frame.f_lineno)
        return trace

    earlier = sys.gettrace()
    sys.settrace(trace)
    try:
        with suppress(Exception):
            call()
    finally:
        sys.settrace(earlier)
    return steps


def instructions(board: Any) -> Iterator[tuple[Line, dis.Instruction, Any]]:
    """Yield each instruction that the rules can reach by name, and the object that it loads."""
    pending = [inspect.getattr_static(board, name, None) for name in RULES]
    done: set[FunctionType] = set()
    for found in pending:  # grows as functions are found
        function = getattr(found, "fget", getattr(found, "__wrapped__", found))
        if not isinstance(function, FunctionType) or function in done:
            continue
        done.add(function)
        if not is_authors(function.__module__):
            continue
        for code in nested_code(function.__code__):
            loaded = None
            for step in dis.get_instructions(code):
                if step.opname in ("LOAD_ATTR", "LOAD_METHOD", "LOAD_SUPER_ATTR"):
                    owner = loaded if isinstance(loaded, ModuleType) else board
                    loaded = inspect.getattr_static(owner, step.argval, None)
                    if isinstance(owner, ModuleType) and step.argval == "random":
                        loaded = getattr(owner, "random", None)  # NumPy imports it on first use
                    pending += [vars(base).get(step.argval) for base in type(board).__mro__]
                elif step.opname == "LOAD_GLOBAL":
                    loaded = function.__globals__.get(step.argval)
                else:
                    loaded = sys.modules.get(step.argval) if step.opname == "IMPORT_NAME" else None
                pending.append(loaded)
                number = step.positions.lineno if step.positions else None
                yield Line(code.co_filename, number or code.co_firstlineno), step, loaded


def is_random(value: Any) -> bool:
    if isinstance(value, ModuleType):
        return value.__name__ in _RANDOM_MODULES
    owner = value.__self__ if inspect.isroutine(value) and hasattr(value, "__self__") else value
    return isinstance(owner, _GENERATORS) or value is np.random.default_rng


def nested_code(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested_code(constant)
