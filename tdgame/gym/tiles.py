"""Tile coding (Sutton and Barto, section 9.5.4): grids over a Box, each a little displaced."""

import math
from typing import Any

import numpy as np

from tdgame.core.arrays import Floats, Ints, Tensors
from tdgame.core.settings import whole
from tdgame.gym.episodes import random_observations
from tdgame.gym.task import GymTask
from tdgame.jit.compiler import compiled

MAX_DIMENSIONS = 8
read_tiles, read_tilings = whole(1, 1000), whole(1, 256)
_UNBOUNDED = 1e6  # some environments write the largest float where they mean infinity


class Tiles:
    def __init__(self, task: GymTask, bounds: Floats, tiles: int, tilings: int) -> None:
        self._task = task
        self.bounds, self.tiles, self.active = bounds, tiles, tilings
        self.size = tilings * (tiles + 1) ** bounds.shape[1]

    def encode(self, observation: Any, rows: Ints, add: bool = False) -> None:
        try:
            point = np.asarray(observation, np.float64).ravel()
        except (TypeError, ValueError):
            raise self._task.bad_observation(observation) from None
        if not _find_tiles(point, self.bounds, self.tiles, rows):
            raise self._task.bad_observation(observation)

    def tensors(self) -> Tensors:
        return {"bounds": self.bounds.copy()}


@compiled
def _find_tiles(point: Floats, bounds: Floats, tiles: int, rows: Ints) -> bool:
    """Write the point's tile in each tiling, or return False if it does not fit."""
    if len(point) != bounds.shape[1]:
        return False
    tilings = len(rows)
    for tiling in range(tilings):
        rows[tiling] = tiling
    for axis in range(len(point)):
        if math.isnan(point[axis]):
            return False
        across = (point[axis] - bounds[0, axis]) / (bounds[1, axis] - bounds[0, axis])
        fine = int(min(across, 1.0) * tiles * tilings) if across > 0 else 0
        for tiling in range(tilings):
            # Displacing the axes by 1, 3, 5, … avoids generalising along the diagonals.
            shift = tiling * (2 * axis + 1) % tilings
            rows[tiling] = rows[tiling] * (tiles + 1) + (fine + shift) // tilings
    return True


def measure_bounds(task: GymTask) -> Floats:
    """Return the space's bounds, and where it has none, a little more than random play spans."""
    space: Any = task.env.observation_space
    bounds = np.array([space.low.ravel(), space.high.ravel()], np.float64)
    if (abs(bounds) < _UNBOUNDED).all():
        return bounds
    seen = [np.array(observation) for observation in random_observations(task, 2000)]
    points = np.array(seen, np.float64).reshape(len(seen), -1)
    if not np.isfinite(points).all():
        raise task.bad_observation(points[~np.isfinite(points).all(axis=1)][0])
    margin = np.where(np.ptp(points, axis=0) > 0, 0.25 * np.ptp(points, axis=0), 1)
    measured = np.array([points.min(axis=0) - margin, points.max(axis=0) + margin])
    return np.where(abs(bounds) < _UNBOUNDED, bounds, measured)
