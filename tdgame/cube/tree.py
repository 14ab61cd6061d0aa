"""The states that some cubes can reach in a game, numbered, as arrays for compiled code."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from tdgame.core.arrays import Floats, Ints
from tdgame.cube.rules import Cube, CubeGame

LINKS = 7  # doubles that are looked ahead: enough for any match, and within 0.001 for money
NONE = -1


class CubeTree(NamedTuple):
    """A row for each state, seen by the player on roll. Row r ^ 1 is the other player's view.

    A utility is points for money, and in a match the chance to win it, from −1 to 1.
    """

    utilities: Floats  # of each outcome
    cash: Floats  # the utility of a single win, which is also that of the opponent's pass
    # The rows after each further double, or NONE. In chains[r, 0] the player on roll doubles
    # first, and in chains[r, 1] the other one.
    chains: Ints


def grow_tree(
    game: CubeGame, roots: Iterable[Cube], utility: Callable[[Cube, int], float]
) -> tuple[CubeTree, list[Cube]]:
    """Return the tree, and the cube of each row. `utility` values the points won in a game."""
    cubes: list[Cube] = []
    rows: dict[Cube, int] = {}

    def row_of(cube: Cube) -> int:
        if cube not in rows:
            rows[cube.flipped()], rows[cube] = len(cubes) + 1, len(cubes)
            cubes.extend([cube, cube.flipped()])
        return rows[cube]

    for root in roots:
        row_of(root)
    doubled: list[int] = []
    while len(doubled) < len(cubes):
        cube = cubes[len(doubled)]
        doubled.append(row_of(cube.doubled()) if cube.may_double else NONE)

    chains = np.empty((len(cubes), 2, LINKS), np.int64)
    mine = np.array([*doubled, NONE])  # the spare entry keeps NONE as it is
    after_theirs = mine[np.arange(len(cubes)) ^ 1]
    theirs = np.append(np.where(after_theirs == NONE, NONE, after_theirs ^ 1), NONE)
    for first in 0, 1:
        reached = np.arange(len(cubes))
        for link in range(LINKS):
            chains[:, first, link] = reached = (mine, theirs)[(first + link) % 2][reached]
    results = [*game.points.tolist(), 1]
    table = np.array([[utility(cube, cube.points(r)) for r in results] for cube in cubes], float)
    return CubeTree(table[:, :-1].copy(), table[:, -1].copy(), chains), cubes
