"""The agents that `td` produces."""

from __future__ import annotations

import numpy as np

from tdgame.agents.values import pruning
from tdgame.agents.values.network import Network
from tdgame.agents.values.table import Table
from tdgame.core.arrays import Floats, Ints, States, Tensors
from tdgame.core.game import Game
from tdgame.core.moves import Moves
from tdgame.search.evaluator import Evaluator, SearchOptions
from tdgame.storage.model import Model

_OUTGROWN = "scout.outgrown"  # marks a network that judges all its own moves


class TablePlayer(Evaluator):
    def __init__(self, game: Game, options: SearchOptions) -> None:
        super().__init__(game, options)
        self.table = Table(len(game.start), len(game.outcomes), game.symmetries)

    def chances(self, states: States) -> Floats:
        return self.table.chances(states)

    def tensors(self) -> Tensors:
        return self.table.tensors()


class NetworkPlayer(Evaluator):
    def __init__(
        self, game: Game, options: SearchOptions, network: Network, scouting: Network | None
    ) -> None:
        super().__init__(game, options)
        self.network, self.scout = network, scouting
        self.is_learning, self.is_hasty = False, True

    @classmethod
    def read(
        cls, game: Game, options: SearchOptions, model: Model, hidden: tuple[int, ...]
    ) -> NetworkPlayer:
        size = len(game.start)
        network = Network.read(model, "value", size + game.summary_size, hidden, len(game.outcomes))
        if "scout.knots" not in model.tensors:
            return cls(game, options, network, None)
        player = cls(game, options, network, Network.read(model, "scout", size, pruning.HIDDEN, 1))
        player.is_hasty = _OUTGROWN not in model.tensors
        return player

    def chances(self, states: States) -> Floats:
        chances = self.network.predict(self.game.rules.summarised(states))
        if not self.is_learning:
            self.game.correct(states, chances)
        return chances

    def candidates(self, moves: Moves) -> tuple[Moves, Ints] | None:
        if self.scout is None:
            return None
        if self.is_learning:
            return pruning.shortlist(self.scout, moves, pruning.FOR_LEARNING)
        keep = pruning.FOR_PLAY if self.is_hasty else pruning.FOR_REPLIES
        return pruning.shortlist(self.scout, moves, keep, self.game.tidiness(moves))

    def nudges(self, moves: Moves) -> Floats | None:
        tidiness = None if self.is_learning else self.game.tidiness(moves)
        return None if tidiness is None else tidiness / 1000

    def tensors(self) -> Tensors:
        tensors = self.network.tensors("value")
        if self.scout:
            tensors |= self.scout.tensors("scout")
            tensors |= {} if self.is_hasty else {_OUTGROWN: np.ones(1, np.uint8)}
        return tensors
