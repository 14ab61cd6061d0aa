"""Turns a user's compiled function back into plain Python, with all that it calls."""

from types import CellType, FunctionType, ModuleType
from typing import Any

from tdgame.jit.compiler import is_compiled, uncompiled

_LIBRARIES = {"numpy", "numba", "tdgame", "math"}


def in_python(function: Any) -> Any:
    """Return a function's original, which calls the originals of the user's other functions."""
    return _Originals().rebuilt(function) if is_compiled(function) else function


class _Originals:
    def __init__(self) -> None:
        self._done: dict[int, Any] = {}

    def rebuilt(self, function: Any) -> FunctionType:
        old = uncompiled(function)
        cells = tuple(CellType() for _ in old.__closure__ or ())
        names = dict(old.__globals__)
        new = self._done[id(function)] = FunctionType(
            old.__code__, names, None, old.__defaults__, cells
        )
        used = _names_in(old.__code__)
        names |= {name: self._of(names[name], used) for name in used if name in names}
        for cell, original in zip(cells, old.__closure__ or (), strict=True):
            cell.cell_contents = self._of(original.cell_contents, used)
        return new

    def _of(self, value: Any, used: frozenset[str]) -> Any:
        if id(value) in self._done:
            return self._done[id(value)]
        # tdgame's own kernels stay compiled, since they use machine instructions.
        if is_compiled(value) and not value.__module__.startswith("tdgame."):
            return self.rebuilt(value)
        if isinstance(value, ModuleType) and value.__name__.partition(".")[0] not in _LIBRARIES:
            module = ModuleType(value.__name__)
            vars(module).update(vars(value))
            for name in used & vars(value).keys():  # each only once, which ends a circle of imports
                setattr(module, name, self._of(getattr(value, name), used - {name}))
            return module
        return value


def _names_in(code: Any) -> frozenset[str]:
    inner = (_names_in(constant) for constant in code.co_consts if hasattr(constant, "co_names"))
    return frozenset(code.co_names).union(*inner)
