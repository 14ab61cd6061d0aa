"""Expectimax search over rolls and replies, for any game and any evaluator.

Depth 0 evaluates the afterstates. Each further level averages over the next player's rolls and
takes their best reply to each. Depth d is what the textbook calls (d + 1)-ply. A move filter
keeps only the best moves of one level for the next.
Without dice this is minimax, and with more than two players it is max^n.

An outcome is worth the game's points, unless `payoffs` say otherwise, as under a doubling cube.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple, Protocol, Self

import numpy as np

from tdgame.core import perspective
from tdgame.core.arrays import Bools, Floats, Ints, States
from tdgame.core.game import ONGOING, RULED_OUT
from tdgame.core.moves import Moves
from tdgame.core.player import Scores
from tdgame.jit.compiler import kernel

if TYPE_CHECKING:
    from tdgame.search.evaluator import Evaluator

# A later result counts a little less, so a won game gets finished, and a lost one defended.
_DISCOUNT = 1 - 1e-6
_JUST_BELOW = 1e-4  # points
_RULED_OUT = RULED_OUT / 1000


class MoveFilter(NamedTuple):
    """Keeps the best `width` moves that are within `margin` points of the best."""

    width: int
    margin: float


class Payoffs(Protocol):
    """What positions are worth to the player on roll, with an entry for each of a batch.

    It may add columns of its own to the chances. Search averages them over the rolls too.
    """

    def take(self, rows: Bools | slice) -> Self: ...

    def repeat(self, counts: Ints | int) -> Self: ...

    def after(self, moves: Moves) -> Self:
        """Given the mover's entry for each move, return that of the next player on roll."""

    def estimates(self, states: States, chances: Floats) -> Floats:
        """Return the chances of the search's last positions, with the added columns."""

    def for_mover(self, moves: Moves, ahead: Floats, estimates: Floats, values: Floats) -> None:
        """Write each move's added columns and value. `ahead` has a row for each that goes on."""


def score(evaluator: Evaluator, moves: Moves, depth: int, payoffs: Payoffs | None = None) -> Scores:
    """Value every move. Those that the filter drops keep their shallower values."""
    values, chances = evaluate_moves(evaluator, moves, 0, payoffs)
    kept, rows = moves, np.arange(len(values))
    for level in _levels(evaluator, depth):
        kept, survivors = kept.shortlist(values[rows], *evaluator.move_filter(level))
        dropped = np.ones(len(values), bool)
        rows = rows[survivors]
        dropped[rows] = False
        values[rows], chances[rows] = evaluate_moves(evaluator, kept, level, payoffs)
        # A closer look may lower all the survivors, which must not promote a dropped move.
        best = np.maximum.reduceat(values[rows], kept.first[:-1]).repeat(np.diff(moves.first))
        np.minimum(values, best - _JUST_BELOW, out=values, where=dropped)
    return Scores(values, chances)


def choose(evaluator: Evaluator, moves: Moves, depth: int, payoffs: Payoffs | None = None) -> Ints:
    """Return the row of each decision's best move. A lone candidate needs no closer look."""
    values, _ = evaluate_moves(evaluator, moves, 0, payoffs)
    if not depth:
        return moves.best(values)
    rows = np.arange(len(values))
    for level in _levels(evaluator, depth):
        moves, survivors = moves.shortlist(values, *evaluator.move_filter(level))
        rows, values, counts = rows[survivors], values[survivors], np.diff(moves.first)
        if (is_open := counts > 1).any():
            rivals = np.flatnonzero(is_open.repeat(counts))
            closer = moves.take(rivals, np.append(0, counts[is_open].cumsum()))
            own = None if payoffs is None else payoffs.take(is_open)
            values[rivals], _ = evaluate_moves(evaluator, closer, level, own)
    return rows[moves.best(values)]


def best_moves(
    evaluator: Evaluator, moves: Moves, depth: int = 0, payoffs: Payoffs | None = None
) -> tuple[Ints, Floats]:
    """Return the row of each decision's best move, and the mover's chances after it."""
    values, chances = evaluate_moves(evaluator, moves, 0, payoffs)
    shortlists = []
    for level in _levels(evaluator, depth):
        moves, survivors = moves.shortlist(values, *evaluator.move_filter(level))
        shortlists.append(survivors)
        values, chances = evaluate_moves(evaluator, moves, level, payoffs)
    rows = best = moves.best(values)
    for survivors in reversed(shortlists):
        rows = survivors[rows]
    return rows, chances.take(best, axis=0)


def best_pruned_moves(
    evaluator: Evaluator, moves: Moves, depth: int = 0, payoffs: Payoffs | None = None
) -> tuple[Ints, Floats]:
    """Like `best_moves`, among the moves that `evaluator.prune` keeps, which may lack the best."""
    kept, rows = evaluator.prune(moves)
    best, chances = best_moves(evaluator, kept, depth, payoffs)
    return rows[best], chances


