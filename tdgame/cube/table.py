"""The cubes of a batch of decisions, and the payoffs that they give to search."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from tdgame.core.arrays import Bools, Floats, Ints
from tdgame.core.game import Game
from tdgame.cube.equity_table import utility
from tdgame.cube.rules import Cube, CubeGame
from tdgame.cube.tree import NONE, CubeTree, grow_tree


class CubeTable:
    """Numbers some cubes, and all that doubling can make of them."""

    def __init__(self, game: CubeGame, cubes: Iterable[Cube]) -> None:
        self.game = game
        self.tree, self.cubes = grow_tree(game, cubes, partial(utility, game))
        self._rows = {cube: row for row, cube in enumerate(self.cubes)}

    def rows(self, cubes: Iterable[Cube]) -> Ints:
        return np.array([self._rows[cube] for cube in cubes], np.int64)


class Cubes(NamedTuple):
    """A cube for each of many decisions, seen by its player on roll."""

    table: CubeTable
    rows: Ints

    @classmethod
    def of(cls, game: Game, cubes: Sequence[Cube]) -> Cubes:
        table = _table(game, tuple(sorted(set(cubes))))
        return cls(table, table.rows(cubes))

    @property
    def tree(self) -> CubeTree:
        return self.table.tree

    @property
    def may_double(self) -> Bools:
        allowed: Bools = self.doubled().rows != NONE
        return allowed

    def each(self) -> list[Cube]:
        return [self.table.cubes[row] for row in self.rows.tolist()]

    def take(self, index: Ints | Bools | slice) -> Cubes:
        return Cubes(self.table, self.rows[index])

    def repeat(self, counts: Ints | int) -> Cubes:
        return Cubes(self.table, self.rows.repeat(counts))

    def flipped(self) -> Cubes:
        return Cubes(self.table, self.rows ^ 1)

    def doubled(self) -> Cubes:
        """Only for cubes that may be doubled."""
        return Cubes(self.table, self.tree.chains[self.rows, 0, 0])

    def scale(self) -> tuple[Floats, Floats]:
        """Return `middle` and `unit`, such that utility = middle + unit × normalised equity."""
        win, loss = self.tree.cash[self.rows], -self.tree.cash[self.rows ^ 1]
        return (win + loss) / 2, (win - loss) / 2

    def payoffs(self) -> Floats:
        """Return each outcome's normalised equity if the cube stays as it is, a row a decision."""
        middle, unit = self.scale()
        return (self.tree.utilities[self.rows] - middle[:, np.newaxis]) / unit[:, np.newaxis]


_table = lru_cache(maxsize=64)(CubeTable)
