"""How functions are compiled, cached, and handed to one another."""

import logging
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event, types
from numba.core.types.function_type import CompileResultWAP
from numba.extending import is_jitted

F = TypeVar("F", bound=Callable[..., Any])
_OPTIONS: dict[str, Any] = {"cache": True, "nogil": True, "error_model": "numpy"}


def compiled(function: F) -> F:
    """Compile a function with Numba, cache it on disk, and let it run on many threads."""
    return cast(F, numba.njit(**_OPTIONS)(function))


def kernel(function: F) -> F:
    """Like `compiled`, for an inner loop that creates no arrays.

    It counts no references, which would cost more than the work itself once threads share an
    array. It may slice arrays and fill a slice with a number, but not assign an array to one.
    """
    fastmath = {"reassoc", "contract", "nsz", "arcp"}  # sums may vectorise; NaN and ∞ stay real
    options: dict[str, Any] = {**_OPTIONS, "_nrt": False, "fastmath": fastmath}
    return cast(F, numba.njit(**options)(function))


def is_compiled(function: Callable[..., Any]) -> bool:
    return bool(is_jitted(function))


def uncompiled(function: F) -> F:
    """Return the Python original of a compiled function, or a plain function as it is."""
    return cast(F, getattr(function, "py_func", function))


class Pointer(types.WrapperAddressProtocol):
    """A compiled function, as an argument to another.

    The receiver is compiled for the signature and not for the function, so one cached kernel
    serves every game, and never holds a stale copy of its rules.
    """

    def __init__(self, function: Any, *examples: object) -> None:
        arguments = tuple(numba.typeof(example) for example in examples)
        function.compile(arguments)
        self._compiled: Any = CompileResultWAP(function.overloads[arguments])
        self._numba_type_ = types.FunctionType(self.signature())

    def __wrapper_address__(self) -> int:
        return int(self._compiled.address)

    def signature(self) -> Any:
        return self._compiled.signature()


class _CompileNotice(event.Listener):
    """Explains the pause of a first run. Loading from the cache raises no such event."""

    said = False

    def on_start(self, started: Any) -> None:
        if not self.said and started.data["dispatcher"].stats.cache_path:
            self.said = True
            logging.getLogger("tdgame").info("Compiling for this machine. This happens once.")

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())
