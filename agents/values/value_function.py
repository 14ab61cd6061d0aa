"""What TD(λ) needs of a value function. `TableValue` and `NetworkValue` are the two kinds."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Sequence
from threading import Event
from typing import Any, NamedTuple

import numpy as np

from tdgame.core.arrays import Floats, Ints, States, Tensors
from tdgame.core.game import Game
from tdgame.search.evaluator import Evaluator, SearchOptions


class Samples(NamedTuple):
    states: States
    targets: Floats  # the chances that each state should have

    def take(self, rows: Ints) -> Samples:
        return Samples(self.states.take(rows, axis=0), self.targets.take(rows, axis=0))


class Update(NamedTuple):
    """How to learn from a round's samples."""

    alpha: float
    low_noise: bool  # whether the targets are free of the luck of the dice
    rng: np.random.Generator
    stop: Event


class ValueFunction(Evaluator):
    """V(s), which can learn. Each worker fits a replica, and the original merges their results."""

    weights: Any = None  # all that learning changes, to send to the replicas
    games_a_round: int  # for each worker, so that a round lasts under a second

    def __init__(self, game: Game) -> None:
        super().__init__(game, SearchOptions())

    @abstractmethod
    def chances(self, states: States) -> Floats:
        """V(s): the chance of each outcome for the player about to roll."""

    @abstractmethod
    def replica(self) -> ValueFunction:
        """Return one that a worker may fit while others fit theirs."""

    @abstractmethod
    def fit(self, samples: Samples, update: Update) -> Any:
        """Learn from the targets with the step size α, and return what `merge` needs for that."""

    @abstractmethod
    def merge(self, fitted: Sequence[Any]) -> None:
        """Take over what all the replicas have learned in a round."""

    @abstractmethod
    def tensors(self) -> Tensors:
        """Return a copy of what a model file keeps."""
