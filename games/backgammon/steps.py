"""Plays as single checker steps, which is how people make them and write them."""

from typing import NamedTuple

import numpy as np

from tdgame.core.arrays import Ints, State, States
from tdgame.jit.compiler import kernel
from tdgame.jit.vector import copy_cells

from .rules import BAR, OFF, OWN_OFF, SIZE, THEIR_BAR, points_above, sources

_STEP_BITS = 10  # a route is one integer, with its first step lowest


class Step(NamedTuple):
    source: int
    die: int
    hits: bool
    telling: bool  # whether the dice in the other order would hit where this step does not


def routes(state: State, dice: tuple[int, ...], after: States) -> list[int]:
    """Find the steps to each of the afterstates, packed for `unpack`. The highest die is first."""
    found, board = np.empty(len(after), np.int64), np.empty(SIZE, np.int8)
    _routes(state, dice[0], dice[-1], len(dice), after, board, found)
    return list(found.tolist())


def unpack(route: int) -> list[Step]:
    packed = (route >> shift for shift in range(0, route.bit_length(), _STEP_BITS))
    return [Step(bits & 31, bits >> 5 & 7, bool(bits & 256), bool(bits & 512)) for bits in packed]


@kernel
def take_step(board: State, source: int, die: int) -> int:
    """Move a checker, and return 1 if it hit."""
    target = source - die + 1 if source - die > OFF else OWN_OFF
    hit = 1 if board[target] == -1 else 0
    board[source + 1] -= 1
    board[target] += 1 + hit
    board[THEIR_BAR] -= hit
    return hit


@kernel
def movable(state: State, die: int) -> int:
    return sources(points_above(state, 0), points_above(state, -2), die)


@kernel
def first_steps(state: State, high: int, low: int, board: State) -> tuple[int, int]:
    """Return the masks of the points from which the high die and the low die begin a legal play."""
    if high == low:  # no step of a double keeps another from being played
        return movable(state, high), 0
    by_high, by_low = _followed(state, high, low, board), _followed(state, low, high, board)
    if by_high | by_low:
        return by_high, by_low
    by_high = movable(state, high)
    return by_high, 0 if by_high else movable(state, low)


@kernel
def _followed(state: State, die: int, other: int, board: State) -> int:
    """Return the points from which `die` leaves a step for `other`, or needs none."""
    options, found = movable(state, die), 0
    for source in range(1, BAR + 1):
        if options >> source & 1:
            copy_cells(state, board, SIZE)
            take_step(board, source, die)
            # The last checker may go off in one step, unless two would hit on the way.
            finished = not points_above(board, 0)
            finished &= source <= other or state[source - other + 1] != -1
            if finished or movable(board, other):
                found |= 1 << source
    return found


@kernel
def _routes(
    state: State, high: int, low: int, dice: int, after: States, board: State, found: Ints
) -> None:
    for row in range(len(after)):
        route = _route(state, high, low, dice, after[row], board)
        if high != low and route < 1 << _STEP_BITS:  # the other order may use more dice
            other = _route(state, low, high, dice, after[row], board)
            route = other if route < 0 or other >> _STEP_BITS > 0 else route
        found[row] = max(route, 0)


@kernel
def _route(state: State, die: int, other: int, dice: int, after: State, board: State) -> int:
    """Move the rearmost checker that must move, again and again. Return −1 if that fails."""
    copy_cells(state, board, SIZE)
    route = 0
    for step in range(dice):
        options, source = movable(board, die), BAR
        if not options:
            break
        while source and board[source + 1] <= max(-after[BAR + 1 - source], 0):
            source -= 1
        if not options >> source & 1:
            return -1
        telling = step == 0 and die != other and source > other and board[source - other + 1] == -1
        hit = take_step(board, source, die)
        route |= (source | die << 5 | hit << 8 | int(telling) << 9) << _STEP_BITS * step
        die, other = other, die
    for cell in range(SIZE):
        if board[cell] != -after[SIZE - 1 - cell]:
            return -1
    return route
