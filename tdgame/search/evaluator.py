"""A player that only evaluates positions, and gets search in return."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from tdgame.core.arrays import Floats, Ints, States
from tdgame.core.errors import InputError
from tdgame.core.moves import Moves
from tdgame.core.player import Player, Scores
from tdgame.core.settings import Settings, setting, whole
from tdgame.search import expectimax


@dataclass(frozen=True)
class SearchOptions(Settings):
    depth: int = setting(0, whole(0, expectimax.MAX_DEPTH), "turns to look ahead")


class Evaluator(Player):
    """A player that judges positions, and so can search. Write `chances` or `values`."""

    Options: ClassVar[type[Settings]] = SearchOptions
    is_hasty = False  # whether `candidates` also serves for its own moves at depth 0

    @property
    def knows_chances(self) -> bool:
        return type(self).chances is not Evaluator.chances

    def chances(self, states: States) -> Floats:
        """Return the probability of each outcome for the player about to roll, a row a state."""
        # The mix of the best and the worst outcome that has the right value serves for search.
        chances = np.zeros((len(states), len(self.game.outcomes)), np.float32)
        chances[:, 0] = 0.5 + 0.5 * np.asarray(self.values(states)) / self.game.points[0]
        chances[:, -1] = 1 - chances[:, 0]
        return chances

    def values(self, states: States) -> Floats:
        """Return the expected points of the player about to roll."""
        if not self.knows_chances:
            raise InputError(f"The agent {self.name} must define `values` or `chances`.")
        return self.chances(states) @ self.game.points

    def candidates(self, moves: Moves) -> tuple[Moves, Ints] | None:
        """Drop hopeless moves faster than `chances` could, if there is a way: see `shortlist`."""
        return None

    def nudges(self, moves: Moves) -> Floats | None:
        """Return points to add to each move's value: a few to settle a tie, −inf to rule it out."""
        return None

    def score(self, moves: Moves, rng: np.random.Generator) -> Scores:
        scores = expectimax.score(self, moves, self.options.depth)
        return scores if self.knows_chances else Scores(scores.values, None)

    def choose(self, moves: Moves, rng: np.random.Generator) -> Ints:
        return expectimax.choose(self, moves, self.options.depth)
