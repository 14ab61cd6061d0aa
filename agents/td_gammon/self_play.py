"""One game of self-play, in which the network learns after every move."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tdgame.core.arrays import Bools, Floats, Ints, State, States
from tdgame.core.game import ONGOING
from tdgame.jit.compiler import inlined, kernel
from tdgame.jit.vector import copy_cells
from tdgame.search.simulate import throw

from .inputs import Inputs
from .network import Activations, Weights, forward
from .update import Traces, accumulate, update

WHITE = 0


class Learning(NamedTuple):
    alpha: float
    lam: float
    gamma: float
    epsilon: float
    inputs: Inputs
    w: Weights
    z: Traces
    now: Activations  # of s
    then: Activations  # of each s′ that a move leads to
    delta: Floats  # by output


class Position(NamedTuple):
    """A game's constants, and room for the position s and its moves."""

    start: State
    odds: Floats  # of the rolls: on the opening turn, and later
    points: Floats
    views: Ints  # see `perspective`
    max_turns: int
    s: States  # one row: the state, and then its features
    colour: Ints  # one entry: who is on roll
    after: States  # by move, as the rest are
    again: Bools
    cells: States  # the afterstate, and then its features
    colours: Ints
    outcomes: Ints


@kernel
def play_and_learn(
    moves: Callable[[State, int, States, Bools], int],
    outcome: Callable[[State], int],
    weigh: Callable[[State, Floats], None],
    features: Callable[[State, State], None],
    game: Position,
    net: Learning,
    colour: int,
    rng: np.random.Generator,
) -> int:
    """Play a game that `colour` begins. Return its moves, or 0 if the rules give nonsense."""
    size, s, count = len(game.start), game.s[0], len(game.again)
    _copy(game.start, s, size)
    _add_features(features, s, size)
    game.colour[0], decay = colour, 0.0
    for turn in range(game.max_turns):
        odds = game.odds[min(turn, 1)]
        weigh(s[:size], odds)
        game.again[:count] = False
        count = moves(s[:size], throw(odds, rng.random()), game.after, game.again)
        if not 1 <= 2 * count <= len(game.after):
            return 0
        for move in range(count):
            game.outcomes[move] = outcome(game.after[move])
            if not ONGOING <= game.outcomes[move] < len(game.points):
                return 0
            _copy(game.after[move], game.cells[move], size)
            if game.outcomes[move] == ONGOING:
                _add_features(features, game.cells[move], size)

        best = _best_move(game, net, count)
        _learn(game, net, best, decay)
        explores = net.epsilon > 0 and rng.random() < net.epsilon
        move = int(rng.random() * count) if explores else best
        # What follows an exploratory move says nothing of best play, so it cuts the traces.
        decay = net.gamma * net.lam if move == best else 0.0
        if game.outcomes[move] != ONGOING:
            return turn + 1
        _copy(game.cells[move], s, len(s))
        game.colour[0] = game.colours[move]
    return game.max_turns


@kernel
def _best_move(game: Position, net: Learning, count: int) -> int:
    """Find v(s′) for every move, and return the move that is best for the mover."""
    colour, v, best, highest = game.colour[0], net.then.v, 0, -np.inf
    for move in range(count):
        game.colours[move] = colour if game.again[move] else 1 - colour
    forward(net.w, net.inputs, game.colours[:count], game.cells, net.then)
    for move in range(count):
        if game.outcomes[move] != ONGOING:
            _write_result(game.views[game.colours[move], game.outcomes[move]], v[move])
        worth = _points(v[move], game.points) * (1 if colour == WHITE else -1)
        if worth > highest:
            best, highest = move, worth
    return best


@kernel
def _learn(game: Position, net: Learning, move: int, decay: float) -> None:
    inputs = forward(net.w, net.inputs, game.colour, game.s, net.now)
    accumulate(net.z, net.w, net.now, inputs, np.float32(decay))
    for k in range(len(net.delta)):
        even = (k + 1) / (len(net.delta) + 1)  # γ spreads a share evenly over the outcomes
        net.delta[k] = even + net.gamma * (net.then.v[move, k] - even) - net.now.v[0, k]
    update(net.w, net.z, net.alpha, net.delta)


@inlined
def _add_features(features: Callable[[State, State], None], cells: State, size: int) -> None:
    if len(cells) > size:
        cells[size:] = 0
        features(cells[:size], cells[size:])


@kernel
def _copy(state: State, cells: State, size: int) -> None:
    """The loop also runs as plain Python, which cannot call `copy_cells` itself."""
    copy_cells(state, cells, size)


@inlined
def _write_result(outcome: int, v: Floats) -> None:
    for k in range(len(v)):
        v[k] = outcome <= k


@inlined
def _points(v: Floats, points: Floats) -> float:
    total: float = points[-1]
    for k in range(len(v)):
        total += v[k] * (points[k] - points[k + 1])
    return total
