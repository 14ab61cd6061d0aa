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
from tdgame.search.proof import Proof, ProvenScores, preferences, proofs_of

# Stands in for `player.score`, as under a cube. It is also told which decisions the moves are of.
Scorer = Callable[[Moves, Ints], Scores]


class Ranking(NamedTuple):
    order: Ints  # the rows of each decision in turn, its best move first
    values: Floats  # by row, for the mover
    chances: Floats | None
    proofs: list[Proof | None] | None = None  # by row, from a search that can prove results


def rank(player: Player, moves: Moves, scorer: Scorer | None = None) -> Ranking:
    """Value every move and sort each decision's. The same moves always get the same ranking."""
    return _sorted(player, moves, _score(player, moves, np.arange(moves.decisions), scorer))


def with_played(
    player: Player, moves: Moves, ranking: Ranking, played: Ints, scorer: Scorer | None = None
) -> Ranking:
    """Search the row played in each decision to the full depth, which it may not have had."""
    proofs = ranking.proofs and ranking.proofs.copy()
    is_open = [proofs is None or proofs[row] is None for row in played]
    decisions = np.flatnonzero((played != ranking.order[moves.first[:-1]]) & is_open)
    if not len(rows := played[decisions]):
        return ranking
    deep = _score(player, moves.take(rows, np.arange(len(rows) + 1)), decisions, scorer)
    values, chances = ranking.values.copy(), ranking.chances
    values[rows] = deep.values
    if chances is not None and deep.chances is not None:
        chances = chances.copy()
        chances[rows] = deep.chances
    if proofs:
        for row, proof in zip(rows, proofs_of(deep) or (), strict=False):
            proofs[row] = proof
    return _sorted(player, moves, ProvenScores.of(values, chances, proofs))


def _score(player: Player, moves: Moves, decisions: Ints, scorer: Scorer | None) -> Scores:
    scores = scorer(moves, decisions) if scorer else player.score(moves, np.random.default_rng(0))
    values, chances = scores
    if not (np.isfinite(values).all() and (chances is None or np.isfinite(chances).all())):
        raise InputError(f"{player.name} gave a move a value that is not a number.")
    chances = None if chances is None else _possible(player.game, moves, chances)
    return ProvenScores.of(np.asarray(values), chances, proofs_of(scores))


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
    """Of equal moves, the quickest win comes first, and the quickest loss last."""
    decision = np.arange(moves.decisions).repeat(np.diff(moves.first))
    at_once = np.where(moves.outcome == ONGOING, 0, player.game.points[moves.outcome])
    proofs = proofs_of(scores)
    ties = (-at_once, -preferences(proofs)) if proofs else (-at_once,)
    return Ranking(np.lexsort((*ties, -scores.values, decision)), *scores, proofs)
