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
from .network import Activations, Weights, forward, forward_from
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
    then: Activations  # of s′


class Position(NamedTuple):
    """A game's constants, and room for the position and its moves."""

    start: State
    odds: Floats  # of the rolls: on the opening turn, and later
    points: Floats
    views: Ints  # see `perspective`
    max_turns: int
    cells: States  # of s, and of the two afterstates evaluated last, each with its features
    after: States
    again: Bools
    best: Floats  # v(s′) for the move played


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
    size, s, count = len(game.start), game.cells[0], len(game.again)
    unread = len(s) - net.inputs.rows.shape[2]  # the state, if the network reads only features
    _copy(game.start, s, size)
    for turn in range(game.max_turns):
        _add_features(features, s, size)
        odds = game.odds[min(turn, 1)]
        weigh(s[:size], odds)
        game.again[:count] = False
        count = moves(s[:size], throw(odds, rng.random()), game.after, game.again)
        if not 1 <= 2 * count <= len(game.after):
            return 0
        explores = net.epsilon > 0 and rng.random() < net.epsilon
        first = int(rng.random() * count) if explores else 0

        # Play the afterstate that is best for the mover.
        chosen, highest, is_over, evaluated, last_colour = first, -np.inf, False, 0, -1
        for row in range(first, first + 1 if explores else count):
            after, next_colour = game.after[row], colour if game.again[row] else 1 - colour
            result = outcome(after)
            if not ONGOING <= result < len(game.points):
                return 0
            if result == ONGOING:
                evaluated += 1
                old, cells = game.cells[2 - evaluated % 2], game.cells[1 + evaluated % 2]
                _copy(after, cells, size)
                _add_features(features, cells, size)
                if next_colour == last_colour:
                    forward_from(
                        net.w, net.inputs, next_colour, old[unread:], cells[unread:], net.then
                    )
                else:
                    forward(net.w, net.inputs, next_colour, cells[unread:], net.then)
                last_colour = next_colour
            else:
                _write_result(game.views[next_colour, result], net.then.v)
            worth = _points(net.then.v, game.points) * (1 if colour == WHITE else -1)
            if worth > highest:
                chosen, highest, is_over = row, worth, result != ONGOING
                for k in range(len(game.best)):
                    game.best[k] = net.then.v[k]

        forward(net.w, net.inputs, colour, s[unread:], net.now)
        _learn(net, game.best, is_first=turn == 0, explored=explores)
        if is_over:
            return turn + 1
        _copy(game.after[chosen], s, size)
        colour = colour if game.again[chosen] else 1 - colour
    return game.max_turns


@inlined
def _add_features(features: Callable[[State, State], None], cells: State, size: int) -> None:
    if len(cells) > size:
        cells[size:] = 0
        features(cells[:size], cells[size:])


@kernel
def _learn(net: Learning, next_value: Floats, is_first: bool, explored: bool) -> None:
    """An exploratory move says nothing of best play, so it teaches nothing and cuts the traces."""
    accumulate(net.z, net.w, net.now, np.float32(0 if is_first else net.gamma * net.lam))
    steps = net.z.steps
    for k in range(len(steps)):
        even = (k + 1) / (len(steps) + 1)  # γ draws the chances towards even ones, worth 0 points
        delta = even + net.gamma * (next_value[k] - even) - net.now.v[k]
        steps[k] = 0 if explored else net.alpha * delta
    update(net.w, net.z, steps)
    if explored:
        net.z.faded[:], net.z.output[:], net.z.bias[:] = 0, 0, 0


@kernel
def _copy(state: State, cells: State, size: int) -> None:
    """The loop also runs as plain Python, which cannot call `copy_cells` itself."""
    copy_cells(state, cells, size)


@kernel
def _write_result(outcome: int, v: Floats) -> None:
    for k in range(len(v)):
        v[k] = outcome <= k


@kernel
def _points(v: Floats, points: Floats) -> float:
    total: float = points[-1]
    for k in range(len(v)):
        total += v[k] * (points[k] - points[k + 1])
    return total
