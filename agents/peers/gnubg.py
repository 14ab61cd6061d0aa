"""GNU Backgammon, through the package gnubg-nn."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from tdgame.core.arrays import State
from tdgame.cube.rules import CENTRED, MAX_LENGTH, THEIRS, Cube

from .peer import CubeVerdict, Peer


class Gnubg(Peer):
    """GNU Backgammon's networks and search."""

    module = "gnubg_nn"

    def best_play(self, state: State, high: int, low: int, cube: Cube | None) -> Any:
        with self._at(cube if cube and cube.length else None):
            key = self.engine.best_move(board_of(state), high, low, self.options.depth, b=1)[1]
        mover, next_on_roll = self.engine.board_from_position_key(key)
        return np.subtract((0, *next_on_roll), (*mover[::-1], 0))

    def evaluate(self, after: State) -> Any:
        lose, *theirs, gammon, backgammon = self.engine.probabilities(
            board_of(after), self.options.depth
        )
        return 1 - lose, gammon, backgammon, *theirs

    def evaluate_cube(self, state: State, cube: Cube) -> CubeVerdict:
        """This package has no cube logic for money, so it is asked at the start of a long match."""
        asked = cube if cube.length else Cube(1 + (cube.owner != CENTRED), cube.owner, MAX_LENGTH)
        position = self.engine.key_of_board(board_of(state))
        with self._at(asked):
            answer = self.engine.evaluate_cube_decision(position, n=self.options.depth, i=1)
        doubles, takes, too_good, no_double, double_take, win = answer
        away, their_away = asked.away
        loss = (1 + self.engine.equities.value(away, max(0, their_away - asked.value))) / 2
        no_double, double_take = (
            (2 * chance - win - loss) / (win - loss) for chance in (no_double, double_take)
        )
        if too_good and cube.jacoby and cube.owner == CENTRED:
            no_double, doubles = min(no_double, 0.999), True
        return CubeVerdict(no_double, double_take, bool(doubles), bool(takes))

    @contextmanager
    def _at(self, cube: Cube | None) -> Iterator[None]:
        """Set the engine's score and cube, which are global. The player on roll is its O."""
        if cube is None:
            yield
            return
        self.engine.set.score(*cube.away, int(cube.crawford and max(cube.away) > 1))
        self.engine.set.cube(cube.value, b"X" if cube.owner == THEIRS else b"O")
        try:
            yield
        finally:
            self.engine.set.score(0, 0)


def board_of(state: State) -> Any:
    """Return the points and the bar of the opponent, then of the player on roll."""
    return np.maximum([-state[25:0:-1], state[2:27]], 0).tolist()
