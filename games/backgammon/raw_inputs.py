"""The 198 inputs of the first TD-Gammon (Sutton and Barto, section 16.1)."""

import numpy as np

from tdgame.core.arrays import Floats, States

from .rules import CHECKERS, OWN_BAR, OWN_OFF


def raw_inputs(states: States, colour: int) -> Floats:
    """Return White's 98 inputs, then Black's, then two for whose turn it is."""
    mover, other = states.astype(np.float32), -states[:, ::-1].astype(np.float32)
    white, black = (other, mover) if colour else (mover, other)
    turn = np.tile(np.eye(2, dtype=np.float32)[colour], (len(states), 1))
    return np.hstack([*_side(white.clip(0)), *_side(black.clip(0)), turn])


def _side(cells: Floats) -> list[Floats]:
    n = cells[:, 2:OWN_BAR]
    points = np.stack([n >= 1, n >= 2, n >= 3, np.maximum(n - 3, 0) / 2], axis=2)
    return [points.reshape(len(n), -1), cells[:, [OWN_BAR]] / 2, cells[:, [OWN_OFF]] / CHECKERS]
