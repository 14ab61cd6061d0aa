"""How far the opponent, the tutor and a hint search when nobody says.

The depth or the nodes follow from the size of the game and of the model, never from the clock, so
that every machine gives the same advice.
"""

from __future__ import annotations

import copy
import dataclasses
import re
from functools import cache
from itertools import islice
from typing import Any, TypeVar

import numpy as np

from tdgame.core.arrays import Ints
from tdgame.core.game import Game
from tdgame.core.moves import Moves
from tdgame.core.player import Player
from tdgame.search.effort import MAX_DEPTH, SearchOptions, has_budget, looks_ahead
from tdgame.search.evaluator import Evaluator
from tdgame.search.searcher import runs_compiled
from tdgame.search.simulate import fair_dice, from_start, simulate

P = TypeVar("P", bound=Player)

# Positions that a typical search may visit, each about 20 ms of work.
_EXPECTIMAX, _BEST_FIRST, _IN_PYTHON = 40_000, 20_000, 1_500
_CALLS = 300  # of an evaluator in Python, which the best-first search makes once for each decision
# A network or a state that is larger than these gets a smaller budget.
_WEIGHTS_WITH_DICE, _WEIGHTS_WITHOUT, _CELLS = 280_000, 120_000, 100


def with_default_search(player: P) -> P:
    """Return a copy of an evaluator that was given no search, with one that answers at once."""
    if not isinstance(player, Evaluator) or names_search(player) or looks_ahead(player.options):
        return player
    if not player.game.has_dice and isinstance(player.options, SearchOptions):
        return _with_options(player, nodes=_nodes(player))
    is_compiled = player.model and player.game.rules.compiled
    budget = _EXPECTIMAX / _size(player, _WEIGHTS_WITH_DICE) if is_compiled else _IN_PYTHON
    fitting = (d for d in range(MAX_DEPTH, 1, -1) if _positions(player.game, d) <= budget)
    return at_depth(player, next(fitting, 1))


def at_depth(player: P, depth: int) -> P:
    """Return a copy at another depth, or the player itself if it has this one or none."""
    if has_budget(player.options):
        return _with_options(player, depth=depth, nodes=0, time=0.0)
    is_same = getattr(player.options, "depth", depth) == depth
    return player if is_same else _with_options(player, depth=depth)


def as_adviser(player: P) -> P:
    """Return the player with its default search, under the name that `--agent` would take."""
    deeper = with_default_search(player)
    if deeper is not player:
        key = "nodes" if has_budget(deeper.options) else "depth"
        deeper.name += f"{',' if '=' in player.name else ':'}{key}={getattr(deeper.options, key)}"
    return deeper


def names_search(player: Player) -> bool:
    return re.search(r"[:,]\s*(depth|nodes|time)\s*=", player.name, re.IGNORECASE) is not None


def _with_options(player: P, **changes: Any) -> P:
    other = copy.copy(player)
    other.options = dataclasses.replace(player.options, **changes)
    return other


def _nodes(player: Evaluator) -> int:
    game = player.game
    nodes = min(_IN_PYTHON, _CALLS * _early_moves(game))
    if runs_compiled(player):
        nodes = _BEST_FIRST / max(_size(player, _WEIGHTS_WITHOUT), len(game.start) / _CELLS)
    return int(float(f"{nodes:.1g}"))


def _size(player: Evaluator, usual: int) -> float:
    """Return how many times more work than usual an evaluation is, and at least 1."""
    form = player.compiled_form()
    return max(1, form.work / usual) if form else 1


def _positions(game: Game, depth: int) -> float:
    """Estimate how many positions expectimax visits, given the moves that its filters keep."""
    moves = _early_moves(game)
    if game.has_dice:
        return float(3 * len(game.rolls) ** depth * moves)
    return moves * min(moves, 9) ** depth


@cache
def _early_moves(game: Game, games: int = 4, turns: int = 24) -> float:
    """Return the mean number of moves early in a few random games, which is quick to find."""
    rng, counts = np.random.default_rng(0), list[int]()

    def at_random(moves: Moves, games: Ints, turn: int) -> Ints:
        counts.extend(np.diff(moves.first).tolist())
        return moves.random(rng)

    list(islice(simulate(game, from_start(game, games), [at_random], fair_dice(rng)), turns))
    return sum(counts) / len(counts)
