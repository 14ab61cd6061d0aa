"""A player that only evaluates positions, and gets search in return."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from tdgame.core import perspective
from tdgame.core.arrays import Floats, Ints, States
from tdgame.core.errors import InputError
from tdgame.core.moves import Moves
from tdgame.core.player import Player, Scores
from tdgame.core.settings import Settings, setting, whole
from tdgame.search import expectimax
from tdgame.search.expectimax import MoveFilter

# With dice, a level changes values little and costs a lot, and among the replies errors average
# out. Without dice, one overlooked reply loses the game.
_WITH_DICE = MoveFilter(5, 0.08), MoveFilter(3, 0.04)
_WITHOUT_DICE = MoveFilter(9, np.inf)


@dataclass(frozen=True)
class SearchOptions(Settings):
    depth: int = setting(0, whole(0, expectimax.MAX_DEPTH), "turns to look ahead")


class Evaluator(Player):
    """A player that evaluates positions, and so can search. Write `chances` or `values`."""

    Options: ClassVar[type[Settings]] = SearchOptions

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

    def prune(self, moves: Moves) -> tuple[Moves, Ints]:
        """Drop hopeless moves, if that is quicker than evaluating them. Also return their rows."""
        return moves, np.arange(len(moves.after))

    def tie_breaks(self, moves: Moves) -> Floats | None:
        """Return points to add to each move's value: a few to settle a tie, −inf to rule it out."""
        return None

    def move_filter(self, level: int) -> MoveFilter:
        """Say which moves a search takes to this level."""
        if not self.game.has_dice:
            return _WITHOUT_DICE
        width, margin = _WITH_DICE[level > 1]
        return MoveFilter(width, margin if self.game.players > 1 else np.inf)  # scores have no unit

    def score(self, moves: Moves, rng: np.random.Generator) -> Scores:
        scores = expectimax.score(self, moves, self.options.depth)
        is_readable = self.knows_chances and self.game.players == 2
        return scores if is_readable else Scores(scores.values, None)

    def choose(self, moves: Moves, rng: np.random.Generator) -> Ints:
        if len(moves.after) == moves.decisions:
            return moves.first[:-1]
        return expectimax.best_moves(self, moves, self.options.depth)[0]


class RulesOnly(Evaluator):
    """Has no opinion and drops no move, so its search finds just the results that can be forced."""

    def chances(self, states: States) -> Floats:
        outcomes = len(self.game.outcomes)
        return np.full((len(states), outcomes), 1 / outcomes, np.float32)

    def move_filter(self, level: int) -> MoveFilter:
        return MoveFilter(self.game.max_moves, np.inf)
