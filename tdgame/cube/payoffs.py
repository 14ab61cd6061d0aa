"""What search needs to value positions with the cube."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from tdgame.core.arrays import Bools, Floats, Ints, States
from tdgame.core.game import ONGOING
from tdgame.core.moves import Moves
from tdgame.cube import janowski
from tdgame.cube.table import Cubes
from tdgame.cube.tree import LINKS


class CubePayoffs(NamedTuple):
    """Adds to each position's chances its equity for each state of the cube: see `janowski`."""

    cubes: Cubes
    columns: int

    @classmethod
    def for_search(cls, cubes: Cubes, depth: int) -> CubePayoffs:
        """Each turn of the search may bring one more double, and so may its last position."""
        return cls(cubes, 1 + 2 * min(depth + 1, LINKS))

    def take(self, rows: Ints | Bools | slice) -> CubePayoffs:
        return CubePayoffs(self.cubes.take(rows), self.columns)

    def repeat(self, counts: Ints | int) -> CubePayoffs:
        return CubePayoffs(self.cubes.repeat(counts), self.columns)

    def after(self, moves: Moves) -> CubePayoffs:
        return CubePayoffs(self.cubes.flipped(), self.columns)

    def estimates(self, states: States, chances: Floats) -> Floats:
        table, outcomes = self.cubes.table, chances.shape[1]
        estimates = np.empty((len(states), outcomes + self.columns), np.float32)
        estimates[:, :outcomes] = chances
        efficiency = table.game.cube_efficiency(states)
        janowski.no_double_equities(table.tree, self.cubes.rows, efficiency, estimates)
        return estimates

    def for_mover(self, moves: Moves, ahead: Floats, estimates: Floats, values: Floats) -> None:
        cubes = self.cubes
        janowski.equities_after_moves(
            cubes.tree, cubes.rows, moves.outcome, ahead, estimates, values
        )


def cubeful_values(moves: Moves, chances: Floats, cubes: Cubes) -> Floats:
    """Turn the mover's chances after each move into its equity, without any search."""
    own = CubePayoffs.for_search(cubes, 0).repeat(np.diff(moves.first))
    going, values = moves.outcome == ONGOING, np.empty(len(chances), np.float32)
    ahead = own.after(moves).take(going).estimates(moves.after[going], chances[going, ::-1])
    own.for_mover(
        moves,
        ahead,
        np.hstack([chances, np.empty((len(chances), own.columns), np.float32)]),
        values,
    )
    return values
