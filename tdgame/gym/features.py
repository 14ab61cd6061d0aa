"""Observations as rows of a weight matrix: one row of a table, or one tile of each tiling."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import Space, spaces

from tdgame.core.arrays import Ints, Tensors
from tdgame.core.errors import InputError
from tdgame.core.settings import checked
from tdgame.gym.episodes import random_observations
from tdgame.gym.numbering import MISFIT, Numbering, numbering
from tdgame.gym.states_met import KEY_BYTES, StatesMet, leaves
from tdgame.gym.task import GymTask, describe
from tdgame.gym.tiles import MAX_DIMENSIONS, Tiles, measure_bounds, read_tiles, read_tilings
from tdgame.storage.model import Model

MAX_WEIGHTS = 2**25  # 256 MB, and as much again for the visit counts
_WHOLE_TABLE = 2**22  # weights; beyond this, most rows would never be used
_MOST_AXES = 32  # so that Q fits a NumPy array in the observation's shape
_NARROW = 12  # across a Box up to this wide, the default tiles tell whole numbers apart
_PROBE = 400  # steps of random play, to see whether floating-point numbers take few values


class Table:
    """A row for each element of the observation space."""

    active = 1

    def __init__(self, task: GymTask) -> None:
        if (states := numbering(task.env.observation_space, MAX_WEIGHTS)) is None:
            raise InputError(f"The model does not fit the observations of {task.name}.")
        self._task, self.size = task, states.size
        self.states: Numbering = states

    def encode(self, observation: Any, rows: Ints, add: bool = False) -> None:
        try:
            rows[0] = self.states.number(observation)
        except MISFIT:
            raise self._task.bad_observation(observation) from None

    def tensors(self) -> Tensors:
        return {}


Features = Table | StatesMet | Tiles


def tiled_axes(task: GymTask, settings: Mapping[str, Any]) -> int:
    """Return the number of axes to tile, or 0 for a table. Whole numbers are tiled on request."""
    space = task.env.observation_space
    if not isinstance(space, spaces.Box) or not 0 < space.low.size <= MAX_DIMENSIONS:
        return 0
    is_asked = settings.get("tiles") is not None or settings.get("tilings") is not None
    is_wide = (space.high / 2 - space.low / 2 > _NARROW / 2).any()  # the whole span may overflow
    is_tiled = is_asked or (_has_floats(space) and not (is_wide and _repeats_whole_numbers(task)))
    return int(space.low.size) if is_tiled else 0


def new_features(task: GymTask, settings: Mapping[str, Any]) -> Features:
    space = task.env.observation_space
    if settings["tiles"]:
        tiles = Tiles(task, measure_bounds(task), settings["tiles"], settings["tilings"])
        if tiles.size * task.actions > MAX_WEIGHTS:
            raise InputError(
                f"{describe(space)} needs more than the {MAX_WEIGHTS:,} weights that a learner "
                "may have. Use fewer tiles or tilings."
            )
        return tiles
    states = numbering(space, _WHOLE_TABLE // task.actions)
    if task.transitions or (states and len(states.shape) <= _MOST_AXES):
        return Table(task)
    if _has_floats(space) and _is_continuous(task):
        raise InputError(
            f"{task.name} has the observation space {describe(space)}, in which numbers vary "
            f"continuously. Wrap it to observe whole numbers, or one Box of up to {MAX_DIMENSIONS}"
            " numbers: see DiscretizeObservation and FlattenObservation in gymnasium.wrappers."
        )
    return StatesMet(task)


def saved_features(task: GymTask, model: Model) -> Features:
    if "states" in model.tensors:
        return StatesMet(task, model.tensor("states", np.uint8, None, KEY_BYTES))
    if "bounds" not in model.tensors or not (axes := tiled_axes(task, model.settings)):
        return Table(task)
    tiles = checked("The model's tiles", model.settings.get("tiles"), read_tiles)
    tilings = checked("The model's tilings", model.settings.get("tilings"), read_tilings)
    return Tiles(task, model.tensor("bounds", np.float64, 2, axes), tiles, tilings)


def _has_floats(space: Space[Any] | None) -> bool:
    if isinstance(space, spaces.Box):
        return space.low.dtype.kind == "f"
    if isinstance(space, spaces.Sequence):
        return _has_floats(space.feature_space)
    if isinstance(space, spaces.Graph):
        return _has_floats(space.node_space) or _has_floats(space.edge_space)
    parts = getattr(space, "spaces", ())
    return any(map(_has_floats, parts.values() if isinstance(parts, Mapping) else parts))


def _repeats_whole_numbers(task: GymTask) -> bool:
    """Say whether a Box of floats holds a grid's coordinates, or the like."""
    seen = set()
    for observation in random_observations(task, _PROBE):
        try:
            numbers = tuple(map(float, np.ravel(observation)))
        except MISFIT:
            raise task.bad_observation(observation) from None
        if not all(map(float.is_integer, numbers)):
            return False
        seen.add(numbers)
    return len(seen) < 0.75 * _PROBE


def _is_continuous(task: GymTask) -> bool:
    """Say whether random play keeps meeting new fractions. Whole numbers are never continuous."""
    seen: set[float] = set()
    late = 0
    for step, observation in enumerate(random_observations(task, _PROBE)):
        before = len(seen)
        for _, item in leaves(task.env.observation_space, observation):
            if (numbers := np.asarray(item)).dtype.kind == "f":
                seen.update(numbers[numbers % 1 != 0][:1000].tolist())
        late += step > _PROBE // 2 and len(seen) > before
    return late > _PROBE // 4
