"""A table as the value function of a game."""

from collections.abc import Sequence

from tdgame.core.arrays import Floats, States, Tensors
from tdgame.core.game import Game
from tdgame.search.searcher import CompiledForm

from .table import Table
from .value_function import Samples, Update, ValueFunction


class TableValue(ValueFunction):
    games_a_round = 4096

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        self.table = Table(len(game.start), len(game.outcomes), game.symmetries)

    def chances(self, states: States) -> Floats:
        return self.table.chances(states)

    def compiled_form(self) -> CompiledForm:
        return self.table.compiled_form()

    def replica(self) -> ValueFunction:
        return self  # too large to copy, so the workers share it, and only `merge` writes to it

    def fit(self, samples: Samples, update: Update) -> tuple[Samples, float]:
        """Only hand the samples on. The table is shared, so `merge` makes the update."""
        return samples, update.alpha

    def merge(self, fitted: Sequence[tuple[Samples, float]]) -> None:
        """∇V(s) is 1 for the state's own entry and 0 for all others: V(s) ← V(s) + α (G − V(s))."""
        for (states, targets), alpha in fitted:
            self.table.update(states, targets, alpha)

    def tensors(self) -> Tensors:
        return self.table.tensors()
