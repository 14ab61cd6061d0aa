"""What the compiler knows of a value, and how a value lies in a word.

An int is itself. Anything else is among the lowest ints: a tag for its form, plus the address of
its header. A list, tuple, string, set or dict has the header (length, address of the items,
capacity), which a set or dict continues with (values, hash table). An array's continues with
(stride, length, stride, ...). A function has no header, since each has a form of its own.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeAlias

ADDRESS_BITS, TAGS = 48, 256
FAILED = -(1 << 63)  # the word that a function returns to give up
LOWEST_INT = FAILED + (TAGS << ADDRESS_BITS)
LENGTH, DATA, CAPACITY, VALUES, TABLE = range(5)
FROZEN = -1  # the capacity of a constant
SEQUENCES = ("list", "tuple", "set", "dict")
LONG_FORM = "int:long"  # of an int that needs two words
UNKNOWN: Any = object()


class Fact:
    """A set that only grows. Code that read it before it grew must be compiled again."""

    def __init__(self) -> None:
        self.members: frozenset[Any] = frozenset()
        self.read_in = -1  # the pass


@dataclass(eq=False)
class Kind:
    """The values made at one place in the code. A type is a set of kinds."""

    form: str  # "list", or with details: "array:2:int64"
    number: int = 0  # puts kinds in an order that is the same in every process
    is_constant: bool = False
    has_places: bool = False  # whether each item of this tuple has a type of its own
    owner: str | None = None  # the Board's attribute that holds this constant
    facts: dict[Any, Fact] = field(default_factory=dict)  # its parts' types, its header's numbers


Type: TypeAlias = frozenset[Kind]
INT, BOOL, NONE, FLOAT, LONG = (
    frozenset([Kind(form, -n)])
    for n, form in enumerate(["int", "int", "none", "float", LONG_FORM], 1)
)


@dataclass(frozen=True, eq=False)
class Value:
    """A word at run time, or a constant, or a tuple or slice whose items are still apart."""

    word: str = ""
    type: Type = frozenset()
    constant: Any = UNKNOWN
    items: tuple[Value, ...] | None = None
    site: Any = None  # where the tuple is written, or `slice`

    @property
    def is_constant(self) -> bool:
        return self.constant is not UNKNOWN and not isinstance(self.constant, Static)


class Static:
    """A thing that exists only while compiling."""


@dataclass
class Stream(Static):
    """An iterator. `run(body)` writes a loop, and calls `body` to write what is inside it."""

    run: Callable[[Callable[[Value], None]], None]
    is_endless: bool = False


def constant(value: Any) -> Value:
    return Value(constant=value)


def base(form: str) -> str:
    return form.partition(":")[0]
