"""The observations and actions of PettingZoo's own grid games."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from tdgame.core.arrays import State
from tdgame.core.controls import Controls, Turn
from tdgame.core.errors import InputError

if TYPE_CHECKING:
    from .grid import GridGame

_PLANES = np.array([[0, 0], [1, 0], [0, 1]], np.int8)  # for a cell of 0, 1 and −1


class GridControls(Controls):
    """Action a is square a or column a, which is free if cell a is."""

    game: GridGame
    bounds = (0, 1)

    def __init__(self, game: GridGame) -> None:
        super().__init__(game)
        self.seats = game.seats

    def legal(self, turn: Turn) -> list[int]:
        return [place for place, cell in enumerate(turn.state[: self.actions].tolist()) if not cell]

    def observe(self, turn: Turn) -> Any:
        return _PLANES.take(turn.state.reshape(self.game.shape), axis=0)

    def watch(self, state: State) -> Any:
        return super().watch(-state)

    def read(self, observation: Any) -> Turn:
        own, theirs = observation.reshape(-1, 2).T
        if own @ theirs:
            raise InputError("This observation has both players' marks in one cell.")
        return Turn(own - theirs, (0,))
