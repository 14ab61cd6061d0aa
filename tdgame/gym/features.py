"""Observations as rows of a weight matrix: one row of a table, or one tile of each tiling."""

from __future__ import annotations

import itertools
import math
import operator
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from gymnasium import Space, spaces

from tdgame.core.arrays import Floats, Ints, Tensors
from tdgame.core.errors import InputError
from tdgame.core.settings import checked, whole
from tdgame.gym.task import GymTask, describe
from tdgame.jit.compiler import compiled
from tdgame.storage.model import Model

MAX_WEIGHTS = 2**25  # 256 MB, and as much again for the visit counts
MAX_DIMENSIONS = 8
read_tiles, read_tilings = whole(1, 1000), whole(1, 256)
_UNBOUNDED = 1e6  # some environments write the largest float where they mean infinity


class Table:
    """Numbers the observations of a Discrete, a MultiDiscrete, or a Tuple of those."""

    active = 1

    def __init__(self, task: GymTask) -> None:
        self._space = task.env.observation_space
        self._ranges = list(_ranges(self._space, task))
        self.shape = tuple(map(len, self._ranges))
        self.size = math.prod(self.shape)
        _check_size(task, self.size, "Wrap it so that it observes less.")
        self._is_number = isinstance(self._space, spaces.Discrete)

    def encode(self, observation: Any, rows: Ints) -> None:
        numbers = (observation,) if self._is_number else _flatten(observation)
        row = 0
        try:
            for number, allowed in zip(numbers, self._ranges, strict=True):
                row = row * len(allowed) + allowed.index(operator.index(number))
        except (TypeError, ValueError):
            raise _outside(observation, self._space) from None
        rows[0] = row

    def observations(self) -> Iterator[tuple[int, ...]]:
        """Yield the numbers in each row's observation."""
        return itertools.product(*self._ranges)

    def tensors(self) -> Tensors:
        return {}


class Tiles:
    """Tile coding (Sutton and Barto, section 9.5.4): grids over a Box, each a little displaced."""

    def __init__(self, task: GymTask, bounds: Floats, tiles: int, tilings: int) -> None:
        self._space = task.env.observation_space
        self.bounds, self.tiles, self.active = bounds, tiles, tilings
        self.size = tilings * (tiles + 1) ** bounds.shape[1]
        _check_size(task, self.size, "Use fewer tiles or tilings.")

    def encode(self, observation: Any, rows: Ints) -> None:
        try:
            point = np.array(observation, np.float64).reshape(self.bounds.shape[1])
        except (TypeError, ValueError):
            raise _outside(observation, self._space) from None
        if not _find_tiles(point, self.bounds, self.tiles, rows):
            raise _outside(observation, self._space)

    def tensors(self) -> Tensors:
        return {"bounds": self.bounds.copy()}


Features = Table | Tiles


def dimensions(task: GymTask) -> int:
    """Return the size of the task's Box, or 0 if it takes a table. Refuse any other space."""
    space = task.env.observation_space
    if not isinstance(space, spaces.Box):
        Table(task)
        return 0
    if not 0 < space.low.size <= MAX_DIMENSIONS:
        raise _unsupported(task)
    return int(space.low.size)


def new_features(task: GymTask, settings: Mapping[str, Any]) -> Features:
    if not dimensions(task):
        return Table(task)
    return Tiles(task, _measure_bounds(task), settings["tiles"], settings["tilings"])


def saved_features(task: GymTask, model: Model) -> Features:
    if not (size := dimensions(task)):
        return Table(task)
    tiles = checked("The model's tiles", model.settings.get("tiles"), read_tiles)
    tilings = checked("The model's tilings", model.settings.get("tilings"), read_tilings)
    return Tiles(task, model.tensor("bounds", np.float64, 2, size), tiles, tilings)


@compiled
def _find_tiles(point: Floats, bounds: Floats, tiles: int, rows: Ints) -> bool:
    """Write the point's tile in each tiling, or return False if it is not a number."""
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


def _measure_bounds(task: GymTask) -> Floats:
    """Return the space's bounds, and where it has none, a little more than random play spans."""
    space: Any = task.env.observation_space
    bounds = np.array([space.low.ravel(), space.high.ravel()], np.float64)
    if (abs(bounds) < _UNBOUNDED).all():
        return bounds
    seen = [task.env.reset(seed=0)[0]]
    for action in np.random.default_rng(0).integers(task.actions, size=2000).tolist():
        observation, _, terminated, truncated, _ = task.env.step(task.first_action + action)
        seen.append(np.array(task.env.reset()[0] if terminated or truncated else observation))
    points = np.array(seen, np.float64).reshape(len(seen), -1)
    if not np.isfinite(points).all():
        raise _outside(points[~np.isfinite(points).all(axis=1)][0], space)
    margin = np.where(np.ptp(points, axis=0) > 0, 0.25 * np.ptp(points, axis=0), 1)
    measured = np.array([points.min(axis=0) - margin, points.max(axis=0) + margin])
    return np.where(abs(bounds) < _UNBOUNDED, bounds, measured)


def _ranges(space: Space[Any], task: GymTask) -> Iterator[range]:
    if isinstance(space, spaces.Discrete):
        yield range(int(space.start), int(space.start) + int(space.n))
    elif isinstance(space, spaces.MultiDiscrete):
        for start, count in zip(space.start.flat, space.nvec.flat, strict=True):
            yield range(int(start), int(start) + int(count))
    elif isinstance(space, spaces.Tuple):
        for part in space.spaces:
            yield from _ranges(part, task)
    else:
        raise _unsupported(task)


def _flatten(observation: Any) -> list[Any]:
    if isinstance(observation, np.ndarray):
        return list(observation.ravel().tolist())
    if isinstance(observation, tuple | list):
        return [number for part in observation for number in _flatten(part)]
    return [observation]


def _check_size(task: GymTask, rows: int, way_out: str) -> None:
    if rows * task.actions > MAX_WEIGHTS:
        raise InputError(
            f"{describe(task.env.observation_space)} needs more than the {MAX_WEIGHTS:,} weights "
            f"that a learner may have. {way_out}"
        )


def _unsupported(task: GymTask) -> InputError:
    return InputError(
        f"{task.name} has the observation space {describe(task.env.observation_space)}. Wrap it to "
        f"observe a Discrete, a MultiDiscrete, a Tuple of those, or a Box of up to "
        f"{MAX_DIMENSIONS} numbers."
    )


def _outside(observation: Any, space: Space[Any]) -> InputError:
    shown = " ".join(repr(observation).split())[:80]
    return InputError(f"The observation {shown} is not in the task's space, {describe(space)}.")
