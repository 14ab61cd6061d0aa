"""Hashes all that compiling an author's code can read, so that the result can be kept on disk."""

from __future__ import annotations

import hashlib
import inspect
import io
import linecache
import pickle
import sys
from collections.abc import Callable
from functools import cache, cached_property
from pathlib import Path
from types import FunctionType, MappingProxyType, ModuleType
from typing import Any, TypeVar

import numpy as np

from tdgame.board.source import is_authors, nested_code
from tdgame.jit.cache import remembered

T = TypeVar("T")


def translated(inputs: Any, translate: Callable[[], T]) -> T:
    """Return what `translate` gives, from the cache if nothing in reach of `inputs` has changed."""
    linecache.checkcache()
    described = io.BytesIO()
    try:
        _Describer(described).dump([_compiler(), inputs])
    except Exception:  # something in reach cannot be pickled, and may be anything
        return translate()
    return remembered(hashlib.sha256(described.getvalue()).hexdigest()[:32], translate)


class _Describer(pickle.Pickler):
    """Pickles the author's functions, classes and modules by their contents, not their names."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self._seen: dict[int, int] = {}

    def persistent_id(self, value: Any) -> Any:
        if isinstance(value, set | frozenset):  # whose order differs between processes
            return [type(value).__name__, sorted(value, key=repr)]
        if isinstance(value, MappingProxyType):
            return [dict(value)]
        if isinstance(value, property):
            return [value.fget, value.fset]
        if isinstance(value, cached_property):
            return [value.func]
        if inspect.isdatadescriptor(value):
            return [type(value).__name__]
        if isinstance(value, ModuleType | FunctionType | type):
            return self._definition(value)
        is_wrapper = hasattr(type(value), "__get__") and hasattr(value, "__wrapped__")
        return [type(value).__name__, value.__wrapped__] if is_wrapper else None

    def _definition(self, value: Any) -> Any:
        module = value.__name__ if isinstance(value, ModuleType) else value.__module__
        if id(value) in self._seen or not is_authors(module):
            return [f"{module}:{value.__name__}:{self._seen.get(id(value))}"]
        self._seen[id(value)] = len(self._seen)
        if isinstance(value, FunctionType):
            code, known = value.__code__, value.__globals__
            names = sorted({name for each in nested_code(code) for name in each.co_names})
            text = "".join(linecache.getlines(code.co_filename, known))
            place = code.co_filename, code.co_firstlineno, hashlib.sha256(text.encode()).digest()
            cells = [cell.cell_contents for cell in value.__closure__ or ()]
            used = {name: known.get(name, sys.modules.get(name)) for name in names}
            return [place, value.__defaults__, value.__kwdefaults__, cells, used]
        members = {
            name: member
            for name, member in vars(value).items()
            if not name.startswith("__") or isinstance(member, FunctionType)
        }
        return [module, value.__name__, getattr(value, "__bases__", ()), members]


@cache
def _compiler() -> bytes:
    digest = hashlib.sha256(f"{sys.version} {np.__version__}".encode())
    for path in sorted(Path(__file__).parent.rglob("*.py")):
        digest.update(path.read_bytes())
    return digest.digest()
