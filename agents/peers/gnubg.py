"""GNU Backgammon, through the package gnubg-nn."""

from typing import Any

import numpy as np

from tdgame.core.arrays import State

from .peer import Peer


class Gnubg(Peer):
    """GNU Backgammon's networks and search."""

    module = "gnubg_nn"

    def best_play(self, state: State, high: int, low: int) -> Any:
        key = self.engine.best_move(board_of(state), high, low, self.options.depth, b=1)[1]
        mover, next_on_roll = self.engine.board_from_position_key(key)
        return np.subtract((0, *next_on_roll), (*mover[::-1], 0))

    def judge(self, after: State) -> Any:
        lose, *theirs, gammon, backgammon = self.engine.probabilities(
            board_of(after), self.options.depth
        )
        return 1 - lose, gammon, backgammon, *theirs


def board_of(state: State) -> Any:
    """Return the points and the bar of the opponent, then of the player on roll."""
    return np.maximum([-state[25:0:-1], state[2:27]], 0).tolist()
