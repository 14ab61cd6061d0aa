"""The decorators that compile functions, and a way to pass one compiled function to another."""

import logging
from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeVar, cast

import numba
from numba.core import event, types
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher
from numba.extending import is_jitted, register_jitable

from tdgame.jit.cache import Cache, CalleeCache
from tdgame.jit.linking import PartCompiler, ProgramCompiler
from tdgame.jit.pointer_type import PointerType

F = TypeVar("F", bound=Callable[..., Any])
_CONFIG: Any = numba.config  # its names are made at run time
_WANTS_PYTHON = bool(_CONFIG.DISABLE_JIT)
_OPTIONS = {"nopython": True, "nogil": True, "error_model": "numpy", "boundscheck": None}


def compiled(function: F, **options: Any) -> F:
    """Compile a function with Numba, cache it on disk, and let it run on many threads.

    `options` are those of `numba.njit`. NUMBA_DISABLE_JIT leaves a user's function in Python, for
    a debugger. It cannot do that to tdgame's own, which use machine instructions.
    """
    if _WANTS_PYTHON and not _is_own(function):
        return function
    return cast(F, _Dispatcher(function, targetoptions=_OPTIONS | options))


def kernel(function: F) -> F:
    """Like `compiled`, for an inner loop that creates no arrays.

    It counts no references, which would cost more than the work itself once threads share an
    array. It may slice arrays and fill a slice with a number, but not assign an array to one.
    """
    fastmath = {"reassoc", "contract", "nsz", "arcp"}  # sums may vectorise; NaN and ∞ stay real
    options = {"_nrt": False, "fastmath": fastmath}
    if not _is_own(function):  # it may use any part of Numba, such as mutual recursion
        return compiled(function, **options)
    return cast(F, _Kernel(function, None, _OPTIONS | options, ProgramCompiler))


def inlined(function: F) -> F:
    """Leave a function plain Python, and let kernels compile it into their loops."""
    return register_jitable(forceinline=True, _nrt=False, error_model="numpy")(function)


def is_compiled(function: Callable[..., Any]) -> bool:
    return bool(is_jitted(function))


def uncompiled(function: F) -> F:
    """Return the Python original of a compiled function, or a plain function as it is."""
    return cast(F, getattr(function, "py_func", function))


class Pointer:
    """A compiled function, as an argument to another.

    The receiver is compiled for the signature and not for the function, so one cached kernel
    serves every game.
    """

    def __init__(self, function: Any, *examples: object) -> None:
        arguments = tuple(numba.typeof(example) for example in examples)
        function.compile(arguments)
        self._compiled: Any = function.overloads[arguments]
        name = self._compiled.fndesc.llvm_cfunc_wrapper_name
        self.address = self._compiled.library.get_pointer_to_function(name)
        self._numba_type_ = PointerType(self._compiled.signature)


def _is_own(function: Callable[..., Any]) -> bool:
    return function.__module__.startswith("tdgame.")


class _Dispatcher(CPUDispatcher):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._cache: Cache | CalleeCache = Cache(self)

    def _compilation_chain_init_hook(self) -> None:
        """Numba would search all packages for its extensions. The cache does, if it has to."""

    def compile(self, sig: Any) -> Any:
        """Numba's own library functions obey NUMBA_DISABLE_JIT too, so lift it meanwhile."""
        with global_compiler_lock:
            disabled, _CONFIG.DISABLE_JIT = _CONFIG.DISABLE_JIT, False
            try:
                return super().compile(sig)
            finally:
                _CONFIG.DISABLE_JIT = disabled


class _Kernel(_Dispatcher):
    """One of tdgame's own kernels. Python calls it, and compiled code calls its `_Callee`."""

    @cached_property
    def _callee(self) -> Any:
        return _Callee(self)

    @property
    def _numba_type_(self) -> Any:
        return types.Dispatcher(self._callee)


class _Callee(_Dispatcher):
    def __init__(self, kernel: _Kernel) -> None:
        super().__init__(kernel.py_func, None, kernel.targetoptions, PartCompiler)
        self._cache = CalleeCache(kernel)

    def get_call_template(self, args: Any, kws: Any) -> Any:
        """Numba would compile `f(0)` and `f(1)` apart, though LLVM folds the constants anyway."""
        return super().get_call_template(tuple(map(types.unliteral, args)), kws)

    def add_overload(self, cres: Any) -> None:
        self.overloads[tuple(cres.signature.args)] = cres


class _CompileNotice(event.Listener):
    """Explains the pause of a first run. Loading from the cache raises no such event."""

    said = False

    def on_start(self, started: Any) -> None:
        if not self.said and isinstance(started.data["dispatcher"], _Dispatcher):
            self.said = True
            logging.getLogger("tdgame").info("Compiling for this machine. This happens once.")

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())
