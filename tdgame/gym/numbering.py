"""Numbers the elements of a finite Gymnasium space from 0, and reads masks over them.

Gymnasium's `flatten` gives a one-hot vector for each part of a space. A table needs one number for
the whole.
"""

from __future__ import annotations

import bisect
import itertools
import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from typing import Any

import numpy as np
from gymnasium import Space, spaces

from tdgame.core.arrays import Bools

# What `number` and `allowed` raise for a value that does not fit the space.
MISFIT = (TypeError, ValueError, LookupError, OverflowError)


class Numbering(ABC):
    def __init__(self, shape: Iterable[int]) -> None:
        self.shape = tuple(shape)  # an axis for each number in an element, in the space's order
        self.size = math.prod(self.shape)

    @abstractmethod
    def number(self, element: Any) -> int: ...

    @abstractmethod
    def element(self, number: int) -> Any: ...

    def allowed(self, mask: Any) -> Bools:
        """Return a flag for each number."""
        return np.asarray(mask, bool).reshape(self.size)


def numbering(space: Space[Any], most: int) -> Numbering | None:
    """Return None if the space has more elements than `most`, or no known number of them."""
    try:
        return _number(space, most)
    except _TooLargeError:
        return None


class _TooLargeError(Exception):
    pass


def _number(space: Space[Any], most: int) -> Numbering:
    found: Numbering
    if isinstance(space, spaces.Discrete):
        found = _Range(int(space.start), int(space.n))
    elif isinstance(space, spaces.Tuple):
        found = _Product([_number(part, most) for part in space.spaces])
    elif isinstance(space, spaces.Dict):
        found = _Dict({key: _number(part, most) for key, part in space.spaces.items()})
    elif isinstance(space, spaces.OneOf):
        found = _Union([_number(part, most) for part in space.spaces])
    elif isinstance(space, spaces.Text) and space.max_length < most.bit_length():
        found = _Text(space)
    else:
        found = _Array(space, most)
    if found.size > most:
        raise _TooLargeError
    return found


class _Range(Numbering):
    def __init__(self, first: int, count: int) -> None:
        super().__init__([count])
        self._first = first

    def number(self, element: Any) -> int:
        whole = int(element)
        if whole != element or not 0 <= whole - self._first < self.size:
            raise ValueError(element)
        return whole - self._first

    def element(self, number: int) -> Any:
        return self._first + number


class _Product(Numbering):
    """Every combination of its parts' elements. The last part counts fastest."""

    def __init__(self, parts: Sequence[Numbering]) -> None:
        super().__init__(length for part in parts for length in part.shape)
        self._parts = parts

    def number(self, element: Any) -> int:
        number = 0
        for part, item in zip(self._parts, element, strict=True):
            number = number * part.size + part.number(item)
        return number

    def element(self, number: int) -> Any:
        items = []
        for part in reversed(self._parts):
            number, rest = divmod(number, part.size)
            items.append(part.element(rest))
        return tuple(reversed(items))

    def allowed(self, mask: Any) -> Bools:
        """Take a mask for each part, those masks end to end, or a flag for each combination."""
        if _is_nested(mask):
            pairs = zip(self._parts, mask, strict=True)
            return _combine(np.ones(p.size, bool) if m is None else p.allowed(m) for p, m in pairs)
        flags = np.asarray(mask, bool).ravel()
        if len(flags) != sum(self.shape) or len(self.shape) == 1:
            return super().allowed(flags)
        if len(flags) == self.size:
            raise ValueError("it could be a flag for each action, or each part's flags in turn")
        return _combine(np.split(flags, np.cumsum(self.shape)[:-1]))


class _Dict(_Product):
    def __init__(self, parts: Mapping[str, Numbering]) -> None:
        super().__init__(list(parts.values()))
        self._keys = list(parts)

    def number(self, element: Any) -> int:
        return super().number([element[key] for key in self._keys])

    def element(self, number: int) -> Any:
        return dict(zip(self._keys, super().element(number), strict=True))

    def allowed(self, mask: Any) -> Bools:
        is_keyed = isinstance(mask, Mapping)
        return super().allowed([mask[key] for key in self._keys] if is_keyed else mask)


class _Array(_Product):
    """A MultiDiscrete, a MultiBinary, or a Box of whole numbers."""

    def __init__(self, space: Any, most: int) -> None:
        if isinstance(space, spaces.MultiDiscrete):
            first, counts = space.start, space.nvec.astype(float)
        elif isinstance(space, spaces.MultiBinary):
            first, counts = np.zeros(space.shape), np.full(space.shape, 2.0)
        elif isinstance(space, spaces.Box) and space.low.dtype.kind != "f":
            first, counts = space.low, space.high.astype(float) - space.low + 1
        else:
            raise _TooLargeError
        if np.log2(counts).sum() > most.bit_length():  # before building a part for every pixel
            raise _TooLargeError
        super().__init__(list(map(_Range, map(int, first.flat), map(int, counts.flat))))
        self._space: Any = space

    def number(self, element: Any) -> int:
        return super().number(np.ravel(element).tolist())

    def element(self, number: int) -> Any:
        return np.array(super().element(number), self._space.dtype).reshape(self._space.shape)

    def allowed(self, mask: Any) -> Bools:
        if _is_nested(mask):
            mask = _innermost(mask)
        elif isinstance(self._space, spaces.MultiBinary) and np.size(mask) == len(self.shape):
            # As for MultiBinary.sample: 0 and 1 fix a bit, and 2 leaves it free.
            mask = [[bit != 1, bit != 0] for bit in np.ravel(mask)]
        return super().allowed(mask)


class _Union(Numbering):
    """An element is (k, an element of part k)."""

    def __init__(self, parts: Sequence[Numbering]) -> None:
        self._parts, self._firsts = parts, [0, *itertools.accumulate(part.size for part in parts)]
        super().__init__([self._firsts[-1]])

    def number(self, element: Any) -> int:
        k = _Range(0, len(self._parts)).number(element[0])
        return self._firsts[k] + self._parts[k].number(element[1])

    def element(self, number: int) -> Any:
        k = bisect.bisect(self._firsts, number) - 1
        return k, self._parts[k].element(number - self._firsts[k])

    def allowed(self, mask: Any) -> Bools:
        if _is_nested(mask):
            mask = np.concatenate([p.allowed(m) for p, m in zip(self._parts, mask, strict=True)])
        return super().allowed(mask)


class _Text(_Union):
    """Shorter texts come first."""

    def __init__(self, space: spaces.Text) -> None:
        self._letters, self._shortest = space.characters, space.min_length  # sorted
        lengths = range(space.min_length, space.max_length + 1)
        super().__init__([_Product([_Range(0, len(self._letters))] * n) for n in lengths])

    def number(self, element: Any) -> int:
        return super().number((len(element) - self._shortest, map(self._letters.index, element)))

    def element(self, number: int) -> Any:
        return "".join(self._letters[k] for k in super().element(number)[1])


def _is_nested(mask: Any) -> bool:
    return isinstance(mask, tuple | list) and not np.isscalar(mask[0])


def _innermost(mask: Any) -> list[Any]:
    return [last for part in mask for last in _innermost(part)] if _is_nested(mask) else [mask]


def _combine(parts: Iterable[Bools]) -> Bools:
    return np.ravel(reduce(np.logical_and.outer, parts))
