"""The class that an author subclasses to write a game in ordinary Python."""

from collections.abc import Iterable, Sequence
from typing import Any, Self


class Board:
    """A game whose object is its position.

    `__init__` sets up the game, and its keyword arguments are the game's options. The attributes
    that `play` changes are the state: whole numbers, booleans, and lists or arrays of them that
    keep their shape.

    A subclass may also have `dice`, a dict of each throw's value and weight; `odds(self)`, the
    weights in this position; `grid`, which is drawn; and `__str__`.
    """

    __slots__ = ("__dict__", "_made_with")  # a slot, to keep it out of the position
    _made_with: tuple[tuple[Any, ...], dict[str, Any]]

    players = 2
    player = 0  # whose turn it is, which `play` sets
    roll: Any = None  # the throw before this move, which is one of the keys of `dice`

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        board = super().__new__(cls)
        board._made_with = args, kwargs
        return board

    def moves(self) -> Iterable[Any]:
        """List the legal moves: numbers, tuples or strings. With none, the player passes."""
        raise NotImplementedError

    def play(self, move: Any) -> None:
        """Change the position."""
        raise NotImplementedError

    def result(self) -> Sequence[float] | None:
        """Return None until the game is over, and then a score for each player."""
        raise NotImplementedError
