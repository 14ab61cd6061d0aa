"""Nannon's actions: the spot that a checker leaves, 0 for home, or 7 to pass."""

from typing import Any

import numpy as np

from tdgame.core.arrays import State
from tdgame.core.controls import Controls, Turn
from tdgame.core.game import Game

from .rules import SPOTS, can_move

PASS = SPOTS + 1


class NannonControls(Controls):
    """An observation is the state, then the die or 0."""

    bounds = (-3, 6)

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        self.actions = PASS + 1

    def begin(self, state: State, roll: int) -> Turn:
        return Turn(state, (roll + 1,))

    def roll(self, turn: Turn) -> int:
        return turn.dice[0] - 1

    def legal(self, turn: Turn) -> list[int]:
        return [spot for spot in range(PASS) if can_move(turn.state, spot, turn.dice[0])] or [PASS]

    def observe(self, turn: Turn) -> Any:
        return np.array([*turn.state.tolist(), sum(turn.dice)], np.int8)

    def watch(self, state: State) -> Any:
        return super().watch(-state[::-1])

    def read(self, observation: Any) -> Turn:
        die = int(observation[-1])
        return Turn(observation[:-1].copy(), (die,) if die > 0 else ())
