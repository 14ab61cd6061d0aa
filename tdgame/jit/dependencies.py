"""Hashes all that a function's compiled code depends on, in whichever file it is written.

That is its bytecode, the globals that it reads, the same for every function that it can call, the
types of its arguments, the versions and settings of the compiler, and the processor.
"""

import dis
import hashlib
import os
import pickle
import sys
from collections.abc import Iterator
from functools import cache
from types import CodeType, FunctionType, ModuleType
from typing import Any, cast
from weakref import WeakKeyDictionary

import llvmlite
import numba
import numpy as np
from llvmlite import ir
from numba.core.extending import _Intrinsic, is_jitted
from numba.core.typing.templates import builtin_registry

# Their versions stand for their contents.
_LIBRARIES = {"numpy", "numba", "llvmlite", *sys.stdlib_module_names}
_HARMLESS_SETTINGS = {"NUMBA_CACHE_DIR", "NUMBA_NUM_THREADS", "NUMBA_DISABLE_JIT"}
_FORMAT = 2  # of the files, and of the way that this package compiles
_RAISE = dis.opmap["RAISE_VARARGS"]

# A function keeps the globals that it was compiled with, even if the program changes them later.
_compiled_with: WeakKeyDictionary[Any, set[str]] = WeakKeyDictionary()


def digest(dispatcher: Any, signature: Any, processor: Any) -> str:
    """Hash the function as it would be compiled now, for these types of arguments."""
    arguments = getattr(signature, "args", signature)
    parts = [_compiler(), processor, str(signature), *map(_field_names, arguments)]
    functions = [dispatcher]
    for function in functions:  # grows as callees are found
        description = note_globals(function) if function is dispatcher else _Description(function)
        parts.append(sorted({description.text, *_compiled_with.get(function, ())}))
        functions += [callee for callee in description.callees if callee not in functions]
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


def note_globals(dispatcher: Any) -> "_Description":
    """Record what the function reads now, as it is about to be compiled."""
    description = _Description(dispatcher)
    _compiled_with.setdefault(dispatcher, set()).add(description.text)
    return description


class _Description:
    """One function and the values that it reads. Other functions are named, and listed."""

    def __init__(self, function: Any) -> None:
        self.callees: list[Any] = []
        options = getattr(function, "targetoptions", None)
        plain = function if isinstance(function, FunctionType) else function.__wrapped__
        codes = list(_nested(plain.__code__))
        self._names = dict.fromkeys(name for code in codes for name in code.co_names)
        self._entered: set[int] = set()
        self.text = self._describe(
            [
                [plain.__module__, plain.__qualname__, options, plain.__defaults__],
                [_instructions(code) for code in codes],
                self._named_in(plain.__globals__),
                [cell.cell_contents for cell in plain.__closure__ or ()],
                _overloads(len(builtin_registry.globals)).get(id(plain)),
            ]
        )

    def _named_in(self, namespace: Any) -> dict[str, Any]:
        return {name: namespace[name] for name in self._names if name in namespace}

    def _describe(self, value: Any) -> str:
        if value is None or type(value) in (bool, int, float, str, bytes):
            return repr(value)
        if isinstance(value, tuple | list):
            items = ",".join(map(self._describe, value))
            return f"{type(value).__name__}{getattr(value, '_fields', '')}({items})"
        if isinstance(value, dict):
            return self._describe(list(value.items()))
        if isinstance(value, set | frozenset):
            return str(sorted(map(self._describe, value)))
        if isinstance(value, np.ndarray):
            content = hashlib.sha256(value.tobytes()).hexdigest()
            return f"{value.dtype}{value.shape}{value.strides}{content}"
        if isinstance(value, ir.Type):  # its pickle changes once it has been printed
            return str(value)
        if isinstance(value, ModuleType | type | FunctionType | _Intrinsic) or is_jitted(value):
            return self._describe_definition(value)
        return repr(pickle.dumps(value))

    def _describe_definition(self, value: Any) -> str:
        module = value.__name__ if isinstance(value, ModuleType) else value.__module__
        name = f"{module}:{value.__name__}"
        if _is_library(module) or id(value) in self._entered:
            return name
        self._entered.add(id(value))
        if isinstance(value, ModuleType | type):
            fields = [vars(value).get(key) for key in ("_fields", "_field_defaults")]
            return name + self._describe([fields, self._named_in(vars(value))])
        self.callees.append(value)
        return name


@cache
def _is_library(module: str) -> bool:
    """A user's file may share its name with a standard module, such as `code` or `profile`."""
    package = str(module).partition(".")[0]
    file = getattr(sys.modules.get(package), "__file__", None) or sys.base_prefix
    is_standard = package in sys.stdlib_module_names
    return package in _LIBRARIES and (not is_standard or file.startswith(sys.base_prefix))


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def _instructions(code: CodeType) -> list[Any]:
    """Line numbers count only where an error would quote them, so moving code costs nothing."""
    constants = [constant for constant in code.co_consts if not isinstance(constant, CodeType)]
    place = code.co_filename, code.co_firstlineno, code.co_linetable
    names = code.co_names, code.co_varnames
    return [code.co_code, constants, names, place if _RAISE in code.co_code[::2] else None]


@cache
def _overloads(count: int) -> dict[int, list[Any]]:
    """Find what `numba.extending.overload` compiles for each function, among `count` of them."""
    found: dict[int, list[Any]] = {}
    for function, kind in builtin_registry.globals:
        if isinstance(function, FunctionType) and not _is_library(function.__module__):
            found.setdefault(id(function), []).extend(
                [getattr(template, key, None) for key in ("_overload_func", "_jit_options")]
                for template in getattr(kind, "templates", ())
            )
    return found


def _field_names(kind: Any) -> list[Any]:
    """The name of a named tuple's type leaves out which field is which."""
    if not isinstance(kind, numba.types.BaseTuple):
        return []
    return [getattr(kind, "fields", ()), *map(_field_names, cast(Any, kind).types)]


def _compiler() -> list[Any]:
    names = {name for name in os.environ if name.startswith("NUMBA_")} - _HARMLESS_SETTINGS
    settings = sorted((name, os.environ[name]) for name in names)
    versions = [_FORMAT, sys.version, numba.__version__, llvmlite.__version__, np.__version__]
    return [*versions, settings]
