"""Exploration in self-play: ε-greedy moves, random openings and exploring starts."""

import numpy as np

from tdgame.core.arrays import Ints
from tdgame.core.game import Game
from tdgame.core.moves import Moves
from tdgame.search.simulate import from_start

from .settings import TdSettings

_LONGEST_OPENING = 24  # turns


class Exploration:
    """The exploration of one batch of games."""

    def __init__(self, game: Game, games: int, settings: TdSettings, rng: np.random.Generator):
        self._epsilon, self._rng = settings.epsilon, rng
        # Random openings and exploring starts use opposite ends of one draw, so few games get both.
        draw = rng.random(games)
        self._random_turns = rng.integers(1, _LONGEST_OPENING, games) * (draw < settings.wander)
        self.starts = from_start(game, games)
        for number in np.flatnonzero(draw >= 1 - settings.practice):
            self.starts[number] = game.practice(rng)

    def choose(self, moves: Moves, greedy: Ints, games: Ints, turn: int) -> Ints:
        """Return the rows to play: the greedy ones, with some replaced by any move."""
        explores = self._rng.random(len(games)) < self._epsilon
        if turn < _LONGEST_OPENING:
            explores |= turn < self._random_turns[games]
        played = greedy.copy()
        if len(exploring := explores.nonzero()[0]):
            first = moves.first[exploring]
            counts = moves.first[exploring + 1] - first
            played[exploring] = first + (self._rng.random(len(first)) * counts).astype(int)
        return played
