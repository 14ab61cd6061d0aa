"""Tic-tac-toe."""

from pathlib import Path
from types import MappingProxyType

import numpy as np

from tdgame.core.arrays import Bools, State, States
from tdgame.jit.compiler import kernel

from . import lines
from .grid import GridGame

_BOARD = 0x070707
_CELLS = np.arange(9).reshape(3, 3)


@kernel
def moves(state: State, roll: int, after: States, again: Bools) -> int:
    count = 0
    for cell in range(9):
        if state[cell] == 0:
            lines.mark(state, cell, after[count])
            count += 1
    return count


@kernel
def outcome(state: State) -> int:
    own = theirs = 0
    for cell in range(9):
        bit = cell // 3 * lines.ROW + cell % 3
        own |= int(state[cell] > 0) << bit
        theirs |= int(state[cell] < 0) << bit
    return lines.result(own, theirs, _BOARD, 3)


class TicTacToe(GridGame):
    """Three in a row on a board of three by three."""

    name, twin = "tictactoe", "classic/tictactoe-v3"
    shape, falls, seats = (3, 3), False, ("player_1", "player_2")
    web_board = Path(__file__).with_name("tictactoe.js")
    start = np.zeros(9, np.int8)
    max_moves = 9
    symmetries = tuple(
        np.rot90(face, turns).ravel().tolist() for face in (_CELLS, _CELLS.T) for turns in range(4)
    )[1:]
    knots = ((-1, 0, 1),) * 9
    # So much exploration visits the rarest positions often, and gives them their true values too.
    suggested = MappingProxyType({"td": {"layers": "table", "episodes": 50_000, "epsilon": 0.8}})
    moves = staticmethod(moves)
    outcome = staticmethod(outcome)
