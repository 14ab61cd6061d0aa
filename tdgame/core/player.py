"""Agents for games whose rules we know. They decide for whole batches of positions at once."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from tdgame.core.agent import Agent
from tdgame.core.arrays import Floats, Ints
from tdgame.core.errors import InputError
from tdgame.core.game import Game
from tdgame.core.moves import Moves
from tdgame.core.task import Task


class Scores(NamedTuple):
    """What moves are worth to their mover."""

    values: Floats  # expected points
    chances: Floats | None  # of each outcome, a row a move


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

    @property
    def can_score(self) -> bool:
        return type(self).score is not Player.score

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
