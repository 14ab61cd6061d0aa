"""Keeps compiled code on disk, under a hash of everything that went into it.

Numba's own cache looks only at the date of the function's file. It misses a change to a function
or a constant in another file, and fails if its files are damaged or cannot be written.
"""

import itertools
import os
import pickle
import secrets
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar, cast

from llvmlite.binding import address_of_symbol
from numba.core import entrypoints, serialize
from numba.core.bytecode import FunctionIdentity
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime.nrt import rtsys

from tdgame.jit.dependencies import digest, note_globals

T = TypeVar("T")
_MOST_FILES = 2000  # about 100 MB; all of tdgame needs a few hundred

# Numba numbers the symbols of each process from 1. Code that two processes cached could then share
# a symbol, and one function would run in place of the other.
FunctionIdentity._unique_ids = itertools.count(secrets.randbits(48))


class Cache(NullCache):
    """One function's cache. Whatever goes wrong with it, the function is just compiled again."""

    def __init__(self, dispatcher: Any) -> None:
        self._dispatcher = dispatcher

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # Setting up Numba's compiler takes as long as all the rest of a short command, so first
        # try without. Numba's extensions load with it, and can change the hash.
        if (result := self._load(sig, target_context)) or entrypoints._already_initialized:
            return result
        target_context.refresh()
        return self._load(sig, target_context)

    def _load(self, sig: Any, target_context: Any) -> Any:
        with suppress(Exception):  # a global may have no hash, and unpickling can fail in any way
            name = self._file_name(sig, target_context)
            for folder in _folders():
                if payload := _read(folder / name):
                    symbols, reduced = pickle.loads(payload)
                    _provide(symbols, target_context)
                    return CompileResult._rebuild(target_context, *reduced)
        return None

    def save_overload(self, sig: Any, cres: Any) -> None:
        if cres.lifted or cres.library.has_dynamic_globals:  # it holds addresses of this process
            return
        with suppress(Exception):
            name = self._file_name(sig, cres.target_context)
            payload = serialize.dumps((_symbols_needed(cres.library), cres._reduce()))
            for folder in _folders():
                if _write(folder / name, payload):
                    return

    def _file_name(self, signature: Any, target_context: Any) -> str:
        processor = target_context.codegen().magic_tuple()
        return f"{digest(self._dispatcher, signature, processor)}.nbc"


class CalleeCache(NullCache):
    """A callee is stored inside its callers, whose hashes must know what it was compiled with."""

    def __init__(self, dispatcher: Any) -> None:
        self._dispatcher = dispatcher

    def save_overload(self, sig: Any, cres: Any) -> None:
        with suppress(Exception):
            note_globals(self._dispatcher)


def _symbols_needed(library: Any) -> list[str]:
    module = library._final_module
    names = (
        one.name for one in (*module.functions, *module.global_variables) if one.is_declaration
    )
    return [name for name in names if not name.startswith("llvm.")]


def _provide(symbols: list[str], target_context: Any) -> None:
    """Set up as much of Numba as it takes to define these: its allocator, or else everything."""
    for set_up in partial(rtsys.initialize, target_context), target_context.refresh:
        if not all(map(address_of_symbol, symbols)):
            set_up()


def remembered(key: str, make: Callable[[], T]) -> T:
    """Keep any other product of compiling. `key` must hash everything that goes into it."""
    with suppress(Exception):
        for folder in _folders():
            if payload := _read(folder / f"{key}.nbc"):
                return cast(T, pickle.loads(payload))
    made = make()
    any(_write(folder / f"{key}.nbc", pickle.dumps(made)) for folder in _folders())
    return made


def stored(make: Callable[[], T]) -> Callable[[], T]:
    """Keep a table that follows from code and constants alone, on disk and in this process."""
    return cache(lambda: remembered(digest(make, (), None), make))


def _folders() -> list[Path]:
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        return [Path(chosen, "tdgame")]
    from platformdirs import user_cache_path

    return [Path(__file__).with_name("__pycache__"), user_cache_path("tdgame", False)]


def _read(path: Path) -> bytes | None:
    """Return the payload, unless the file is missing, damaged or only half written."""
    with suppress(OSError):
        content = path.read_bytes()
        if content[:4] == _checksum(content[4:]):
            return content[4:]
    return None


def _write(path: Path, payload: bytes) -> bool:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        _remove_oldest(path.parent)
        path.write_bytes(_checksum(payload) + payload)
    except OSError:
        return False
    return True


def _checksum(payload: bytes) -> bytes:
    return zlib.crc32(payload).to_bytes(4)


@cache
def _remove_oldest(folder: Path) -> None:
    """Every edit of a plugin leaves files behind. This runs once in a process."""
    with suppress(OSError):
        files = sorted(folder.glob("*.nbc"), key=lambda path: path.stat().st_atime)
        for path in files[:-_MOST_FILES]:
            path.unlink()
