"""One core's share of training: it plays games, keeps them, and works out their gradients."""

from typing import NamedTuple

import numpy as np

from tdgame.core import search
from tdgame.core.arrays import Floats
from tdgame.core.player import Evaluator

from . import scout
from .players import NetworkPlayer
from .selfplay import Experience, Style, play_games


class Gradients(NamedTuple):
    """Sums over samples, by layer."""

    samples: int
    value: tuple[Floats, ...]
    scout: tuple[Floats, ...] | None


class Worker:
    def __init__(self, seed: tuple[int, ...], number: int) -> None:
        self._rng = np.random.default_rng([*seed, number])
        self._games: Experience | None = None
        self._order = np.empty(0, int)

    def play(self, player: Evaluator, games: int, style: Style) -> Experience:
        return play_games(player, games, style, self._rng)

    def play_and_keep(self, player: NetworkPlayer, games: int, style: Style) -> tuple[int, int]:
        """Keep the positions here, shuffled, and report the games and the moves played."""
        self._games = self.play(player, games, style)
        self._order = self._rng.permutation(len(self._games.states))
        return games, self._games.steps

    def study(self, player: NetworkPlayer, part: int, parts: int, drills: int) -> Gradients | None:
        """Find the gradient on a part of the kept positions, and the scout's on `drills` of them."""
        rows = self._order[
            len(self._order) * part // parts : len(self._order) * (part + 1) // parts
        ]
        if self._games is None or not len(rows):
            return None
        game, states = player.game, self._games.states.take(rows, axis=0)
        if game.symmetries:
            images = np.array([range(states.shape[1]), *game.symmetries])
            picks = self._rng.integers(len(images), size=len(states))
            states = np.take_along_axis(states, images[picks], axis=1)
        targets = self._games.targets.take(rows, axis=0)
        value = player.network.gradient(game.rules.summarised(states), targets)
        if not (player.scout and drills):
            return Gradients(len(rows), value, None)
        states = states[:drills]
        moves = game.rules.expand(states, game.throw(self._rng.random(len(states))))
        values = search.score(player, moves, depth=0).values
        return Gradients(len(rows), value, scout.gradient(player.scout, moves, values))