def evaluate_moves(
    evaluator: Evaluator, moves: Moves, depth: int, payoffs: Payoffs | None = None
) -> tuple[Floats, Floats]:
    """Return the mover's value and chances after each move, looking `depth` turns ahead."""
    game, going = evaluator.game, moves.outcome == ONGOING
    states = moves.after if going.all() else moves.after[going]
    own = None if payoffs is None else payoffs.repeat(np.diff(moves.first))
    theirs = None if own is None else own.after(moves).take(going)
    ahead = np.ascontiguousarray(look_ahead(evaluator, states, depth, theirs), np.float32)
    values = np.empty(len(going), np.float32)
    chances = np.empty((len(going), ahead.shape[1]), np.float32)
    shifts, views = perspective.shifts(game, moves), perspective.views(game)
    _for_mover(ahead, shifts, views, moves.outcome, game.points, values, chances)
    if game.players == 1 and not going.all():  # its one "chance" is the score
        values[~going] = chances[~going, 0] = game.scores(moves.after[~going])[:, 0]
    if own is not None:
        own.for_mover(moves, ahead, chances, values)
        values[going] *= _DISCOUNT
    if (tie_breaks := evaluator.tie_breaks(moves)) is not None:
        break_ties(moves.first, tie_breaks, values)
    return values, chances


def look_ahead(
    evaluator: Evaluator,
    states: States,
    depth: int,
    payoffs: Payoffs | None = None,
    prunes: bool = True,
) -> Floats:
    """Return the chances of the player about to roll, with any columns that `payoffs` add.

    Unless it `prunes`, that player chooses from all the moves of each roll.
    """
    game = evaluator.game
    if depth == 0 or not len(states):
        shape = len(states), len(game.points)
        chances = evaluator.chances(states) if len(states) else np.empty(shape, np.float32)
        if np.shape(chances) != shape:
            raise ValueError(f"{evaluator.name} must evaluate each of the states that it is given")
        return chances if payoffs is None else payoffs.estimates(states, chances)
    if len(states) > (batch := evaluator.batch):
        parts = (slice(at, at + batch) for at in range(0, len(states), batch))
        batches = ((states[part], payoffs and payoffs.take(part)) for part in parts)
        return np.concatenate(
            [look_ahead(evaluator, some, depth, own, prunes) for some, own in batches]
        )
    replies = game.rules.expand_all_rolls(states)
    payoffs = None if payoffs is None else payoffs.repeat(len(game.rolls))
    if not game.has_dice:
        rows, chances = best_pruned_moves(evaluator, replies, depth - 1, payoffs)
        chances[replies.outcome[rows] == ONGOING] *= _DISCOUNT
        return chances
    rows, chances = (best_pruned_moves if prunes else best_moves)(evaluator, replies, 0, payoffs)
    if depth > 1:
        _, chances = evaluate_moves(evaluator, replies.one_each(rows), depth - 1, payoffs)
    by_roll = chances.reshape(len(states), len(game.rolls), -1)
    odds = game.odds_at(states)
    return game.odds @ by_roll if odds is None else np.einsum("sr,srk->sk", odds, by_roll)


def _levels(evaluator: Evaluator, depth: int) -> range:
    return range(1 if evaluator.game.has_dice else max(depth, 1), depth + 1)


@kernel
def _for_mover(
    ahead: Floats,
    shifts: Ints,
    views: Ints,
    outcome: Ints,
    points: Floats,
    values: Floats,
    chances: Floats,
) -> None:
    """Merge the results of finished games with `ahead`, which has a row for each other move."""
    row = 0
    for move in range(len(values)):
        if outcome[move] != ONGOING:
            chances[move, :] = 0
            chances[move, outcome[move]] = 1
            values[move] = points[outcome[move]]
            continue
        value, view = 0.0, views[np.uint8(shifts[move])]
        for k in range(len(points)):
            chances[move, k] = ahead[row, np.uint64(view[k])]
            value += chances[move, k] * points[k]
        values[move] = value * _DISCOUNT
        row += 1


@kernel
def break_ties(first: Ints, tie_breaks: Floats, values: Floats) -> None:
    """Add the tie-breaks. A move that is ruled out keeps its value, capped just below the best."""
    for decision in range(len(first) - 1):
        best = -np.inf
        for move in range(first[decision], first[decision + 1]):
            if tie_breaks[move] > _RULED_OUT / 2:
                values[move] += tie_breaks[move]
                best = max(best, values[move])
        for move in range(first[decision], first[decision + 1]):
            if tie_breaks[move] <= _RULED_OUT / 2:
                values[move] = min(values[move] + tie_breaks[move] - _RULED_OUT, best - _JUST_BELOW)
