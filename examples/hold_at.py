"""A rule of thumb for Pig: roll on until 20 points are at stake."""

from dataclasses import dataclass

import numpy as np

import tdgame
from tdgame.core.settings import Settings, setting, whole


@dataclass(frozen=True)
class HoldAtOptions(Settings):
    stake: int = setting(20, whole(2, 100), "hold once this much is at stake")


class HoldAt(tdgame.Player):
    """Plays Pig by holding at 20 points, or at `hold-at:stake=25`."""

    Options = HoldAtOptions

    def __init__(self, game, options):
        if game.name != "pig":
            raise tdgame.InputError(f"hold-at plays pig, not {game.name}.")
        super().__init__(game, options)

    def choose(self, moves, rng):
        rolls_on = moves.again & (moves.after[:, 2] < self.options.stake)
        return moves.best(rolls_on.astype(np.float32))  # among equals the first, which is hold
