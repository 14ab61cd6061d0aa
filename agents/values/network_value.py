"""A neural network as the value function of a game, with a pruning network beside it."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from tdgame.core.arrays import Floats, Ints, States, Tensors
from tdgame.core.errors import DivergedError
from tdgame.core.game import Game
from tdgame.core.moves import Moves
from tdgame.search import expectimax
from tdgame.search.searcher import CompiledForm
from tdgame.storage.model import Model

from . import pruning
from .network import Network
from .soap import WARM_UP, Soap
from .value_function import Samples, Update, ValueFunction

_LOW_NOISE = 3  # without the noise of the dice, a batch this many times smaller will do
_DISTIL_EVERY, _DISTIL_SHARE = 4, 12  # pruning learns at every 4th step, from 1 position in 12
_PRUNING_PACE, _PATTERN_PACE = 3, 5  # times the step size
_MEMORY = 0.99  # the share of the embeddings' squared gradients that each step keeps
_WEIGHT_DECAY = 0.04


class Design(NamedTuple):
    hidden: tuple[int, ...]  # the sizes of the layers
    batch: int  # positions for each step of the optimiser
    features: bool  # whether the network reads the game's features, if it has any
    soap: bool  # or else Adam


class NetworkValue(ValueFunction):
    def __init__(
        self, game: Game, design: Design, network: Network, pruner: Network | None, scale: float
    ) -> None:
        """A lone player's network predicts the score in units of `scale`."""
        super().__init__(game)
        self.design, self.network, self.pruner = design, network, pruner
        self._networks = [network, pruner] if pruner else [network]
        self._scale, self._steps = np.float32(scale) if game.players == 1 else None, 0
        size = sum(layer.size for layer in network.layers)
        self.games_a_round = min(2048, max(16, 300_000_000 // size))
        if network.patterns.size:  # its embeddings take long to send and to average
            self.games_a_round *= 2

    @classmethod
    def read(cls, game: Game, design: Design, model: Model) -> NetworkValue:
        cells, pruner, scale = inputs(game, design, game.start[np.newaxis]).shape[1], None, 1.0
        network = Network.read(model, "value", cells, design.hidden, len(game.outcomes))
        if f"{pruning.NAME}.knots" in model.tensors:
            pruner = Network.read(model, pruning.NAME, pruning.cells_read(game), pruning.HIDDEN, 1)
        if game.players == 1:
            scale = model.tensor("stake", np.float32, 1, within=(1e-20, 1e20)).item()
        return cls(game, design, network, pruner, scale)

    def tensors(self) -> Tensors:
        tensors = self.network.tensors("value")
        tensors |= self.pruner.tensors(pruning.NAME) if self.pruner else {}
        return tensors | ({"stake": np.array([self._scale])} if self._scale else {})

    @property
    def weights(self) -> Any:
        return [network.weights for network in self._networks]

    @weights.setter
    def weights(self, weights: Any) -> None:
        for network, layers in zip(self._networks, weights, strict=True):
            network.weights = layers

    def chances(self, states: States) -> Floats:
        outputs = self.network.predict(inputs(self.game, self.design, states))
        return outputs * self._scale if self._scale else outputs

    def compiled_form(self) -> CompiledForm:
        reads_features = self.design.features or self.game.features_only
        form = self.network.compiled_form()
        return form._replace(reads_features=reads_features, unit=float(self._scale or 1))

    def prune(self, moves: Moves) -> tuple[Moves, Ints]:
        if self.pruner is None:
            return super().prune(moves)
        return pruning.shortlist(self.pruner, self.game, moves, pruning.FOR_LEARNING)

    def replica(self) -> NetworkValue:
        network, pruner = copy.copy(self.network), copy.copy(self.pruner)
        return NetworkValue(self.game, self.design, network, pruner, float(self._scale or 1))

    def fit(self, samples: Samples, update: Update) -> Any:
        """Take a step of the optimiser for each minibatch, and return the new weights."""
        count = len(samples.states)
        batch = self.design.batch // (_LOW_NOISE if update.low_noise else 1)
        parts = max(1, count // batch, min(4, count // 256))
        for rows in np.array_split(update.rng.permutation(count), parts):
            if update.stop.is_set() or not len(rows):
                break
            self._descend(samples.take(rows), update)
        if not all(np.abs(layer).max() < 1e4 for layer in self.network.layers):
            raise DivergedError("The weights have diverged. Train with a smaller alpha.")
        self.network.patterns.squares[:] *= _MEMORY**parts
        return self.weights

    def merge(self, fitted: Sequence[Any]) -> None:
        """Average the replicas, which is known as local SGD."""
        for network, replicas in zip(self._networks, zip(*fitted, strict=True), strict=True):
            for mine, first, *others in zip(network.weights, *replicas, strict=True):
                mine[:] = first
                for other in others:
                    mine += other
                mine /= len(replicas)
            network.changed()

    def _descend(self, minibatch: Samples, update: Update) -> None:
        """w ← w + α mean((G − V(s)) ∇logits(s)), with each direction scaled by the optimiser."""
        game, states, rng = self.game, minibatch.states, update.rng
        targets = minibatch.targets / self._scale if self._scale else minibatch.targets
        if game.training_symmetries:
            images = np.array([range(states.shape[1]), *game.training_symmetries])
            picks = rng.integers(len(images), size=len(states))
            states = np.take_along_axis(states, images[picks], axis=1)
        rate = update.alpha * _PATTERN_PACE * min(1, (self._steps + 1) / WARM_UP)
        sums = self.network.gradient(inputs(game, self.design, states), targets, rate)
        self._optimisers[0].step(_mean(sums, len(states)), update.alpha, _WEIGHT_DECAY)
        self.network.changed()
        if self.pruner and self._steps % _DISTIL_EVERY == 0:
            self._distil(self.pruner, states[: 1 + len(states) // _DISTIL_SHARE], update)
        self._steps += 1

    def _distil(self, pruner: Network, states: States, update: Update) -> None:
        """Teach the pruning network the main network's choices."""
        game = self.game
        moves = game.rules.expand(states, game.throw(update.rng.random(len(states)), states=states))
        values, _ = expectimax.evaluate_moves(self, moves, 0)
        sums = pruning.gradient(pruner, game, moves, values)
        self._optimisers[1].step(_mean(sums, len(states)), update.alpha * _PRUNING_PACE)
        pruner.changed()

    @cached_property
    def _optimisers(self) -> list[Soap]:
        return [Soap(network.layers, self.design.soap) for network in self._networks]


def inputs(game: Game, design: Design, states: States) -> States:
    if game.feature_count and not (design.features or game.features_only):
        return np.ascontiguousarray(states, np.int8)
    return game.rules.inputs(states)


def _mean(sums: Sequence[Floats], count: int) -> list[Floats]:
    return [layer * np.float32(1 / count) for layer in sums]
