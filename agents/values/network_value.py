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
from tdgame.search.searcher import CompiledForm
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


class Design(NamedTuple):
    hidden: tuple[int, ...]  # the sizes of the layers
    batch: int  # positions for each update and worker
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

    @classmethod
    def read(cls, game: Game, design: Design, model: Model) -> NetworkValue:
        cells, pruner, scale = inputs(game, design, game.start[np.newaxis]).shape[1], None, 1.0
        network = Network.read(model, "value", cells, design.hidden, len(game.outcomes))
        if "scout.knots" in model.tensors:
            pruner = Network.read(model, "scout", pruning.cells_read(game), pruning.HIDDEN, 1)
        if game.players == 1:
            scale = model.tensor("stake", np.float32, 1, within=(1e-20, 1e20)).item()
        return cls(game, design, network, pruner, scale)

    def tensors(self) -> Tensors:
        tensors = self.network.tensors("value")
        tensors |= self.pruner.tensors("scout") if self.pruner else {}
        return tensors | ({"stake": np.array([self._scale])} if self._scale else {})

    @property
    def weights(self) -> Any:
        return [network.layers for network in self._networks]

    @weights.setter
    def weights(self, weights: Any) -> None:
        for network, layers in zip(self._networks, weights, strict=True):
            network.layers = layers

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

    def shuffled(self, samples: Samples, rng: np.random.Generator) -> Samples:
        return samples.take(rng.permutation(len(samples.states)))

    def minibatches(self, samples: int, workers: int, *, low_noise: bool) -> Iterator[Minibatch]:
        batch = min(self.design.batch * workers, max(self.design.batch, LARGEST_BATCH))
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
            picks = rng.integers(len(images), size=len(states))
            states = np.take_along_axis(states, images[picks], axis=1)
        cells = inputs(game, self.design, states)
        main = Gradient(len(states), self.network.gradient(cells, targets))
        if not (self.pruner and minibatch.distilled):
            return [main]
        states = states[: minibatch.distilled]
        moves = game.rules.expand(states, game.throw(rng.random(len(states)), states=states))
        values, _ = expectimax.evaluate_moves(self, moves, 0)
        distilled = pruning.gradient(self.pruner, game, moves, values)
        return [main, Gradient(minibatch.distilled, distilled)]

    def update(self, gradients: Sequence[list[Gradient]], alpha: float) -> None:
        steps = (alpha, _WEIGHT_DECAY), (alpha * _PRUNING_PACE, 0.0)
        for index, parts in enumerate(zip(*gradients, strict=True)):
            self._optimisers[index].step(_mean(parts), *steps[index])
            self._networks[index].changed()

    @cached_property
    def _optimisers(self) -> list[Soap]:
        return [Soap(network.layers, self.design.soap) for network in self._networks]


def inputs(game: Game, design: Design, states: States) -> States:
    if game.feature_count and not (design.features or game.features_only):
        return np.ascontiguousarray(states, np.int8)
    return game.rules.inputs(states)


def _mean(gradients: Sequence[Gradient]) -> list[Floats]:
    share = np.float32(1 / sum(gradient.samples for gradient in gradients))
    by_layer = zip(*(gradient.layers for gradient in gradients), strict=True)
    return [reduce(np.add, sums) * share for sums in by_layer]
