"""Exact equities for money with the cube, in a game that is small enough to solve.

Per unit of the cube a position has four values: with the cube owned, centred, centred under the
Jacoby rule, or the opponent's. Value iteration finds all four together.
"""

import threading
from functools import cache

import numpy as np

from tdgame.core.arrays import Floats, Ints, States
from tdgame.core.errors import InputError
from tdgame.core.game import ONGOING, Game
from tdgame.core.moves import Moves
from tdgame.core.player import Player, Scores
from tdgame.cube.decision import CubeDecisions
from tdgame.cube.players import CubePlayer
from tdgame.cube.rules import CENTRED, OWN, Cube
from tdgame.cube.table import Cubes
from tdgame.jit.compiler import kernel
from tdgame.jit.index import MISSING, StateIndex
from tdgame.solver.solver import solve_if_small
from tdgame.solver.sweeps import TOLERANCE, Block, back_up

# The kinds of cube, and how the other player sees each.
_OWN, _CENTRED, _JACOBY, _THEIRS = range(4)
_FLIPPED = (_THEIRS, _CENTRED, _JACOBY, _OWN)
_ROOM = 64  # a limit on the cube that is this many times its value changes nothing that shows
_BLOCK = 2048  # positions


class ExactCubePlayer(CubePlayer):
    def __init__(self, player: Player) -> None:
        super().__init__(player)
        if not solve_if_small(player.game):
            raise InputError(
                f"{player.game.name} is too large to solve with the cube. Use pretrained."
            )

    def score(self, moves: Moves, cubes: Cubes) -> Scores:
        kinds = self._kinds(cubes).repeat(np.diff(moves.first))
        values = np.where(kinds == _JACOBY, *_results(self.game, moves.outcome))
        going = moves.outcome == ONGOING
        theirs = _solution(self.game).no_double(moves.after[going])
        values[going] = 0 - _best(theirs, np.take(_FLIPPED, kinds[going])).values
        return Scores(values, None)

    def decide(self, states: States, cubes: Cubes) -> CubeDecisions:
        kinds = self._kinds(cubes)
        return _best(_solution(self.game).no_double(states), kinds)

    def check(self, cube: Cube) -> None:
        if cube.length or cube.limit < _ROOM * cube.value:
            where = "at a match score" if cube.length else "this near the cube's limit"
            raise InputError(f"perfect is exact for money, and not {where}. Use pretrained.")

    def _kinds(self, cubes: Cubes) -> Ints:
        kinds = np.empty(len(cubes.table.cubes), np.int64)
        for row in np.unique(cubes.rows):
            self.check(cube := cubes.table.cubes[row])
            centred = _JACOBY if cube.jacoby else _CENTRED
            kinds[row] = {OWN: _OWN, CENTRED: centred}.get(cube.owner, _THEIRS)
        return kinds[cubes.rows]


class _Solution:
    """The values of the positions met so far. A new position is solved with all that follows it."""

    def __init__(self, game: Game) -> None:
        self._game, self._index = game, StateIndex(len(game.start))
        self._values, self._no_double = np.zeros((2, len(_FLIPPED), 0))
        self._lock = threading.Lock()

    def no_double(self, states: States) -> Floats:
        """Return a row for each kind of cube, with the equity of each unfinished state."""
        with self._lock:
            if (self._index.find(states) == MISSING).any():
                self._solve(states)
            return self._no_double[:, self._index.find(states)]

    def _solve(self, states: States) -> None:
        game, index, done = self._game, self._index, len(self._index)
        index.add(states)
        blocks, ends, results = [], [np.empty(0, np.int64)], [np.empty(0, np.int8)]
        while done < len(index):
            numbers, done = np.arange(done, end := min(done + _BLOCK, len(index))), end
            numbers = np.setdiff1d(numbers, np.concatenate(ends))
            moves = game.rules.expand_all_rolls(index.at(numbers))
            after, over = index.add(moves.after), moves.outcome != ONGOING
            ended, first = np.unique(after[over], return_index=True)
            ends.append(ended)
            results.append(moves.outcome[over][first])
            edges = (2 * after).astype(np.int32)
            blocks.append(Block(numbers, moves.first, edges, np.empty(0), np.empty(0)))
        room = (0, 0), (0, len(index) - self._values.shape[1])
        self._values, self._no_double = np.pad(self._values, room), np.pad(self._no_double, room)
        single, full = _results(game, np.concatenate(results))
        self._values[:, np.concatenate(ends)] = -np.array([full, full, single, full])
        change = np.inf
        while change > TOLERANCE:
            change = max(_sweep(b, game.odds, self._values, self._no_double) for b in blocks[::-1])


_solution = cache(_Solution)


def _results(game: Game, outcomes: Ints) -> tuple[Floats, Floats]:
    """Return the outcomes' points under the Jacoby rule, and without it."""
    points = game.points[outcomes].astype(float)
    return points.clip(-1, 1), points


def _best(no_double: Floats, kinds: Ints) -> CubeDecisions:
    own = no_double[kinds, np.arange(len(kinds))]
    return CubeDecisions.of(own, 2 * no_double[_THEIRS], kinds != _THEIRS, None)


@kernel
def _sweep(block: Block, odds: Floats, values: Floats, no_double: Floats) -> float:
    """Update the values in place, last state first, and return the largest change."""
    change = 0.0
    for i in range(len(block.states) - 1, -1, -1):
        state = block.states[i]
        for kind in range(_THEIRS, -1, -1):
            value = no_double[kind, state] = back_up(block, i, odds, values[_FLIPPED[kind]])
            if kind != _THEIRS:
                value = max(value, min(2 * no_double[_THEIRS, state], 1.0))
            change = max(change, abs(value - values[kind, state]))
            values[kind, state] = value
    return change
