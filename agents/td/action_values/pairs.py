"""How (observation, action) pairs become the cells that the table and the network read."""

from __future__ import annotations

import hashlib
from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np

from tdgame.aec.episode import TimeStep
from tdgame.aec.external import ExternalGame
from tdgame.agents.values.encoding import find_knots, mark_knots
from tdgame.agents.values.network import Network
from tdgame.agents.values.soap import Soap
from tdgame.agents.values.table import Table
from tdgame.core.arrays import Floats, States, Tensors
from tdgame.core.errors import DivergedError, InputError
from tdgame.storage.model import Model

from .random_play import RandomPlay

EVEN = 1.0  # a table and a return count a value of 0 as the uniform share of their one column
MAX_INPUTS = 3000  # of a network; the optimiser's time grows with the cube
# What a table expects of a new action. At 0, untried lines would look as good as proven draws.
_UNTRIED = -0.05
_DIGEST = 12  # bytes that stand for an observation in a table
_USUAL = {"stake": 1.0, "by_seat": 0.0}
_SANE = 1e-38, 1e38


class Pairs(ABC):
    """Action values, Q(observation, action), in units of `stake`, so that any rewards will do."""

    def __init__(self, game: ExternalGame, stake: float, by_seat: bool) -> None:
        """With `by_seat`, each seat has values of its own."""
        self.stake, self.by_seat = stake, by_seat
        self._seats, self._actions = game.seats, _action_cells(game, by_seat)

    def of(self, step: TimeStep) -> States:
        """Return a row of cells for each legal action."""
        cells = self._cells(self._seats.flatten(step.observation, step.seat))
        actions, first = self._actions[step.seat], self._seats.actions[step.seat].start
        pairs = np.empty((len(step.legal), len(cells) + actions.shape[1]), np.int8)
        pairs[:, : len(cells)] = cells
        pairs[:, len(cells) :] = actions.take([a - first for a in step.legal], axis=0)
        return pairs

    def best(self, step: TimeStep) -> int:
        return step.legal[int(self.values(self.of(step)).argmax())]

    def explore(self, values: Floats, rng: np.random.Generator) -> int:
        """Pick one of a decision's actions, whatever it seems to be worth."""
        return int(rng.random() * len(values))

    def tensors(self) -> Tensors:
        """Leave out what has its usual value."""
        scalars = {"stake": self.stake, "by_seat": self.by_seat}
        return {k: np.array([v], np.float32) for k, v in scalars.items() if v != _USUAL[k]}

    @abstractmethod
    def values(self, pairs: States) -> Floats: ...

    @abstractmethod
    def update(self, pairs: States, targets: Floats, rate: float) -> None: ...

    @abstractmethod
    def _cells(self, observation: Floats) -> States: ...


class TablePairs(Pairs):
    def __init__(self, game: ExternalGame, stake: float, by_seat: bool) -> None:
        super().__init__(game, stake, by_seat)
        self.table = Table(_DIGEST + self._actions.shape[2], 1)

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
        return self.table.tensors() | super().tensors()

    def _cells(self, observation: Floats) -> States:
        """A digest keeps observations of any size and type apart."""
        digest = hashlib.blake2b(observation.astype("<f8").tobytes(), digest_size=_DIGEST).digest()
        return np.frombuffer(digest, np.int8)


class NetworkPairs(Pairs):
    def __init__(
        self, game: ExternalGame, stake: float, by_seat: bool, network: Network, zoom: Floats
    ) -> None:
        """`zoom` fits each number of an observation into a cell."""
        super().__init__(game, stake, by_seat)
        self._network, self._zoom = network, zoom

    @classmethod
    def new(
        cls,
        game: ExternalGame,
        sample: RandomPlay,
        hidden: tuple[int, ...],
        rng: np.random.Generator,
    ) -> NetworkPairs:
        if game.seats.is_hashed:
            raise InputError(f"{game.name} observes long texts. Use the learner td:layers=table.")
        seen = sample.observations
        reach = np.abs(seen).max(axis=0)
        whole = (seen % 1 == 0).all(axis=0) & (reach <= 127)
        zoom = np.where(whole, 1, 127 / reach.clip(1e-20)).astype(np.float32)
        digits = np.vstack(list(_action_cells(game, sample.needs_seat))).T
        knots = np.vstack([find_knots(_fit(seen, zoom)), mark_knots(digits.tolist())])
        if (inputs := max(int(knots.sum()) - len(knots), len(knots))) > MAX_INPUTS:
            raise InputError(
                f"A network for {game.name} needs {inputs:,} inputs, and the limit is "
                f"{MAX_INPUTS:,}. Wrap it to observe less, write its rules as a tdgame.Game, "
                "or use the learner td:layers=table."
            )
        network = Network(knots, hidden, 1)
        network.randomise(rng)
        return cls(game, sample.stake, sample.needs_seat, network, zoom)

    def values(self, pairs: States) -> Floats:
        return self._network.predict(pairs)[:, 0]

    def update(self, pairs: States, targets: Floats, rate: float) -> None:
        sums = self._network.gradient(pairs, targets)
        self._optimiser.step([layer / np.float32(len(pairs)) for layer in sums], rate)
        self._network.changed()
        if not all(np.abs(layer).max() < 1e4 for layer in self._network.layers):
            raise DivergedError("The weights have diverged. Train with a smaller alpha.")

    def tensors(self) -> Tensors:
        scales = {"zoom": self._zoom, "stake": np.array([self.stake], np.float32)}
        return self._network.tensors("value") | scales | super().tensors()

    @cached_property
    def _optimiser(self) -> Soap:
        return Soap(self._network.layers)

    def _cells(self, observation: Floats) -> States:
        return _fit(observation, self._zoom)


def read_pairs(game: ExternalGame, model: Model, hidden: tuple[int, ...]) -> Pairs:
    stake, by_seat = (
        model.tensor(key, np.float32, 1, within=_SANE).item() if key in model.tensors else usual
        for key, usual in _USUAL.items()
    )
    if not hidden:
        pairs = TablePairs(game, stake, bool(by_seat))
        pairs.table.restore(model)
        return pairs
    zoom = model.tensor("zoom", np.float32, game.seats.size)
    cells = len(zoom) + _action_cells(game, bool(by_seat)).shape[2]
    network = Network.read(model, "value", cells, hidden, 1)
    return NetworkPairs(game, stake, bool(by_seat), network, zoom)


def _action_cells(game: ExternalGame, by_seat: bool) -> States:
    """Return for each seat and action the action's number, a byte to a cell, then the seat's."""
    count = max(map(len, game.seats.actions))
    numbers = np.arange(count, dtype="<u4").view(np.int8).reshape(-1, 4)
    digits = numbers[:, : -(-count.bit_length() // 8)]
    return np.array(
        [np.pad(digits, ((0, 0), (0, int(by_seat))), constant_values=s) for s in (0, 1)]
    )


def _fit(observations: Floats, zoom: Floats) -> States:
    cells: States = np.minimum(np.maximum(np.rint(observations * zoom), -127), 127).astype(np.int8)
    return cells
