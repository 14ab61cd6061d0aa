"""The first baseline."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from tdgame.core.agent import Agent
from tdgame.core.arrays import Ints
from tdgame.core.moves import Moves
from tdgame.core.player import Player
from tdgame.core.task import Task


class Random(Player):
    """Any legal move, each as likely as the next."""

    @classmethod
    def create(cls, task: Task, options: Mapping[str, Any]) -> Agent:
        return super().create(task, options)

    def choose(self, moves: Moves, rng: np.random.Generator) -> Ints:
        return moves.random(rng)
