"""The rules that the grid games share.

A state has the cells row by row from the top: +1 for the player on roll, −1 for the other, 0 if
empty. A mask gives each row eight bits, and the spare ones keep lines from wrapping round.
"""

from collections.abc import Callable

from tdgame.core.arrays import Bools, Floats, State, States
from tdgame.core.game import ONGOING
from tdgame.jit.compiler import kernel

ROW = 8  # bits
DIRECTIONS = (1, ROW - 1, ROW, ROW + 1)  # from a cell to the next in a line
WIN, DRAW, LOSS = 0, 1, 2  # indices of the outcomes
_SUREST = 1 - 1e-5


@kernel
def has_line(marks: int, length: int) -> bool:
    starts = 0
    for step in DIRECTIONS:
        run = marks
        for _ in range(length - 1):
            run &= run >> step
        starts |= run
    return starts != 0


@kernel
def result(own: int, theirs: int, board: int, length: int) -> int:
    """Only the player who just moved can have a line."""
    if has_line(theirs, length):
        return LOSS
    return DRAW if own | theirs == board else ONGOING


@kernel
def correct(wins_at_once: bool, chances: Floats) -> None:
    """A win at once is certain, and no other is. So a player blocks even if it expects to lose."""
    if wins_at_once:
        chances[:] = 0
        chances[WIN] = 1
    elif chances[WIN] > _SUREST:
        chances[DRAW] += chances[WIN] - _SUREST
        chances[WIN] = _SUREST


@kernel
def mark(state: State, cell: int, after: State) -> None:
    for other in range(len(state)):
        after[other] = -state[other]
    after[cell] = -1


def falling_moves(rows: int, columns: int) -> Callable[..., int]:
    """Return `moves` for marks that fall down the columns. The sizes compile as constants."""
    size = rows * columns

    @kernel
    def moves(state: State, roll: int, after: States, again: Bools) -> int:
        count = 0
        for column in range(columns):
            if state[column] == 0:
                cell = column
                while cell + columns < size and state[cell + columns] == 0:
                    cell += columns
                mark(state, cell, after[count])
                count += 1
        return count

    return moves
