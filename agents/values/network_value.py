"""A neural network as the value function of a game, with a pruning network beside it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property, reduce
from typing import Any, NamedTuple

import numpy as np

from tdgame.core.arrays import Floats, Ints, States, Tensors
from tdgame.core.errors import DivergedError
from tdgame.core.game import Game
from tdgame.core.moves import Moves
from tdgame.search import expectimax
from tdgame.storage.model import Model

from . import pruning
from .network import Network
from .soap import Soap
from .value_function import Minibatch, Samples, ValueFunction

LARGEST_BATCH = 16384  # over all workers; beyond it, fewer steps cost more than less noise gains
_LOW_NOISE = 3  # without the noise of the dice, a batch this many times smaller will do
_DISTIL_EVERY, _DISTIL_SHARE = 4, 12  # pruning learns at every 4th step, from 1 position in 12
_PRUNING_PACE = 3  # times the step size
_WEIGHT_DECAY = 0.04


class Gradient(NamedTuple):
    """A sum over samples, by layer."""

    samples: int
    layers: tuple[Floats, ...]


class NetworkValue(ValueFunction):
    def __init__(
        self, game: Game, network: Network, pruner: Network | None, batch: int, scale: float | None
    ) -> None:
        """`batch` counts positions for each update and worker. `scale` is a lone player's unit."""
        super().__init__(game)
        self.network, self.pruner, self._batch = network, pruner, batch
        self._networks = [network, pruner] if pruner else [network]
        self._scale, self._steps = None if scale is None else np.float32(scale), 0
        size = sum(layer.size for layer in network.layers)
        self.games_a_round = min(2048, max(16, 300_000_000 // size))

    @classmethod
    def read(cls, game: Game, model: Model, hidden: Sequence[int], batch: int) -> NetworkValue:
        cells = game.rules.inputs(game.start[np.newaxis]).shape[1]
        network, pruner = Network.read(model, "value", cells, hidden, len(game.outcomes)), None
        if "scout.knots" in model.tensors:
            pruner = Network.read(model, "scout", pruning.cells_read(game), pruning.HIDDEN, 1)
        stake = (
            model.tensor("stake", np.float32, 1, within=(1e-20, 1e20))
            if game.players == 1
            else None
        )
        return cls(game, network, pruner, batch, None if stake is None else stake.item())

    def tensors(self) -> Tensors:
        tensors = self.network.tensors("value") | (
            self.pruner.tensors("scout") if self.pruner else {}
        )
        return tensors | ({"stake": np.array([self._scale])} if self._scale else {})

    @property
    def weights(self) -> Any:
        return [network.layers for network in self._networks]

    @weights.setter
    def weights(self, weights: Any) -> None:
        for network, layers in zip(self._networks, weights, strict=True):
            network.layers = layers

    def chances(self, states: States) -> Floats:
        outputs = self.network.predict(self.game.rules.inputs(states))
        return outputs * self._scale if self._scale else outputs

    def prune(self, moves: Moves) -> tuple[Moves, Ints]:
        if self.pruner is None:
            return super().prune(moves)
        return pruning.shortlist(self.pruner, self.game, moves, pruning.FOR_LEARNING)

    def shuffled(self, samples: Samples, rng: np.random.Generator) -> Samples:
        return samples.take(rng.permutation(len(samples.states)))

    def minibatches(self, samples: int, workers: int, *, low_noise: bool) -> Iterator[Minibatch]:
        batch = min(self._batch * workers, max(self._batch, LARGEST_BATCH))
        batch //= _LOW_NOISE if low_noise else 1
        parts = max(1, samples // batch, min(4, samples // 256))
        for number in range(parts):
            distilled = 1 + samples // parts // workers // _DISTIL_SHARE
            yield Minibatch(number, parts, 0 if self._steps % _DISTIL_EVERY else distilled)
            self._steps += 1
        if not all(np.abs(layer).max() < 1e4 for layer in self.network.layers):
            raise DivergedError("The weights have diverged. Train with a smaller alpha.")

    def gradient(
        self, samples: Samples, minibatch: Minibatch, rng: np.random.Generator
    ) -> list[Gradient]:
        """Return the main network's gradient, and then any of the pruning network."""
        game, states = self.game, samples.states
        targets = samples.targets / self._scale if self._scale else samples.targets
        if game.training_symmetries:
            images = np.array([range(states.shape[1]), *game.training_symmetries])
            states = np.take_along_axis(
                states, images[rng.integers(len(images), size=len(states))], 1
            )
        main = Gradient(len(states), self.network.gradient(game.rules.inputs(states), targets))
        if not (self.pruner and minibatch.distilled):
            return [main]
        states = states[: minibatch.distilled]
        moves = game.rules.expand(states, game.throw(rng.random(len(states)), states=states))
        values, _ = expectimax.evaluate_moves(self, moves, 0)
        return [
            main,
            Gradient(minibatch.distilled, pruning.gradient(self.pruner, game, moves, values)),
        ]

    def update(self, gradients: Sequence[list[Gradient]], alpha: float) -> None:
        steps = (alpha, _WEIGHT_DECAY), (alpha * _PRUNING_PACE, 0.0)
        for index, parts in enumerate(zip(*gradients, strict=True)):
            self._optimisers[index].step(_mean(parts), *steps[index])
            self._networks[index].changed()

    @cached_property
    def _optimisers(self) -> list[Soap]:
        return [Soap(network.layers) for network in self._networks]


def _mean(gradients: Sequence[Gradient]) -> list[Floats]:
    share = np.float32(1 / sum(gradient.samples for gradient in gradients))
    by_layer = zip(*(gradient.layers for gradient in gradients), strict=True)
    return [reduce(np.add, sums) * share for sums in by_layer]
