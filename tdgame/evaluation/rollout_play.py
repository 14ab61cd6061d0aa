"""How an evaluator plays in a rollout, where most choices are clear."""

import numpy as np

from tdgame.core.arrays import Bools, Ints, States
from tdgame.core.moves import Moves
from tdgame.core.player import Player
from tdgame.cube.players import SearchingCubePlayer
from tdgame.cube.table import Cubes
from tdgame.evaluation.referee import Referee
from tdgame.search import expectimax
from tdgame.search.effort import has_budget
from tdgame.search.evaluator import Evaluator

_CLOSE = 0.15  # between the equities of two cube actions
_DECIDED = 0.999  # once an outcome is this likely, neither luck nor a search is worth its time


def rollout_referee(player: Player) -> Referee:
    is_quick = isinstance(player, Evaluator) and not has_budget(player.options)
    return (_QuickPlay if is_quick else Referee)(player, None)


def is_open(player: Player, states: States) -> Bools:
    """Say in which positions the outcome is still in doubt."""
    if isinstance(player, Evaluator) and player.knows_chances and player.game.players > 1:
        in_doubt: Bools = player.chances(states).max(axis=1) < _DECIDED
        return in_doubt
    return np.ones(len(states), bool)


class _QuickPlay(Referee):
    """Spends an evaluator's effort where errors would bias a rollout most.

    It prunes its moves, as it does the replies in a search, and searches none in a decided game.
    It looks ahead only at a close cube, but there even at depth 0.
    """

    agent: Evaluator

    def choose(
        self, moves: Moves, games: Ints, rng: np.random.Generator, cubes: Cubes | None = None
    ) -> Ints:
        kept, rows = self.agent.prune(moves)
        if self.agent.options.depth and moves.states is not None:
            kept, some = self._without_idle_choices(kept, is_open(self.agent, moves.states))
            rows = rows[some]
        return rows[super().choose(kept, games, rng, cubes)]

    def _without_idle_choices(self, moves: Moves, searched: Bools) -> tuple[Moves, Ints]:
        """Keep only the best move at depth 0 in each game that is not to be searched."""
        values = expectimax.evaluate_moves(self.agent, moves, 0)[0]
        kept = searched.repeat(np.diff(moves.first))
        kept[moves.best(values)] = True
        rows = np.flatnonzero(kept)
        return moves.take(rows, rows.searchsorted(moves.first)), rows

    def doubles(
        self, states: States, games: Ints, rng: np.random.Generator, cubes: Cubes
    ) -> tuple[Bools, Bools]:
        if not isinstance(self._cube_player, SearchingCubePlayer):
            return super().doubles(states, games, rng, cubes)
        found = SearchingCubePlayer(self.agent, depth=0).decide(states, cubes)
        doubles, takes = found.doubles, found.takes
        gain = np.minimum(found.double_take, 1) - found.no_double
        close = (abs(gain) < _CLOSE) | (doubles & (abs(found.double_take - 1) < _CLOSE))
        if close.any():
            deeper = SearchingCubePlayer(self.agent, max(self.agent.options.depth, 1))
            doubles[close], takes[close] = deeper.doubles(states[close], cubes.take(close))
        return doubles, takes
