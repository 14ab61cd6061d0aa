"""The order of a decision's moves. Hints, the tutor and analysis all rank them here."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tdgame.core import perspective
from tdgame.core.arrays import Floats, Ints
from tdgame.core.errors import InputError
from tdgame.core.game import ONGOING, Game
from tdgame.core.moves import Moves
from tdgame.core.player import Player, Scores

# Stands in for `player.score`, as under a cube. It is also told which decisions the moves are of.
Scorer = Callable[[Moves, Ints], Scores]


class Ranking(NamedTuple):
    order: Ints  # the rows of each decision in turn, its best move first
    values: Floats  # by row, for the mover
    chances: Floats | None


def rank(player: Player, moves: Moves, scorer: Scorer | None = None) -> Ranking:
    """Value every move and sort each decision's. The same moves always get the same ranking."""
    return _sorted(player, moves, _score(player, moves, np.arange(moves.decisions), scorer))


def with_played(
    player: Player, moves: Moves, ranking: Ranking, played: Ints, scorer: Scorer | None = None
) -> Ranking:
    """Search the row played in each decision to the full depth, which it may not have had."""
    decisions = np.flatnonzero(played != ranking.order[moves.first[:-1]])
    if not len(rows := played[decisions]):
        return ranking
    deep = _score(player, moves.take(rows, np.arange(len(rows) + 1)), decisions, scorer)
    values, chances = ranking.values.copy(), ranking.chances
    values[rows] = deep.values
    if chances is not None and deep.chances is not None:
        chances = chances.copy()
        chances[rows] = deep.chances
    return _sorted(player, moves, Scores(values, chances))


def _score(player: Player, moves: Moves, decisions: Ints, scorer: Scorer | None) -> Scores:
    scores = scorer(moves, decisions) if scorer else player.score(moves, np.random.default_rng(0))
    values, chances = scores
    if not (np.isfinite(values).all() and (chances is None or np.isfinite(chances).all())):
        raise InputError(f"{player.name} gave a move a value that is not a number.")
    return Scores(
        np.asarray(values), None if chances is None else _possible(player.game, moves, chances)
    )


def _possible(game: Game, moves: Moves, chances: Floats) -> Floats:
    """Take out the outcomes that the rules exclude. The rules see the next player's side."""
    chances, shifts = np.array(chances, np.float32), perspective.shifts(game, moves)
    for shift, view in enumerate(perspective.views(game)[: game.players]):
        rows = np.flatnonzero((shifts == shift) & (moves.outcome == ONGOING))
        theirs = chances.take(rows, axis=0).take(view.argsort(), axis=1)
        game.exclude_outcomes(moves.after.take(rows, axis=0), theirs)
        chances[rows] = theirs.take(view, axis=1)
    return chances


def _sorted(player: Player, moves: Moves, scores: Scores) -> Ranking:
    """Of equal moves, one that wins at once comes first, and one that loses at once last."""
    decision = np.arange(moves.decisions).repeat(np.diff(moves.first))
    at_once = np.where(moves.outcome == ONGOING, 0, player.game.points[moves.outcome])
    return Ranking(np.lexsort((-at_once, -scores.values, decision)), *scores)
