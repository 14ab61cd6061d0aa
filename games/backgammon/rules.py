"""The checker rules.

A state has 28 cells. The side on roll is positive, and moves from BAR down to OFF:

    0            1            2 … 25           26        27
    their off    their bar    points 1 … 24    own bar   own off

so the opponent's view is `-state[::-1]`. Masks have bit p for point p, and bit 25 for the bar.
"""

import numpy as np

from tdgame.core.arrays import Bools, State, States
from tdgame.core.game import ONGOING
from tdgame.jit.compiler import kernel
from tdgame.jit.vector import cells_above, copy_cells, highest_bit

SIZE = 28
CHECKERS = 15  # a side, in the full game
THEIR_OFF, THEIR_BAR, OWN_BAR, OWN_OFF = 0, 1, 26, 27  # cells; point p is cell p + 1
OFF, BAR = 0, 25  # as points
DICE = np.array([(high, low) for high in range(1, 7) for low in range(1, high + 1)])

# A double moves four of at most 15 checkers: C(18, 4) ways. The last row is working space.
MAX_PLAYS = 3060 + 1

POINTS, HOME = (1 << 25) - 2, 0b1111110  # masks
_GAMMON, _BACKGAMMON, _SINGLE = 4, 5, 3  # losses, as indices of the outcomes


@kernel
def points_above(state: State, level: int) -> int:
    """Return the mask of the points and bars whose cell is above `level`."""
    cells: int = cells_above(state, 0, level) | cells_above(state, SIZE - 16, level) << SIZE - 16
    return cells >> 1 & (1 << 26) - 1


@kernel
def outcome(state: State) -> int:
    """Only the player who just moved can have won."""
    if state[THEIR_OFF] == 0 or points_above(state, -1) != (1 << 26) - 1:
        return ONGOING
    if state[OWN_OFF]:
        return _SINGLE
    return _BACKGAMMON if points_above(state, 0) >> 19 else _GAMMON


@kernel
def sources(own: int, free: int, die: int) -> int:
    """Return the mask of the points from which a checker may move, given own and free points."""
    landing = (free & POINTS) << die
    if own >> BAR:
        return landing & 1 << BAR
    if own & ~HOME or not own:
        return own & landing
    return own & landing | own & 1 << min(die, highest_bit(own))


@kernel
def moves(state: State, roll: int, after: States, again: Bools) -> int:
    high, low = DICE[roll, 0], DICE[roll, 1]
    return plays(state, high, low, 4 if high == low else 2, after)


@kernel
def plays(state: State, high: int, low: int, dice: int, after: States) -> int:
    """List the distinct plays of two different dice, or of 1 to 4 equal ones.

    Every legal play stays legal with its steps sorted from the rear, so only that order is
    tried. The plays that use the most pips are the legal ones.
    """
    board = after[MAX_PLAYS - 1]  # kept in the opponent's view, as afterstates are
    for cell in range(SIZE):
        board[cell] = -state[SIZE - 1 - cell]
    own, free = points_above(state, 0), points_above(state, -2)
    count = 0 if high == low else _both_dice(board, own, free, high, low, after)
    steps = dice if high == low else 1
    while steps and not count:
        count = _doubles(board, own, free, high, steps, after)
        steps -= 1
    if not count:
        count = _doubles(board, own, free, low, 1, after)
    return count if count else _record(board, after, 0)


@kernel
def _both_dice(board: State, own: int, free: int, high: int, low: int, after: States) -> int:
    count, by_high, by_low = 0, sources(own, free, high), sources(own, free, low)
    while by_high | by_low:
        rear, start = highest_bit(by_high | by_low), count
        if by_high >> rear:
            then, hit = _step(board, own, rear, high)
            seconds = sources(then, free, low) & _up_to(rear)
            count = _last_steps(board, seconds, low, after, count)
            _undo(board, rear, high, hit)
        if by_low >> rear:
            then, hit = _step(board, own, rear, low)
            seconds = sources(then, free, high) & _up_to(rear - 1 if by_high >> rear else rear)
            # Only a checker that goes on, or one borne off, can repeat a play from above.
            doubtful = seconds if rear <= high else seconds & 1 << rear - low
            count = _last_steps(board, seconds & ~doubtful, high, after, count)
            count = _without_repeats(
                after, start, count, _last_steps(board, doubtful, high, after, count)
            )
            _undo(board, rear, low, hit)
        by_high, by_low = by_high & _up_to(rear - 1), by_low & _up_to(rear - 1)
    return count


@kernel
def _doubles(board: State, own: int, free: int, die: int, steps: int, after: States) -> int:
    """List the plays of exactly `steps` equal dice, by backtracking.

    The stack of the steps taken is one integer: six bits for each source and whether it hit.
    """
    count, taken, stack, limit = 0, 0, 0, BAR
    while True:
        options = sources(own, free, die) & _up_to(limit)
        if taken == steps - 1:
            count, options = _last_steps(board, options, die, after, count), 0
        if options:
            limit = highest_bit(options)
            own, hit = _step(board, own, limit, die)
            stack, taken = stack << 6 | limit << 1 | hit, taken + 1
        elif taken:
            source = stack >> 1 & 31
            own |= 1 << source
            if not _undo(board, source, die, stack & 1):
                own &= ~(1 << max(source - die, OFF))
            stack, taken, limit = stack >> 6, taken - 1, source - 1
        else:
            return count


@kernel
def _last_steps(board: State, options: int, die: int, after: States, count: int) -> int:
    """Record the play that each of the options completes."""
    while options:
        source = highest_bit(options)
        options ^= 1 << source
        count = _record(board, after, count)
        _step(after[count - 1], 0, source, die)
    return count


@kernel
def _cell(point: int) -> np.uint64:
    """Find one of the mover's points in the opponent's view. Unsigned, it indexes faster."""
    return np.uint64(26 - point if point > OFF else THEIR_OFF)


@kernel
def _step(board: State, own: int, source: int, die: int) -> tuple[int, int]:
    """Move a checker. Return the new mask of own points, and 1 if it hit."""
    target = source - die
    hit = 1 if board[_cell(target)] == 1 else 0
    board[_cell(source)] += 1
    board[_cell(target)] -= 1 + hit
    board[OWN_BAR] += hit
    if board[_cell(source)] == 0:
        own &= ~(1 << source)
    return (own | 1 << target if target > OFF else own), hit


@kernel
def _undo(board: State, source: int, die: int, hit: int) -> bool:
    """Take a step back. Return whether the mover still has a checker where it landed."""
    board[_cell(source)] -= 1
    board[_cell(source - die)] += 1 + hit
    board[OWN_BAR] -= hit
    return bool(board[_cell(source - die)] < 0)


@kernel
def _up_to(point: int) -> int:
    return (2 << point) - 1


@kernel
def _record(board: State, after: States, count: int) -> int:
    copy_cells(board, after[count], SIZE)
    return count + 1


@kernel
def _without_repeats(after: States, start: int, doubtful: int, end: int) -> int:
    """Drop the rows from `doubtful` on that equal a row from `start` on. Return the new end."""
    count = doubtful
    for row in range(doubtful, end):
        for earlier in range(start, doubtful):
            difference = 0
            for cell in range(SIZE):
                difference |= after[row, cell] ^ after[earlier, cell]
            if not difference:
                break
        else:
            count = _record(after[row], after, count)
    return count
