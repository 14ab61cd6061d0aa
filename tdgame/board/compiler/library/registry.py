"""Says what each of the library's functions stands in for."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from tdgame.board.compiler import hashing

F = TypeVar("F", bound=Callable[..., Any])
MOST_FOLDED = 20_000  # items of an iterator that is run while compiling
MISSING = Ellipsis  # the default of an argument for which None is a value
ADVICE = {
    "print": "print() does not compile. Remove it once the rules work",
    "format": "format() does not compile. Use an f-string",
    "uint64": "NumPy's uint64 does not compile. Use Python's own int",
    "heappush": "heapq does not compile. Keep a list, and take its min()",
    "label": "label() does not compile. Search from each cell, with a list and a set",
}
SHARED: set[Any] = {hashing.hash_of, hashing.table_of}
PROPERTIES: set[Any] = set()
_functions: dict[Any, Any] = {}
_starred: dict[Any, Any] = {}
_members: dict[tuple[str, str], Any] = {}


def replaces(*originals: Any) -> Callable[[F], F]:
    return _entering(_functions, originals)


def replaces_starred(*originals: Any) -> Callable[[F], F]:
    """For `original(*sequence)`, which the function is given whole."""
    return _entering(_starred, originals)


def method(forms: str, names: str) -> Callable[[F], F]:
    return _entering(_members, [(form, name) for form in forms.split() for name in names.split()])


def getter(function: F) -> F:
    """Make a method a property."""
    PROPERTIES.add(function)
    return function


def shared(function: F) -> F:
    """Compile a function once for each set of types, and not inline. It may then call itself."""
    SHARED.add(function)
    return function


def replacement(function: Any) -> Any:
    """A function of SciPy goes by its name, since importing it takes long."""
    if str(getattr(function, "__module__", "")).startswith("scipy."):
        return _functions.get(function.__name__, function)
    return _functions.get(function, function) if isinstance(function, Hashable) else function


def starred(function: Any) -> Any:
    return _starred.get(function) if isinstance(function, Hashable) else None


def member(form: str, name: str) -> Any:
    return _members.get((form, name))


def _entering(table: dict[Any, Any], keys: Any) -> Callable[[F], F]:
    def enter(function: F) -> F:
        table.update(dict.fromkeys(keys, function))
        return function

    return enter
