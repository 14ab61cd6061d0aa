"""The network's inputs, as a table of those that each value of each cell turns on.

A state is seen by the player on roll, but TD-Gammon sees every position from White's side. So there
is a table for each colour that may be on roll.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from tdgame.agents.values.encoding import build_encoding
from tdgame.core.arrays import Floats, Ints
from tdgame.core.game import Game


class Inputs(NamedTuple):
    rows: Ints  # by colour, byte and cell: the inputs that are on, then unused places
    amounts: Floats
    counts: Ints
    size: int


def raw_inputs(game: Game) -> Inputs | None:
    """Tabulate the game's own `raw_inputs`, if it has any. They are a sum over its cells."""
    cells = len(game.start)
    alone = np.arange(256).astype(np.int8)[:, None, None] * np.eye(cells, dtype=np.int8)
    tables = []
    for colour in range(2):
        if (found := game.raw_inputs(alone.reshape(-1, cells), colour)) is None:
            return None
        table = found.reshape(256, cells, -1)
        table[:, 1:] -= table[0, 0]  # what an empty board turns on is counted once
        tables.append(table)
    dense = np.array(tables, np.float32)
    counts = np.count_nonzero(dense, axis=3).astype(np.uint8)
    rows = np.argsort(dense == 0, axis=3, kind="stable")[..., : counts.max()].astype(np.int32)
    return Inputs(rows, np.take_along_axis(dense, rows, axis=3), counts, dense.shape[3])


def ordinary_inputs(knots: Ints) -> Inputs:
    """Give each colour a set of the inputs that `td` would use."""
    (rows, amounts, counts), places = build_encoding(knots)
    both = np.array([rows, rows + len(places)]), np.array([amounts] * 2), np.array([counts] * 2)
    return Inputs(*both, 2 * len(places))
