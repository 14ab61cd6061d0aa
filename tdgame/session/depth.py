"""How deep the opponent, the tutor and a hint search when no depth is given.

The depth follows from the size of the game and of the model, never from the clock, so that every
machine gives the same advice.
"""

from __future__ import annotations

import copy
import dataclasses
import re
from functools import cache
from itertools import islice
from typing import TypeVar

import numpy as np

from tdgame.core.arrays import Ints
from tdgame.core.game import Game
from tdgame.core.moves import Moves
from tdgame.core.player import Player
from tdgame.search.effort import MAX_DEPTH
from tdgame.search.evaluator import Evaluator
from tdgame.search.simulate import fair_dice, from_start, simulate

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
    return at_depth(player, next(fitting, 1))


def at_depth(player: P, depth: int) -> P:
    """Return a copy at another depth, or the player itself if it has this one or none."""
    if getattr(player.options, "depth", depth) == depth:
        return player
    other = copy.copy(player)
    other.options = dataclasses.replace(player.options, depth=depth)
    return other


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
    rng, counts = np.random.default_rng(0), list[int]()

    def at_random(moves: Moves, games: Ints, turn: int) -> Ints:
        counts.extend(np.diff(moves.first).tolist())
        return moves.random(rng)

    list(islice(simulate(game, from_start(game, games), [at_random], fair_dice(rng)), turns))
    return sum(counts) / len(counts)
