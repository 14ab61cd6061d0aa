"""Where each of a Board's attributes lies in a flat int8 state.

Cell 0 is `player`. A number takes 1, 2, 4 or 8 cells, the lowest byte first.
"""

from __future__ import annotations

import struct
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from typing import Any

import numpy as np

from tdgame.core.arrays import Ints, State, States

STATE_RULE = "State is whole numbers, booleans, and lists or arrays of them that keep their shape."
_FORMATS = {1: "b", 2: "h", 4: "i", 8: "q"}
_LEAVES = (int, np.integer, np.bool_, str, type(None), Enum)
_FEW = 6  # numbers. So short an attribute is often a counter, which skill drives far past luck.


class Misfit(Exception):
    """A value that the state cannot hold."""


class Overflow(Misfit):
    """A number that is too large for its cells."""


def leaves(value: Any, example: Any) -> list[Any]:
    """Flatten a value that must have the example's shape."""
    if isinstance(example, np.ndarray):
        array = np.asarray(value, object if not isinstance(value, np.ndarray) else None)
        if array.shape != example.shape:
            raise Misfit(f"changes its shape from {example.shape} to {array.shape}")
        flat: list[Any] = array.ravel().tolist()
        if array.dtype.kind in "biu":
            return flat
        return [_whole(number) for number in flat]
    if isinstance(example, dict):
        if not (isinstance(value, dict) and value.keys() == example.keys()):
            raise Misfit("changes its keys")
        return [leaf for key in example for leaf in leaves(value[key], example[key])]
    if isinstance(example, list | tuple):
        if not isinstance(value, list | tuple | np.ndarray):
            raise Misfit(f"changes from a {type(example).__name__} to {value!r}")
        if len(value) != len(example):
            raise Misfit(f"changes its length from {len(example)} to {len(value)}")
        if {*map(type, value), *map(type, example)} <= {int, bool}:
            return list(value)
        return [leaf for pair in zip(value, example, strict=True) for leaf in leaves(*pair)]
    if isinstance(value, list | tuple | np.ndarray) and isinstance(example, _LEAVES):
        kind = type(value).__name__
        raise Misfit(f"changes from {example!r} to a {kind}. Start it as a {kind} of that length")
    if not isinstance(value, _LEAVES):
        raise Misfit(f"holds a {type(value).__name__}")
    return [value.item() if isinstance(value, np.generic) else value]


def _whole(number: Any) -> int:
    if not (isinstance(number, int | float) and number % 1 == 0):
        raise Misfit(f"holds {number!r}")
    return int(number)


def _rebuilt(example: Any, flat: Iterator[Any]) -> Any:
    if isinstance(example, np.ndarray):
        return np.fromiter(flat, example.dtype, example.size).reshape(example.shape)
    if isinstance(example, dict):
        filled = example.copy()
        for key, item in example.items():
            filled[key] = _rebuilt(item, flat)
        return filled
    if isinstance(example, list | tuple):
        items = [_rebuilt(item, flat) for item in example]
        return getattr(example, "_make", type(example))(items)
    return next(flat)


