"""The first baseline."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from tdgame.core.agent import Agent
from tdgame.core.arrays import Floats, Ints
from tdgame.core.moves import Moves
from tdgame.core.player import Player
from tdgame.core.settings import Settings, configure
from tdgame.core.task import Task


class Random(Player):
    """Any legal move, each as likely as the next."""

    @classmethod
    def create(cls, task: Task, options: Mapping[str, Any]) -> Agent:
        if task.kind == "game":
            return super().create(task, options)
        if task.kind == "pettingzoo":
            from tdgame.aec.actors import RandomActor

            return RandomActor.create(task, options)
        from tdgame.gym.policy import Uniform

        return Uniform(task, configure(Settings, "random", options))

    def choose(self, moves: Moves, rng: np.random.Generator) -> Ints:
        return moves.random(rng)

    def policy(self, moves: Moves) -> Floats:
        counts = np.diff(moves.first)
        return (1 / counts).repeat(counts)
