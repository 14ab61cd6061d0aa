"""Connect four, and the threats on its board that a network is told about."""

from pathlib import Path

import numpy as np

from tdgame.core.arrays import Floats, State, States
from tdgame.core.settings import checked, whole
from tdgame.jit.compiler import kernel
from tdgame.jit.vector import cells_above, count_bits

from . import connect_any, lines
from .grid import GridGame
from .lines import DIRECTIONS, ROW

ROWS, COLUMNS = 6, 7
SIZE = ROWS * COLUMNS
_BOARD = 0x7F7F7F7F7F7F
_BOTTOM = 0x7F0000000000
_ODD_ROWS = 0x7F007F007F00  # counted from the bottom, as players do
_LARGEST = 12  # rows or columns


@kernel
def outcome(state: State) -> int:
    return lines.result(_above(state, 0), _BOARD ^ _above(state, -1), _BOARD, 4)


@kernel
def _above(state: State, level: int) -> int:
    """Return the mask of the cells that are above `level`."""
    mask = 0
    for row in range(0, ROWS, 2):
        start = min(row * COLUMNS, SIZE - 16)
        pair = cells_above(state, start, level) >> row * COLUMNS - start
        mask |= (pair & 0x7F | (pair & 0x3F80) << 1) << row * ROW
    return mask


# What `_describe` says of each side, in its order.
_SIDE_KNOTS = (
    (0, 1, 2),  # wins at once
    (0, 1, 2),  # forks: safe moves that leave a threat which cannot be met
    (0, 1, 2, 3, 7),  # safe moves
    (0, 1, 2, 4),  # columns that the other side must keep out of
    (0, 1, 2, 4),  # threats on the side's own rows, with none of the other's below
    (0, 1, 2, 4),  # the same on the other rows
    (0, 1, 2, 6),  # threats above one of the other's
    (0, 1, 2),  # threats directly above each other
    (0, 1, 2, 4, 8),  # safe moves that make a new threat
    (0, 2, 5, 10, 24),  # lines with two marks and two empty cells
    (0, 1, 3, 6, 12),  # the same, if both cells are on the side's own rows
    (0, 3, 10, 25, 69),  # lines that are still open
    (0, 1, 2, 6),  # lines that the side gets if every move is answered in the same column
)


@kernel
def write_features(state: State, features: State) -> None:
    """Count threats: empty cells that would complete a line. Mirroring changes no count."""
    own, theirs = _above(state, 0), _BOARD ^ _above(state, -1)
    second = count_bits(own | theirs) & 1
    # When the columns fill up, the first player gets the odd rows and the second the even ones.
    own_rows = _BOARD ^ _ODD_ROWS if second else _ODD_ROWS
    playable = _playable(own | theirs)
    alternate = playable | playable >> 2 * ROW | playable >> 4 * ROW
    _describe(own, theirs, own_rows, alternate, features)
    _describe(theirs, own, _BOARD ^ own_rows, alternate >> ROW, features[len(_SIDE_KNOTS) :])
    features[-2] = second
    features[-1] = count_bits(own | theirs)


@kernel
def _describe(own: int, theirs: int, own_rows: int, share: int, facts: State) -> None:
    empty, playable = _BOARD ^ (own | theirs), _playable(own | theirs)
    threats, dangers = _completing(own) & empty, _completing(theirs) & empty
    safe = (playable & dangers or playable) & ~(dangers << ROW)
    shadowed = _higher_than(dangers)
    forks = threatening = 0
    untried = safe
    while untried:
        move = untried & -untried
        untried ^= move
        then = _completing(own | move) & empty & ~move
        now = then & (playable | move >> ROW)
        forks += count_bits(now) > 1 or now & then << ROW != 0
        threatening += then & ~threats != 0
    facts[0] = count_bits(threats & playable)
    facts[1] = forks
    facts[2] = count_bits(safe)
    facts[3] = count_bits(threats & playable >> ROW)
    facts[4] = count_bits(threats & ~playable & ~shadowed & own_rows)
    facts[5] = count_bits(threats & ~playable & ~shadowed & ~own_rows)
    facts[6] = count_bits(threats & shadowed)
    facts[7] = count_bits(threats & threats >> ROW & ~shadowed)
    facts[8] = threatening
    facts[9] = _half_made_lines(own, empty)
    facts[10] = _half_made_lines(own, empty & own_rows)
    facts[11] = _lines_within(own | empty)
    facts[12] = _lines_within(own | share)


@kernel
def correct(states: States, chances: Floats) -> None:
    for i in range(len(states)):
        own, theirs = _above(states[i], 0), _BOARD ^ _above(states[i], -1)
        lines.correct(_completing(own) & _playable(own | theirs) != 0, chances[i])


@kernel
def _playable(taken: int) -> int:
    return (taken >> ROW | _BOTTOM) & ~taken


@kernel
def _higher_than(cells: int) -> int:
    cells |= cells >> ROW
    return (cells | cells >> 2 * ROW | cells >> 4 * ROW) >> ROW


@kernel
def _completing(marks: int) -> int:
    """Return the cells that are in a line with three of the marks."""
    cells = 0
    for step in DIRECTIONS:
        before, behind = marks << step & marks << 2 * step, marks >> step & marks >> 2 * step
        cells |= before & (marks << 3 * step | marks >> step)
        cells |= behind & (marks >> 3 * step | marks << step)
    return cells


@kernel
def _lines_within(cells: int) -> int:
    count = 0
    for step in DIRECTIONS:
        pairs = cells & cells >> step
        count += count_bits(pairs & pairs >> 2 * step)
    return count


@kernel
def _half_made_lines(marks: int, empty: int) -> int:
    count = 0
    for step in DIRECTIONS:
        # Each half of a line has no mark, one or two.
        none, two = empty & empty >> step, marks & marks >> step
        one = marks & empty >> step | empty & marks >> step
        count += count_bits(none & two >> 2 * step | one & one >> 2 * step | two & none >> 2 * step)
    return count


class ConnectFour(GridGame):
    """Four in a row, with discs that fall down seven columns."""

    name, twin = "connect-four", "classic/connect_four-v3"
    falls, seats = True, ("player_0", "player_1")
    web_board = Path(__file__).with_name("connect_four.js")
    moves = staticmethod(lines.falling_moves(ROWS, COLUMNS))
    outcome = staticmethod(outcome)
    features = staticmethod(write_features)
    correct = staticmethod(correct)

    def __init__(self, rows: int = ROWS, columns: int = COLUMNS, line: int = 4) -> None:
        rows = checked("rows", rows, whole(2, _LARGEST))
        columns = checked("columns", columns, whole(2, _LARGEST))
        line = checked("line", line, whole(2, max(rows, columns)))
        size = rows * columns
        self.shape, self.start, self.max_moves = (rows, columns), np.zeros(size, np.int8), columns
        self.grid_inputs = np.arange(size).reshape(self.shape)
        self.symmetries = (self.grid_inputs[:, ::-1].ravel().tolist(),)
        features: tuple[tuple[int, ...], ...] = (*_SIDE_KNOTS * 2, (0, 1), (0, 12, 24, 34, 42))
        if (rows, columns, line) != (ROWS, COLUMNS, 4):
            vars(self).update(connect_any.make_kernels(rows, columns, line)._asdict())
            features = (*connect_any.SIDE_KNOTS * 2, (0, 1))
        self.knots, self.feature_count = ((-1, 0, 1),) * size + features, len(features)
