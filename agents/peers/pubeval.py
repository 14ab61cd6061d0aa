"""Pubeval, Tesauro's public benchmark player, through the package gnubg-nn."""

from typing import Any

import numpy as np

from tdgame.core.arrays import State
from tdgame.cube.rules import Cube

from .gnubg import board_of
from .peer import Engine


class Pubeval(Engine):
    """Tesauro's linear benchmark player, of about intermediate strength."""

    module = "gnubg_nn"

    def best_play(self, state: State, high: int, low: int, cube: Cube | None) -> Any:
        other, mover = board_of(state)
        steps = self.engine.pub_best_move([other, mover], high, low)
        for source, target in zip(steps[::2], steps[1::2], strict=True):  # off is below 0
            mover[source] -= 1
            if target >= 0:
                mover[target] += 1
                other[-1], other[23 - target] = other[-1] + other[23 - target], 0
        return np.subtract((0, *other), (*mover[::-1], 0))
