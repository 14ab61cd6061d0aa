"""Connect four on a board of any size, with lines of any length.

The usual board fits in one word, and has faster rules and richer features in `connect_four.py`.
"""

from collections.abc import Callable
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from tdgame.core.arrays import Floats, Ints, State, States
from tdgame.core.game import ONGOING
from tdgame.jit.compiler import compiled, kernel

from . import lines
from .lines import DRAW, LOSS

# For each side. A threat is an empty cell that would complete a line, and counts once for each.
SIDE_KNOTS = (
    (0, 1, 2),  # threats that can be played now
    (0, 1, 2, 4),  # threats directly above a cell that can be played
    (0, 1, 2, 4),  # other threats on the odd rows, counted from the bottom
    (0, 1, 2, 4),  # and on the even rows
    (0, 2, 5, 10, 24, 127),  # open lines that lack two marks
    (0, 3, 10, 25, 127),  # open lines that lack more
)
_FACTS = len(SIDE_KNOTS)


class Kernels(NamedTuple):
    moves: Callable[..., Any]
    outcome: Callable[..., Any]
    features: Callable[..., Any]
    correct: Callable[..., Any]


def make_kernels(rows: int, columns: int, length: int) -> Kernels:
    """The sizes are constants of the compiled code."""
    size, all_lines = rows * columns, _lines(rows, columns, length)

    @kernel
    def outcome(state: State) -> int:
        for line in range(len(all_lines)):
            run = 0
            while run < length and state[all_lines[line, run]] < 0:
                run += 1
            if run == length:
                return LOSS
        for column in range(columns):
            if state[column] == 0:
                return ONGOING
        return DRAW

    @kernel
    def features(state: State, facts: State) -> None:
        for line in range(len(all_lines)):
            total = marks = gap = 0
            for cell in all_lines[line]:
                total += state[cell]
                marks += state[cell] != 0
                gap = cell if state[cell] == 0 else gap
            if not 0 < marks == abs(total) < length:
                continue
            if marks < length - 1:
                fact = 4 if marks == length - 2 else 5
            elif gap + columns >= size or state[gap + columns]:
                fact = 0
            elif gap + 2 * columns >= size or state[gap + 2 * columns]:
                fact = 1
            else:
                fact = 3 - (rows - gap // columns) % 2
            fact += _FACTS * (total < 0)
            facts[fact] += facts[fact] < 127
        for cell in range(size):
            facts[-1] -= state[cell]  # 1 for the second player

    @compiled
    def correct(states: States, chances: Floats) -> None:
        facts = np.zeros((len(states), 2 * _FACTS + 1), np.int8)
        for i in range(len(states)):
            features(states[i], facts[i])
            lines.correct(facts[i, 0] > 0, chances[i])

    return Kernels(lines.falling_moves(rows, columns), outcome, features, correct)


def _lines(rows: int, columns: int, length: int) -> Ints:
    """List the cells of every line."""
    steps, found = np.arange(length), []
    directions = (0, 1), (1, 0), (1, 1), (1, -1)
    for row, column, (down, right) in product(range(rows), range(columns), directions):
        ys, xs = row + down * steps, column + right * steps
        if ys[-1] < rows and 0 <= xs[-1] < columns:
            found.append(ys * columns + xs)
    return np.array(found)
