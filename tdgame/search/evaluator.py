"""A player that only evaluates positions, and gets search in return."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from tdgame.core import perspective
from tdgame.core.arrays import Floats, Ints, States
from tdgame.core.errors import InputError
from tdgame.core.moves import Moves
from tdgame.core.player import Player, Scores
from tdgame.core.settings import Settings
from tdgame.search import expectimax
from tdgame.search.deepening import deepened
from tdgame.search.effort import SearchOptions as SearchOptions
from tdgame.search.effort import has_budget
from tdgame.search.expectimax import MoveFilter
from tdgame.search.proof import ProvenScores, joined, proofs_of

if TYPE_CHECKING:
    from tdgame.search.searcher import CompiledForm

# With dice, a level changes values little and costs a lot, and among the replies errors average
# out. Without dice, one overlooked reply loses the game.
_WITH_DICE = MoveFilter(5, 0.08), MoveFilter(3, 0.04)
_WITHOUT_DICE = MoveFilter(9, np.inf)


class Evaluator(Player):
    """A player that evaluates positions, and so can search. Write `chances` or `values`."""

    Options: ClassVar[type[Settings]] = SearchOptions
    batch = 512  # positions that expectimax expands at once, which bounds its memory

    @property
    def knows_chances(self) -> bool:
        return type(self).chances is not Evaluator.chances

    def chances(self, states: States) -> Floats:
        """Return the probability of each outcome for the player about to roll, a row a state."""
        return perspective.chances_worth(self.game, np.asarray(self.values(states)))

    def values(self, states: States) -> Floats:
        """Return the expected points of the player about to roll."""
        if not self.knows_chances:
            raise InputError(f"The agent {self.name} must define `values` or `chances`.")
        return self.chances(states) @ self.game.points

    def compiled_form(self) -> CompiledForm | None:
        """Hand over `chances` as a kernel, so that a search need not return to Python for it."""
        return None

    def prune(self, moves: Moves) -> tuple[Moves, Ints]:
        """Drop hopeless moves, if that is quicker than evaluating them. Also return their rows."""
        return moves, np.arange(len(moves.after))

    def tie_breaks(self, moves: Moves) -> Floats | None:
        """Return points to add to each move's value: those of `Game.tie_breaks`, if any."""
        return None

    def move_filter(self, level: int) -> MoveFilter:
        """Say which moves a search takes to this level."""
        if not self.game.has_dice:
            return _WITHOUT_DICE
        width, margin = _WITH_DICE[level > 1]
        return MoveFilter(width, margin if self.game.players > 1 else np.inf)  # scores have no unit

    def score(self, moves: Moves, rng: np.random.Generator) -> Scores:
        return self.search(moves)

    def search(self, moves: Moves, turns: int | None = None) -> Scores:
        """Value every move. No proof needs more than `turns`, which is `max_turns` by default."""
        if not has_budget(self.options):
            scores = expectimax.score(self, moves, self.options.depth)
        elif self.game.has_dice:
            scores = joined([deepened(self, partial(_score, one)) for one in moves.each()])
        else:
            from tdgame.search.searcher import Searcher

            scores = joined(list(map(Searcher(self, turns).score, moves.each())))
        if self.knows_chances and self.game.players == 2:
            return scores
        return ProvenScores.of(scores.values, None, proofs_of(scores))

    def choose(self, moves: Moves, rng: np.random.Generator) -> Ints:
        if len(moves.after) == moves.decisions:
            return moves.first[:-1]
        if not has_budget(self.options):
            return expectimax.choose(self, moves, self.options.depth)
        from tdgame.search.searcher import Searcher

        best = self._deepest_choice if self.game.has_dice else Searcher(self).choose
        rows = [best(one) if len(one.after) > 1 else 0 for one in moves.each()]
        return moves.first[:-1] + np.array(rows, np.int64)

    def _deepest_choice(self, moves: Moves) -> int:
        return int(
            deepened(self, lambda own, depth: expectimax.best_moves(own, moves, depth))[0][0]
        )


def _score(moves: Moves, evaluator: Evaluator, depth: int) -> Scores:
    return expectimax.score(evaluator, moves, depth)


class RulesOnly(Evaluator):
    """Has no opinion and drops no move, so its search finds just the results that can be forced."""

    def chances(self, states: States) -> Floats:
        outcomes = len(self.game.outcomes)
        return np.full((len(states), outcomes), 1 / outcomes, np.float32)

    def move_filter(self, level: int) -> MoveFilter:
        return MoveFilter(self.game.max_moves, np.inf)