@dataclass(frozen=True, eq=False)
class Field:
    """One attribute of the state."""

    name: str
    example: Any  # its value at the start, which gives the shape
    offset: int
    size: int  # numbers
    width: int  # cells for each number
    boolean: bool = False
    symbols: tuple[Any, ...] = ()  # None, strings and members of an Enum, for the lowest numbers
    is_unsigned: bool = False  # for a bitboard of 64 squares
    members: tuple[int, ...] = ()  # of an IntEnum, which stand for their own numbers

    @classmethod
    def fitting(
        cls, name: str, example: Any, offset: int, seen: Sequence[Any], words: Sequence[str]
    ) -> Field:
        """Choose cells that hold about the square of the largest leaf that was `seen`."""
        size = len(leaves(example, example))
        numbers = [leaf for leaf in seen if isinstance(leaf, int)]
        strings = {leaf for leaf in seen if type(leaf) is str}
        enums = sorted({type(leaf) for leaf in seen if isinstance(leaf, Enum)}, key=repr)
        members = tuple(member for kind in enums for member in kind if isinstance(member, int))
        symbols: tuple[Any, ...] = ()
        if len(numbers) < len(seen):
            named = (member for kind in enums for member in kind if not isinstance(member, int))
            symbols = (None, *named, *sorted(strings.union(words) if strings else ()))
        boolean = bool(numbers) and all(isinstance(number, bool) for number in numbers)
        largest = max([len(symbols) // 4, *map(abs, numbers)])
        width = 1 if largest < 8 else 2 if largest < 128 else 4 if largest < 32768 else 8
        is_unsigned = largest >= 1 << 56 and not symbols and min(numbers) >= 0
        if size <= _FEW and not boolean:
            width = max(width, 4)
        return cls(name, example, offset, size, width, boolean, symbols, is_unsigned, members)

    @property
    def end(self) -> int:
        return self.offset + self.size * self.width

    @property
    def lowest(self) -> int:
        """The code of the first symbol."""
        return -(1 << min(8 * self.width - 1, 62))  # compiled code keeps the lowest for its tags

    @property
    def bounds(self) -> tuple[int, int]:
        if self.is_unsigned:
            return 0, (1 << 64) - 1
        return self.lowest + len(self.symbols), (1 << 8 * self.width - 1) - 1

    def codes(self, value: Any) -> list[int]:
        flat, (low, high) = leaves(value, self.example), self.bounds
        for place, leaf in enumerate(flat):
            if not isinstance(leaf, int):
                if leaf not in self.symbols:
                    raise Misfit(f"holds {leaf!r} in place of a number")
                flat[place] = self.lowest + self.symbols.index(leaf)
            elif not low <= leaf <= high:
                raise Overflow(f"reaches {leaf:,}, and its cells hold {low:,} to {high:,}")
        return flat

    def decoded(self, codes: Sequence[int]) -> Sequence[Any]:
        if not (self.symbols or self.boolean or self.members):
            return codes
        meanings: dict[int, Any] = dict(enumerate(self.symbols, self.lowest))
        meanings |= {0: False, 1: True} if self.boolean else {}
        meanings |= {int(member): member for member in self.members}
        return [meanings.get(code, code) for code in codes]

    def numbers(self, states: States) -> Ints:
        """Read the field from many states: a row of codes for each."""
        return np.ascontiguousarray(states[:, self.offset : self.end]).view(f"<i{self.width}")


class Layout:
    def __init__(self, fields: Sequence[Field]) -> None:
        self.fields = {field.name: field for field in fields}
        self.size = fields[-1].end

    @cached_property
    def _format(self) -> struct.Struct:
        parts = (
            f"{field.size}{'Q' if field.is_unsigned else _FORMATS[field.width]}"
            for field in self.fields.values()
        )
        return struct.Struct("<" + "".join(parts))

    def pack(self, attributes: Mapping[str, Any]) -> State:
        codes: list[int] = []
        for name, field in self.fields.items():
            try:
                codes += field.codes(attributes[name])
            except Misfit as misfit:
                room = f"For more, put max_values = {{{name!r}: ...}} in the class."
                advice = room if isinstance(misfit, Overflow) and field.width < 8 else STATE_RULE
                raise Misfit(f"self.{name} {misfit}. {advice}") from None
            except KeyError:
                raise Misfit(f"self.{name} is deleted.") from None
        return self.from_codes(codes)

    def from_codes(self, codes: Sequence[int]) -> State:
        return np.frombuffer(bytearray(self._format.pack(*codes)), np.int8)

    def codes(self, state: State) -> tuple[int, ...]:
        return self._format.unpack(state.tobytes())

    def unpack(self, state: State) -> dict[str, Any]:
        codes, done, attributes = self.codes(state), 0, {}
        for name, field in self.fields.items():
            flat = field.decoded(codes[done : done + field.size])
            attributes[name] = _rebuilt(field.example, iter(flat))
            done += field.size
        return attributes

    def numbers(self, states: States) -> Ints:
        """Return every field's codes side by side, a row for each state."""
        parts = [field.numbers(states) for field in self.fields.values()]
        return np.concatenate(parts, axis=1, dtype=np.int64)

    def from_numbers(self, numbers: Ints) -> States:
        ends = np.cumsum([field.size for field in self.fields.values()])
        parts = zip(self.fields.values(), np.split(numbers, ends[:-1], axis=1), strict=True)
        cells = [np.ascontiguousarray(part, f"<i{f.width}").view(np.int8) for f, part in parts]
        return np.concatenate(cells, axis=1)
