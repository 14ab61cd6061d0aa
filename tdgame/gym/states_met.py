"""A table with a row for each state met, where a space is too large to give each state one."""

from __future__ import annotations

import copy
import hashlib
from collections.abc import Iterator
from typing import Any

import numpy as np
from gymnasium import Space, spaces
from gymnasium.vector.utils import iterate

from tdgame.core.arrays import Ints, Tensors
from tdgame.gym.numbering import MISFIT
from tdgame.gym.task import GymTask

KEY_BYTES = 16  # of a state's digest: among 10¹² states, the chance of a collision is 10⁻¹⁵


class StatesMet:
    """Row 0 is never learned, and stands for every state that has not been met."""

    active = 1

    def __init__(self, task: GymTask, keys: Ints | None = None) -> None:
        self._task, self._space = task, task.env.observation_space
        self._rows = {key.tobytes(): row for row, key in enumerate(() if keys is None else keys, 1)}

    @property
    def size(self) -> int:
        return len(self._rows) + 1

    def encode(self, observation: Any, rows: Ints, add: bool = False) -> None:
        digest = hashlib.blake2b(digest_size=KEY_BYTES)
        try:
            for piece in _pieces(self._space, observation):
                digest.update(len(piece).to_bytes(8) + piece)
        except (*MISFIT, AttributeError):
            raise self._task.bad_observation(observation) from None
        key = digest.digest()
        rows[0] = self._rows.setdefault(key, self.size) if add else self._rows.get(key, 0)

    def absorb(self, other: StatesMet) -> Ints:
        """Add another table's states, and return the row here of each of its rows."""
        return np.array([0, *(self._rows.setdefault(key, self.size) for key in other._rows)])

    def tensors(self) -> Tensors:
        return {"states": np.frombuffer(b"".join(self._rows), np.uint8).reshape(-1, KEY_BYTES)}

    def __copy__(self) -> StatesMet:
        twin = StatesMet(self._task)
        twin._rows = copy.copy(self._rows)
        return twin


def leaves(space: Space[Any], element: Any) -> Iterator[tuple[Space[Any] | None, Any]]:
    """Yield the arrays, numbers and texts in an element, each with its space if it has one."""
    parts: Any
    if isinstance(space, spaces.Dict):
        parts = [(part, element[key]) for key, part in sorted(space.items(), key=_by_name)]
    elif isinstance(space, spaces.Tuple):
        parts = zip(space.spaces, element, strict=True)
    elif isinstance(space, spaces.OneOf):
        yield None, int(element[0])
        parts = [(space.spaces[element[0]], element[1])]
    elif isinstance(space, spaces.Sequence):
        items = iterate(space.stacked_feature_space, element) if space.stack else element
        parts = [(space.feature_space, item) for item in items]
        yield None, len(parts)
    elif isinstance(space, spaces.Graph):
        parts = []
        yield from ((None, array) for array in element)
    else:
        parts = []
        yield space, element
    for part, item in parts:
        yield from leaves(part, item)


def _by_name(item: tuple[str, Any]) -> str:
    return str(item[0])


def _pieces(space: Space[Any], observation: Any) -> Iterator[bytes]:
    """Yield the same bytes for equal observations, be they lists, or arrays of any type."""
    for part, item in leaves(space, observation):
        if isinstance(part, spaces.Box | spaces.MultiBinary | spaces.MultiDiscrete):
            numbers: Any = np.reshape(item, part.shape)
            typed = numbers.astype(part.dtype, copy=False)
            if typed.dtype.kind == "f":
                typed = typed + 0.0  # −0 is 0
            elif typed is not numbers and (typed != numbers).any():
                raise ValueError(item)
            yield typed.tobytes()
        elif isinstance(part, spaces.Discrete):
            if not part.start <= (whole := int(item)) == item or whole - int(part.start) >= part.n:
                raise ValueError(item)
            yield b"%d" % whole
        else:
            yield _plain(item).encode(errors="backslashreplace")


def _plain(item: Any) -> str:
    """Write a text, or an element of the user's own kind of space, by its content alone."""
    if isinstance(item, np.ndarray | np.generic):
        item = item.tolist()
    if isinstance(item, tuple | list):
        return f"[{','.join(map(_plain, item))}]"
    if isinstance(item, set | frozenset | dict):
        return _plain(sorted(map(_plain, item.items() if isinstance(item, dict) else item)))
    text = repr(item)
    return _plain(vars(item)) if text == object.__repr__(item) else text  # never by its address
