"""A table as the value function of a game."""

from collections.abc import Sequence

import numpy as np

from tdgame.core.arrays import Floats, States, Tensors
from tdgame.core.game import Game
from tdgame.search.searcher import CompiledForm

from .table import Table
from .value_function import Minibatch, Samples, ValueFunction


class TableValue(ValueFunction):
    games_a_round = 4096

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        self.table = Table(len(game.start), len(game.outcomes), game.symmetries)

    def chances(self, states: States) -> Floats:
        return self.table.chances(states)

    def compiled_form(self) -> CompiledForm:
        return self.table.compiled_form()

    def gradient(self, samples: Samples, minibatch: Minibatch, rng: np.random.Generator) -> Samples:
        """∇V(s) is 1 for the state's own entry and 0 for all others, so the samples say it all."""
        return samples

    def update(self, gradients: Sequence[Samples], alpha: float) -> None:
        for states, targets in gradients:
            self.table.update(states, targets, alpha)

    def tensors(self) -> Tensors:
        return self.table.tensors()
