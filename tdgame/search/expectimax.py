"""Looks ahead over rolls and replies, for any game and any evaluator.

Depth 0 judges the afterstates. Each further level averages over the next player's rolls, takes
their best reply to each, and is spent only on the moves that survived the level before.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from tdgame.core.arrays import Bools, Floats, Ints, States
from tdgame.core.game import ONGOING
from tdgame.core.moves import Moves
from tdgame.core.player import Scores
from tdgame.jit.compiler import kernel

if TYPE_CHECKING:
    from tdgame.search.evaluator import Evaluator

MAX_DEPTH = 4  # backgammon then takes seconds a move
_BATCH = 512  # positions opened at once, which bounds the memory

# A later result counts a little less, so a won game gets finished, and a lost one defended.
_IMPATIENCE = 1 - 1e-6
_JUST_BELOW = 1e-4  # points


class Filter(NamedTuple):
    """Which moves deserve another level: the best `width`, within `margin` points of the best."""

    width: int
    margin: float


# With dice, a level changes values little and costs a lot, and among the replies errors average
# out. Without, one overlooked reply loses the game.
_WITH_DICE = Filter(5, 0.08), Filter(3, 0.04)
_WITHOUT_DICE = Filter(9, np.inf)


def score(judge: Evaluator, moves: Moves, depth: int) -> Scores:
    """Value every move. Those that the filter drops keep their shallower values."""
    values, chances = _judged(judge, moves, 0)
    kept, rows = moves, np.arange(len(values))
    for level in _levels(judge, depth):
        kept, survivors = kept.shortlist(values[rows], *_filter(judge, level))
        dropped = np.ones(len(values), bool)
        rows = rows[survivors]
        dropped[rows] = False
        values[rows], chances[rows] = _judged(judge, kept, level)
        # A closer look may lower all the survivors, which must not promote a dropped move.
        best = np.maximum.reduceat(values[rows], kept.first[:-1]).repeat(np.diff(moves.first))
        np.minimum(values, best - _JUST_BELOW, out=values, where=dropped)
    return Scores(values, chances)


def choose(judge: Evaluator, moves: Moves, depth: int) -> Ints:
    """Return the row of each decision's best move, without valuing what need not be."""
    if len(moves.after) == moves.decisions:
        return moves.first[:-1]
    return best_moves(judge, moves, depth, hasty=judge.is_hasty and not depth)[0]


def best_moves(
    judge: Evaluator, moves: Moves, depth: int = 0, *, hasty: bool = False
) -> tuple[Ints, Floats]:
    """Return the row of each decision's best move, and the mover's chances after it.

    In haste, only the judge's `candidates` are valued, and they may lack the best move.
    """
    shortlist = judge.candidates(moves) if hasty else None
    moves, rows = shortlist or (moves, np.arange(len(moves.after)))
    values, chances = _judged(judge, moves, 0)
    for level in _levels(judge, depth):
        moves, survivors = moves.shortlist(values, *_filter(judge, level))
        rows = rows[survivors]
        values, chances = _judged(judge, moves, level)
    best = moves.best(values)
    return rows[best], chances.take(best, axis=0)


def _levels(judge: Evaluator, depth: int) -> range:
    return range(1 if judge.game.has_dice else max(depth, 1), depth + 1)


def _filter(judge: Evaluator, level: int) -> Filter:
    return _WITH_DICE[level > 1] if judge.game.has_dice else _WITHOUT_DICE


def _judged(judge: Evaluator, moves: Moves, depth: int) -> tuple[Floats, Floats]:
    """Return the mover's value and chances after each move, looking `depth` turns ahead."""
    going = moves.outcome == ONGOING
    states = moves.after if going.all() else moves.after[going]
    ahead = np.ascontiguousarray(look_ahead(judge, states, depth), np.float32)
    points = judge.game.points
    if ahead.shape != (len(states), len(points)):
        raise ValueError(f"{judge.name} must judge each of the states that it is given")
    values = np.empty(len(going), np.float32)
    chances = np.empty((len(going), len(points)), np.float32)
    _turn_to_mover(ahead, moves.again, moves.outcome, points, values, chances)
    if (nudges := judge.nudges(moves)) is not None:
        _nudge(moves.first, nudges, values)
    return values, chances


def look_ahead(judge: Evaluator, states: States, depth: int) -> Floats:
    """Return the chances of the player about to roll, with the moves ahead chosen in haste."""
    game = judge.game
    if not len(states):
        return np.empty((0, len(game.points)), np.float32)
    if depth == 0:
        return judge.chances(states)
    if len(states) > _BATCH:
        parts = (states[at : at + _BATCH] for at in range(0, len(states), _BATCH))
        return np.concatenate([look_ahead(judge, part, depth) for part in parts])
    replies = game.rules.expand_all_rolls(states)
    if not game.has_dice:
        rows, chances = best_moves(judge, replies, depth - 1, hasty=True)
        chances[replies.outcome[rows] == ONGOING] *= _IMPATIENCE
        return chances
    rows, chances = best_moves(judge, replies, hasty=True)
    if depth > 1:
        _, chances = _judged(judge, replies.take(rows, np.arange(len(rows) + 1)), depth - 1)
    return game.odds @ chances.reshape(len(states), len(game.rolls), -1)


@kernel
def _turn_to_mover(
    ahead: Floats, again: Bools, outcome: Ints, points: Floats, values: Floats, chances: Floats
) -> None:
    """Merge the results of finished games with `ahead`, which has a row for each other move."""
    row, last = 0, len(points) - 1
    for move in range(len(values)):
        if outcome[move] != ONGOING:
            chances[move, :] = 0
            chances[move, outcome[move]] = 1
            values[move] = points[outcome[move]]
            continue
        value = 0.0
        for k in range(len(points)):
            chances[move, k] = ahead[row, k if again[move] else last - k]
            value += chances[move, k] * points[k]
        values[move] = value * _IMPATIENCE
        row += 1


@kernel
def _nudge(first: Ints, nudges: Floats, values: Floats) -> None:
    """Add the nudges. A move that is ruled out keeps its value, capped just below the best."""
    for decision in range(len(first) - 1):
        best = -np.inf
        for move in range(first[decision], first[decision + 1]):
            best = max(best, values[move] + nudges[move])
        for move in range(first[decision], first[decision + 1]):
            if nudges[move] == -np.inf:
                values[move] = min(values[move], best - _JUST_BELOW)
            else:
                values[move] += nudges[move]
