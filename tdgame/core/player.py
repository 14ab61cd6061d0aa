"""Agents for games whose rules we know. They decide for whole batches of positions at once."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar

import numpy as np

from tdgame.core import search
from tdgame.core.agent import Agent
from tdgame.core.arrays import Floats, Ints, States
from tdgame.core.errors import InputError
from tdgame.core.game import Game
from tdgame.core.moves import Moves
from tdgame.core.search import Scores
from tdgame.core.settings import Settings, setting, whole
from tdgame.core.task import Task


class Player(Agent):
    """Plays a `Game`. Write `score`, or only `choose` if it cannot say what moves are worth."""

    def __init__(self, game: Game, options: Any) -> None:
        super().__init__(game, options)
        self.game = game
        self.rng = np.random.default_rng()  # for `act`; every other caller brings its own
        self._plan: dict[Any, tuple[Moves, int]] = {}  # the rest of a move of several steps

    @classmethod
    def create(cls, task: Task, options: Mapping[str, Any]) -> Agent:
        if not isinstance(task, Game):
            raise InputError(
                f"{cls.__name__.lower()} needs a game's rules, and {task.name} is an environment "
                "that can only be stepped. Use random, or a model trained on it."
            )
        return super().create(task, options)

    def score(self, moves: Moves, rng: np.random.Generator) -> Scores:
        """Value every move for its mover."""
        raise InputError(f"{self.name} does not value moves. Use an agent such as pretrained.")

    def choose(self, moves: Moves, rng: np.random.Generator) -> Ints:
        """Return the row of the move to play in each decision."""
        return moves.best(self.score(moves, rng).values)

    def policy(self, moves: Moves) -> Floats | None:
        """Return the chance of playing each move, if it chooses at random by known odds."""
        return None

    def act(self, observation: Any) -> int:
        return self.game.controls.act(observation, partial(self.choose, rng=self.rng), self._plan)


@dataclass(frozen=True)
class SearchOptions(Settings):
    depth: int = setting(0, whole(0, search.MAX_DEPTH), "turns to look ahead")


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
        scores = search.score(self, moves, self.options.depth)
        return scores if self.knows_chances else Scores(scores.values, None)

    def choose(self, moves: Moves, rng: np.random.Generator) -> Ints:
        return search.choose(self, moves, self.options.depth)
