"""The change of perspective from one player to another. No other module knows how it is done.

States, outcomes and chances are always seen by the player on roll. After a move that player is
usually someone else: the *shift* of a move is the number of seats by which the turn goes on. It is
0 if the mover goes again.
"""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from tdgame.core.arrays import Floats, Ints, State
from tdgame.jit.compiler import inlined

if TYPE_CHECKING:
    from tdgame.core.game import Game
    from tdgame.core.moves import Moves


def shifts(game: Game, moves: Moves) -> Ints:
    """Return the shift of each move."""
    if game.players <= 2:
        return np.logical_not(moves.again).view(np.int8)
    assert moves.states is not None
    movers = game.movers(moves.states).repeat(np.diff(moves.first))
    return ((game.movers(moves.after) - movers) % game.players).astype(np.int8)


@inlined
def shift(players: int, state: State, after: State, again: bool) -> int:
    """The same for one move, in a kernel."""
    return int(not again) if players <= 2 else (int(after[0]) - int(state[0])) % players


def views(game: Game) -> Ints:
    """What the mover calls outcome k, the next player on roll calls `views[shift, k]`."""
    return _views(game.players, len(game.outcomes))


def points_by_seat(game: Game) -> Floats:
    """`points_by_seat[s, k]` is what outcome k pays the player s seats after the one on roll."""
    return game.points[views(game)]


def outcomes_for_mover(game: Game, outcomes: Ints, shift: Ints) -> Ints:
    """Turn the next player's outcomes into the mover's. Unfinished games stay as they are."""
    turned = views(game)[-shift, outcomes]
    return np.where(outcomes < 0, outcomes, turned).astype(np.int8)


def final_points(game: Game, ended: Moves) -> Floats:
    """Return the points for each seat, counted from the mover, after moves that end their games."""
    if game.players == 1:
        return game.scores(ended.after)
    return points_by_seat(game).T[ended.outcome]


def chances_worth(game: Game, values: Floats) -> Floats:
    """Return chances that have these values for the player on roll, and favour no other player."""
    chances = np.zeros((len(values), len(game.outcomes)), np.float32)
    if game.players == 1:
        chances[:, 0] = values
        return chances
    best, worst = game.points[0], game.points.min()
    chances[:, 0] = (values - worst) / (best - worst)
    others_win = points_by_seat(game)[1:].argmax(axis=1) if game.players > 2 else [-1]
    chances[:, others_win] = (1 - chances[:, :1]) / len(others_win)
    return chances


@cache
def _views(players: int, outcomes: int) -> Ints:
    order = np.arange(outcomes)
    if players <= 2:  # the outcomes run from best to worst
        return np.array([order, order[::-1]])
    # An outcome is the set of winners, less 1: bit s is the player s seats after the one on roll.
    winners = order + 1
    return (
        np.array([(winners >> s | winners << players - s) & outcomes for s in range(players)]) - 1
    )
