"""The rules of the doubling cube, for money and in a match."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

import numpy as np

from tdgame.core.arrays import Floats, States
from tdgame.core.errors import InputError
from tdgame.core.game import Game
from tdgame.core.settings import whole
from tdgame.core.task import Task

OWN, CENTRED, THEIRS = 1, 0, -1
MAX_LENGTH = 25  # points in a match
MAX_VALUE = 2**15  # the highest cube that a Match ID can hold


class CubeGame(Game):
    """A game that may be played with a cube. Its players alternate, and it has no draws."""

    match_equities: Path | None = None  # a published table, if the game has one
    # Otherwise the table follows from these two. Both describe strong play without a cube.
    win_shares: tuple[float, ...]  # how wins divide among the winning outcomes, the best first
    opening_spread: float  # the standard deviation of the chance to win, when one may first double

    def cube_efficiency(self, states: States) -> Floats:
        """Return Janowski's x: 1 if chances move smoothly from here, and 0 if one roll decides."""
        return np.full(len(states), 2 / 3, np.float32)


class Cube(NamedTuple):
    """The cube and the score, as the player on roll sees them."""

    value: int = 1
    owner: int = CENTRED
    length: int = 0  # of the match, or 0 for money
    score: tuple[int, int] = (0, 0)  # own, then theirs; only a match keeps one
    crawford: bool = False  # whether this is the Crawford game, in which nobody may double
    jacoby: bool = False  # whether gammons count only once the cube has been turned
    limit: int = MAX_VALUE

    @property
    def away(self) -> tuple[int, int]:
        """The points that each side still needs in a match."""
        return self.length - self.score[0], self.length - self.score[1]

    @property
    def is_over(self) -> bool:
        return bool(self.length) and min(self.away) <= 0

    @property
    def may_double(self) -> bool:
        """The cube is dead for a player who would already win the match with this game."""
        is_dead = self.value >= self.limit or (self.length and self.value >= self.away[0])
        return self.owner != THEIRS and not (self.crawford or is_dead)

    def flipped(self) -> Cube:
        """The same, as the other player sees it."""
        return self._replace(owner=-self.owner, score=(self.score[1], self.score[0]))

    def doubled(self) -> Cube:
        """After the player on roll has doubled, and the other has taken."""
        return self._replace(value=2 * self.value, owner=THEIRS)

    def beavered(self) -> Cube:
        """After the player on roll has doubled, and the other has redoubled and kept the cube."""
        return self.doubled().doubled()

    def points(self, result: float) -> int:
        """Return what a game's result scores: ±1, ±2 for a gammon and so on. A pass counts as 1."""
        if self.jacoby and self.owner == CENTRED:
            result = max(-1, min(result, 1))
        return self.value * round(result)

    def next_game(self, points: int) -> Cube:
        """After the player on roll has won these points, or lost them if they are negative."""
        if not self.length:
            return Cube(jacoby=self.jacoby, limit=self.limit)
        score = self.score[0] + max(points, 0), self.score[1] + max(-points, 0)
        crawford = max(self.score) < max(score) == self.length - 1
        crawford |= self.crawford and not points
        return Cube(1, CENTRED, self.length, score, crawford, limit=self.limit)


def starting_cube(
    game: Task, cube: bool = False, jacoby: bool = False, match: int | str | None = None
) -> Cube | None:
    """Check a user's choice of stakes, and return the first game's cube, or None without one."""
    if not (cube or jacoby or match is not None):
        return None
    if not isinstance(game, CubeGame):
        raise InputError(
            f"{game.name} has no doubling cube. Leave out --cube, --jacoby and --match."
        )
    if match is None:
        if not cube:
            raise InputError("The Jacoby rule is for money play with the cube. Add --cube.")
        return Cube(jacoby=bool(jacoby))
    if jacoby:
        raise InputError("The Jacoby rule is for money play, not for a match. Leave out --jacoby.")
    try:
        return Cube(length=whole(1, MAX_LENGTH)(match))
    except (TypeError, ValueError):
        raise InputError(f"A match has 1 to {MAX_LENGTH} points, not {match!r}.") from None
