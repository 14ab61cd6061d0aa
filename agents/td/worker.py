"""One core's share of training: it plays games, keeps them, and works out their gradients."""

from typing import NamedTuple

import numpy as np

from tdgame.agents.values import pruning
from tdgame.agents.values.network import Network
from tdgame.core.arrays import Floats
from tdgame.search import expectimax
from tdgame.search.evaluator import Evaluator

from .players import NetworkPlayer
from .replay_buffer import Memory
from .self_play import Experience, Style, play_games

Weights = tuple[tuple[Floats, ...], ...]  # by network and layer


def weights_of(player: NetworkPlayer) -> Weights:
    """Return all that learning changes, which is all that a distant worker must be sent again."""
    return tuple(network.layers for network in _networks(player))


def _networks(player: NetworkPlayer) -> list[Network]:
    return [player.network, player.scout] if player.scout else [player.network]


class Played(NamedTuple):
    games: int
    steps: int
    to_study: int  # positions


class Gradients(NamedTuple):
    """Sums over samples, by layer."""

    samples: int
    value: tuple[Floats, ...]
    scout: tuple[Floats, ...] | None


class Worker:
    _player: NetworkPlayer  # the teacher's own, or on a cluster a copy

    def __init__(self, seed: tuple[int, ...], number: int) -> None:
        self._rng = np.random.default_rng([*seed, number])
        self._memory = Memory()
        self._states, self._targets = np.empty(0, np.int8), np.empty(0, np.float32)
        self._order = np.empty(0, int)

    def play(self, player: Evaluator, games: int, style: Style) -> Experience:
        return play_games(player, games, style, self._rng)

    def prepare(self, player: NetworkPlayer) -> None:
        """Take on a player. A rehearsal loads the kernels in this process before the clock runs."""
        understudy, weights = Worker((0,), 0), weights_of(player)
        self._player = understudy._player = player
        understudy.play_and_keep(weights, 1, Style(lam=0.5, gamma=1.0, epsilon=0.1, wander=0.0))
        understudy.study(weights, 0, 1, drills=1)

    def play_and_keep(self, weights: Weights, games: int, style: Style) -> Played:
        """Keep the positions here, and draw those to study in this round."""
        fresh = self.play(self._playing_by(weights), games, style)
        self._states, self._targets = fresh.states, fresh.targets
        if style.all_rolls:  # such returns cost too much to study only once
            self._states, self._targets = self._memory.revise(*fresh[:2], self._rng)
        self._order = self._rng.permutation(len(self._states))
        return Played(games, fresh.steps, len(self._order))

    def study(self, weights: Weights, part: int, parts: int, drills: int) -> Gradients | None:
        """Find the gradient on a part of the kept positions, and the scout's on `drills` of them.

        A worker that replaced a dead one in this round has no positions, and returns None.
        """
        rows = self._order[
            len(self._order) * part // parts : len(self._order) * (part + 1) // parts
        ]
        if not len(rows):
            return None
        player = self._playing_by(weights)
        game, states = player.game, self._states.take(rows, axis=0)
        if game.symmetries:
            images = np.array([range(states.shape[1]), *game.symmetries])
            picks = self._rng.integers(len(images), size=len(states))
            states = np.take_along_axis(states, images[picks], axis=1)
        targets = self._targets.take(rows, axis=0)
        value = player.network.gradient(game.rules.summarised(states), targets)
        if not (player.scout and drills):
            return Gradients(len(rows), value, None)
        states = states[:drills]
        moves = game.rules.expand(states, game.throw(self._rng.random(len(states))))
        values = expectimax.score(player, moves, depth=0).values
        return Gradients(len(rows), value, pruning.gradient(player.scout, moves, values))

    def _playing_by(self, weights: Weights) -> NetworkPlayer:
        for network, layers in zip(_networks(self._player), weights, strict=True):
            if layers is not network.layers:
                network.__setstate__(layers)
        return self._player
