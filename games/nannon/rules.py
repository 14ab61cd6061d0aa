"""Nannon's rules.

A state has 10 cells. The side on roll is positive, and moves from home over spots 1 to 6 to safety:

    0             1             2 … 7          8           9
    their safe    their home    spots 1 … 6    own home    own safe

so the opponent's view is `-state[::-1]`.
"""

from tdgame.core.arrays import Bools, State, States
from tdgame.core.game import ONGOING
from tdgame.jit.compiler import kernel

SIZE, SPOTS, CHECKERS = 10, 6, 3
THEIR_SAFE, THEIR_HOME, OWN_HOME, OWN_SAFE = 0, 1, 8, 9  # cells; spot s is cell s + 1
HOME = 0  # as a spot
_SINGLE, _GAMMON = 2, 3  # losses, as indices of the outcomes


@kernel
def cell(spot: int) -> int:
    return OWN_HOME if spot == HOME else OWN_SAFE if spot > SPOTS else spot + 1


@kernel
def can_move(state: State, source: int, die: int) -> bool:
    target = source + die
    if state[cell(source)] <= 0:
        return False
    if target > SPOTS or state[cell(target)] == 0:
        return True
    guarded = (target > 1 and state[cell(target - 1)] < 0) or (
        target < SPOTS and state[cell(target + 1)] < 0
    )
    return bool(state[cell(target)] < 0 and not guarded)


@kernel
def moves(state: State, roll: int, after: States, again: Bools) -> int:
    count, last = 0, SIZE - 1
    for source in range(SPOTS + 1):
        if can_move(state, source, roll + 1):
            board, target = _turned(state, after[count]), last - cell(source + roll + 1)
            board[last - cell(source)] += 1
            if board[target] > 0:
                board[target] = 0
                board[OWN_HOME] += 1
            board[target] -= 1
            count += 1
    if not count:
        _turned(state, after[0])
    return max(count, 1)


@kernel
def outcome(state: State) -> int:
    if state[THEIR_SAFE] > -CHECKERS:
        return ONGOING
    return _SINGLE if state[OWN_SAFE] else _GAMMON


@kernel
def _turned(state: State, board: State) -> State:
    for index in range(SIZE):
        board[index] = -state[SIZE - 1 - index]
    return board
