"""What TD(λ) needs of a value function. `TableValue` and `NetworkValue` are the two kinds."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from tdgame.core.arrays import Floats, Ints, States, Tensors
from tdgame.core.game import Game
from tdgame.search.evaluator import Evaluator, SearchOptions


class Minibatch(NamedTuple):
    """One of the equal parts of each worker's samples."""

    number: int = 0
    of: int = 1
    distilled: int = 0  # how many of its positions also train a pruning network


class Samples(NamedTuple):
    states: States
    targets: Floats  # the chances that each state should have

    def take(self, rows: Ints) -> Samples:
        return Samples(self.states.take(rows, axis=0), self.targets.take(rows, axis=0))

    def part(self, minibatch: Minibatch) -> Samples:
        start, end = (len(self.states) * (minibatch.number + k) // minibatch.of for k in (0, 1))
        return Samples(self.states[start:end], self.targets[start:end])


class ValueFunction(Evaluator):
    """V(s), which can learn. Workers compute gradients side by side, and one caller updates it."""

    weights: Any = None  # all that `update` changes, to send to the copies on other machines
    games_a_round: int  # for each worker, so that a round lasts under a second

    def __init__(self, game: Game) -> None:
        super().__init__(game, SearchOptions())

    @abstractmethod
    def chances(self, states: States) -> Floats:
        """V(s): the chance of each outcome for the player about to roll."""

    @abstractmethod
    def gradient(self, samples: Samples, minibatch: Minibatch, rng: np.random.Generator) -> Any:
        """Work out how to move V towards the targets, without changing it."""

    @abstractmethod
    def update(self, gradients: Sequence[Any], alpha: float) -> None:
        """Take a step of size α, along the gradients from all the workers."""

    @abstractmethod
    def tensors(self) -> Tensors:
        """Return a copy of what a model file keeps."""

    def shuffled(self, samples: Samples, rng: np.random.Generator) -> Samples:
        """Put a round's samples in the order in which to learn them."""
        return samples

    def minibatches(self, samples: int, workers: int, *, low_noise: bool) -> Iterator[Minibatch]:
        """Divide a round of so many samples into updates."""
        yield Minibatch()
