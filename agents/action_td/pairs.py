"""How (observation, action) pairs become the cells that the table and the network read."""

from __future__ import annotations

import hashlib
from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np
from gymnasium.spaces import flatdim

from tdgame.aec.external import ExternalGame, TimeStep
from tdgame.agents.values.encoding import find_knots, mark_knots
from tdgame.agents.values.network import Network
from tdgame.agents.values.soap import Soap
from tdgame.agents.values.table import Table
from tdgame.core.arrays import Floats, States, Tensors
from tdgame.core.errors import InputError
from tdgame.storage.model import Model

from .random_play import RandomPlay

EVEN = 1.0  # a table and a return count a value of 0 as the uniform share of their one column
MAX_INPUTS = 3000  # of a network; the optimiser's time grows with the cube
# What a table expects of a new action. At 0, untried lines would look as good as proven draws.
_UNTRIED = -0.05
_DIGEST = 12  # bytes that stand for an observation in a table


class Pairs(ABC):
    """Estimates of what actions are worth."""

    def __init__(self, game: ExternalGame) -> None:
        self.game, self._actions = game, _action_cells(game)

    def of(self, timestep: TimeStep) -> States:
        """Return a row of cells for each legal action."""
        cells, first = self._cells(self.game.flatten(timestep.observation)), self.game.first_action
        pairs = np.empty((len(timestep.legal), len(cells) + self._actions.shape[1]), np.int8)
        pairs[:, : len(cells)] = cells
        pairs[:, len(cells) :] = self._actions.take([a - first for a in timestep.legal], axis=0)
        return pairs

    def best(self, timestep: TimeStep) -> int:
        return timestep.legal[int(self.values(self.of(timestep)).argmax())]

    def explore(self, values: Floats, rng: np.random.Generator) -> int:
        """Pick one of a decision's actions, whatever it seems to be worth."""
        return int(rng.random() * len(values))

    @abstractmethod
    def values(self, pairs: States) -> Floats: ...

    @abstractmethod
    def update(self, pairs: States, targets: Floats, rate: float) -> None: ...

    @abstractmethod
    def tensors(self) -> Tensors: ...

    @abstractmethod
    def _cells(self, observation: Floats) -> States: ...


class TablePairs(Pairs):
    def __init__(self, game: ExternalGame) -> None:
        super().__init__(game)
        self.table = Table(_DIGEST + self._actions.shape[1], 1)

    def values(self, pairs: States) -> Floats:
        return self.table.chances(pairs)[:, 0] - (EVEN - _UNTRIED)

    def explore(self, values: Floats, rng: np.random.Generator) -> int:
        """Try each action once before any twice, which finds a refutation soonest."""
        untried = np.flatnonzero(values == np.float32(EVEN) - (EVEN - _UNTRIED))
        if not len(untried):
            return super().explore(values, rng)
        return int(untried[super().explore(values[untried], rng)])

    def update(self, pairs: States, targets: Floats, rate: float) -> None:
        self.table.update(pairs, targets + (EVEN - _UNTRIED), rate)

    def tensors(self) -> Tensors:
        return self.table.tensors()

    def _cells(self, observation: Floats) -> States:
        """A digest keeps observations of any size and type apart."""
        digest = hashlib.blake2b(observation.astype("<f8").tobytes(), digest_size=_DIGEST).digest()
        return np.frombuffer(digest, np.int8)


class NetworkPairs(Pairs):
    def __init__(self, game: ExternalGame, network: Network, zoom: Floats, stake: float) -> None:
        """`zoom` fits each number of an observation into a cell, and `stake` the values into ±1."""
        super().__init__(game)
        self._network, self._zoom, self._stake = network, zoom, stake

    @classmethod
    def new(
        cls,
        game: ExternalGame,
        sample: RandomPlay,
        hidden: tuple[int, ...],
        rng: np.random.Generator,
    ) -> NetworkPairs:
        seen = sample.observations
        reach = np.abs(seen).max(axis=0)
        whole = (seen % 1 == 0).all(axis=0) & (reach <= 127)
        zoom = np.where(whole, 1, 127 / reach.clip(1e-20)).astype(np.float32)
        digits = _action_cells(game).T
        knots = np.vstack([find_knots(_fit(seen, zoom)), mark_knots(digits.tolist())])
        if (inputs := max(int(knots.sum()) - len(knots), len(knots))) > MAX_INPUTS:
            raise InputError(
                f"A network for {game.name} needs {inputs:,} inputs, and the limit is "
                f"{MAX_INPUTS:,}. Wrap it to observe less, write its rules as a tdgame.Game, "
                "or use --agent td:layers=table."
            )
        network = Network(knots, hidden, 1)
        network.randomise(rng)
        return cls(game, network, zoom, sample.stake)

    def values(self, pairs: States) -> Floats:
        return self._network.predict(pairs)[:, 0] * self._stake

    def update(self, pairs: States, targets: Floats, rate: float) -> None:
        sums = self._network.gradient(pairs, targets / np.float32(self._stake))
        self._optimiser.step([layer / np.float32(len(pairs)) for layer in sums], rate)
        self._network.changed()
        if not all(np.abs(layer).max() < 1e4 for layer in self._network.layers):
            raise InputError("The weights have diverged. Train with a smaller --alpha.")

    def tensors(self) -> Tensors:
        scales = {"zoom": self._zoom, "stake": np.array([self._stake], np.float32)}
        return self._network.tensors("value") | scales

    @cached_property
    def _optimiser(self) -> Soap:
        return Soap(self._network.layers)

    def _cells(self, observation: Floats) -> States:
        return _fit(observation, self._zoom)


def read_pairs(game: ExternalGame, model: Model, hidden: tuple[int, ...]) -> Pairs:
    if not hidden:
        pairs = TablePairs(game)
        pairs.table.restore(model)
        return pairs
    zoom = model.tensor("zoom", np.float32, flatdim(game.space))
    network = Network.read(model, "value", len(zoom) + _action_cells(game).shape[1], hidden, 1)
    (stake,) = model.tensor("stake", np.float32, 1, within=(1e-20, 1e20)).tolist()
    return NetworkPairs(game, network, zoom, stake)


def _action_cells(game: ExternalGame) -> States:
    """Return each action's number, a byte to a cell."""
    numbers = np.arange(game.actions, dtype="<u4").view(np.int8).reshape(-1, 4)
    return numbers[:, : -(-game.actions.bit_length() // 8)]


def _fit(observations: Floats, zoom: Floats) -> States:
    cells: States = np.minimum(np.maximum(np.rint(observations * zoom), -127), 127).astype(np.int8)
    return cells
