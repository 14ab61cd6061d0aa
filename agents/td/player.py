"""The agent that plays by a trained network, with the aids that self-play does without."""

from typing import Any

import numpy as np

from tdgame.agents.values import pruning
from tdgame.agents.values.network_value import NetworkValue
from tdgame.core.arrays import Floats, Ints, States
from tdgame.core.game import Game
from tdgame.core.moves import Moves
from tdgame.search import expectimax
from tdgame.search.effort import looks_ahead
from tdgame.search.evaluator import Evaluator
from tdgame.search.searcher import CompiledForm


class NetworkPlayer(Evaluator):
    def __init__(self, value: NetworkValue, options: Any, *, prunes_own_moves: bool) -> None:
        """Unless it `prunes_own_moves`, the pruning network only shortlists replies in a search."""
        super().__init__(value.game, options)
        self.value, self.prunes_own_moves = value, prunes_own_moves

    def chances(self, states: States) -> Floats:
        chances = self.value.chances(states)
        self.game.correct(states, chances)
        return chances

    def compiled_form(self) -> CompiledForm:
        form = self.value.compiled_form()
        corrects = getattr(self.game.correct, "__func__", None) is not Game.correct
        return form._replace(correct=self.game.correct) if corrects else form

    def prune(self, moves: Moves) -> tuple[Moves, Ints]:
        if self.value.pruner is None:
            return super().prune(moves)
        keep = pruning.FOR_PLAY if self.prunes_own_moves else pruning.FOR_REPLIES
        return pruning.shortlist(
            self.value.pruner, self.game, moves, keep, self.game.tie_breaks(moves)
        )

    def tie_breaks(self, moves: Moves) -> Floats | None:
        thousandths = self.game.tie_breaks(moves)
        return None if thousandths is None else thousandths / 1000

    def choose(self, moves: Moves, rng: np.random.Generator) -> Ints:
        is_forced = len(moves.after) == moves.decisions
        if self.prunes_own_moves and not (looks_ahead(self.options) or is_forced):
            return expectimax.best_pruned_moves(self, moves)[0]
        return super().choose(moves, rng)
