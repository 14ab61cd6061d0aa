"""Exploration in self-play: softmax and ε-greedy moves, random openings and exploring starts."""

import numpy as np

from tdgame.core.arrays import Floats, Ints
from tdgame.core.game import Game
from tdgame.core.moves import Moves
from tdgame.search.simulate import from_start, score_scale

from .settings import TdSettings

_LONGEST_OPENING = 24  # turns
_MARGIN = 0.5  # in temperatures


class Exploration:
    """The exploration of one batch of games."""

    def __init__(self, game: Game, games: int, settings: TdSettings, rng: np.random.Generator):
        self._epsilon, self._rng = settings.epsilon, rng
        self._temperature = settings.temperature * score_scale(game)
        self.margin = _MARGIN * self._temperature  # a move so near the best does not cut the return
        # Random openings and exploring starts use opposite ends of one draw, so few games get both.
        draw = rng.random(games)
        self._random_turns = rng.integers(1, _LONGEST_OPENING, games) * (draw < settings.wander)
        self.starts = from_start(game, games)
        for number in np.flatnonzero(draw >= 1 - settings.practice):
            self.starts[number] = game.practice(rng)

    def softmax(self, moves: Moves, values: Floats, best: Ints) -> Ints:
        """Draw each decision's move in proportion to exp(value / temperature)."""
        if not self._temperature:
            return best
        # The highest value after adding Gumbel noise is such a draw.
        noise = -np.log(self._rng.standard_exponential(len(values), np.float32) + np.float32(1e-20))
        return moves.best(values + self._temperature * noise)

    def epsilon_greedy(self, moves: Moves, chosen: Ints, games: Ints, turn: int) -> Ints:
        """Return the rows to play: the chosen ones, with some replaced by any move."""
        explores = self._rng.random(len(games)) < self._epsilon
        if turn < _LONGEST_OPENING:
            explores |= turn < self._random_turns[games]
        played = chosen.copy()
        if len(exploring := explores.nonzero()[0]):
            first = moves.first[exploring]
            counts = moves.first[exploring + 1] - first
            played[exploring] = first + (self._rng.random(len(first)) * counts).astype(int)
        return played
