"""How deep the opponent, the tutor and a hint search when no depth is given.

The depth follows from the size of the game and of the model, never from the clock, so that every
machine gives the same advice.
"""

from __future__ import annotations

import copy
import dataclasses
import re
from functools import cache
from typing import TypeVar

import numpy as np

from tdgame.core.game import ONGOING, Game
from tdgame.core.player import Player
from tdgame.search.evaluator import Evaluator
from tdgame.search.expectimax import MAX_DEPTH

P = TypeVar("P", bound=Player)

# Positions that a typical search may visit. Either takes about 20 ms.
_COMPILED_BUDGET, _PYTHON_BUDGET = 40_000, 1_500
_USUAL_LAYER = 200_000  # weights. A model with a larger layer gets a smaller budget.


def at_default_depth(player: P) -> P:
    """Return a copy of an evaluator without a depth, which searches as deep as fits the budget."""
    if not isinstance(player, Evaluator) or names_depth(player):
        return player
    if getattr(player.options, "depth", None) != 0:
        return player
    budget: float = _PYTHON_BUDGET
    if player.model and player.game.rules.compiled:
        largest = max(tensor.size for tensor in player.model.tensors.values())
        budget = _COMPILED_BUDGET / max(1, largest / _USUAL_LAYER)
    fitting = (d for d in range(MAX_DEPTH, 1, -1) if _positions(player.game, d) <= budget)
    deeper = copy.copy(player)
    deeper.options = dataclasses.replace(player.options, depth=next(fitting, 1))
    return deeper


def as_adviser(player: P) -> P:
    """Return the player at its default depth, under the name that `--agent` would take."""
    deeper = at_default_depth(player)
    if deeper is not player:
        deeper.name += f"{',' if '=' in player.name else ':'}depth={deeper.options.depth}"
    return deeper


def names_depth(player: Player) -> bool:
    return re.search(r"[:,]\s*depth\s*=", player.name, re.IGNORECASE) is not None


def _positions(game: Game, depth: int) -> float:
    """Estimate how many positions expectimax visits, given the moves that its filters keep."""
    moves = _branching_factor(game)
    if game.has_dice:
        return float(3 * len(game.rolls) ** depth * moves)
    return moves * min(moves, 9) ** depth


@cache
def _branching_factor(game: Game, games: int = 4, turns: int = 24) -> float:
    """Return the mean number of moves early in random games."""
    rng, states = np.random.default_rng(0), np.tile(game.start, (games, 1))
    counts: list[int] = []
    while len(states) and len(counts) < games * turns:
        moves = game.rules.expand(states, game.throw(rng.random(len(states))))
        counts += np.diff(moves.first).tolist()
        rows = moves.random(rng)
        states = moves.after[rows[moves.outcome[rows] == ONGOING]]
    return sum(counts) / len(counts)
