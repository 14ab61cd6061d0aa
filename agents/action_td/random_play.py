"""What random play shows of a game that can only be stepped, to choose its defaults by."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from gymnasium.spaces import flatdim

from tdgame.aec.external import ExternalGame, TimeStep
from tdgame.core.arrays import Floats
from tdgame.core.errors import InputError

_SAMPLE_STEPS, _SAMPLE_CELLS = 5000, 2_000_000


class RandomPlay(NamedTuple):
    observations: Floats
    steps_per_game: float
    stake: float  # the largest result

    @property
    def fits_a_table(self) -> bool:
        """Whether a further observation would more likely than not be one already seen."""
        _, counts = np.unique(
            [hash(row.tobytes()) for row in self.observations], return_counts=True
        )
        return bool((counts == 1).sum() < len(self.observations) / 2)


@lru_cache(maxsize=1)
def random_play(game: ExternalGame) -> RandomPlay:
    rng, seen, points = np.random.default_rng(0), [], list[float]()

    def look(timestep: TimeStep) -> int | None:
        if timestep.over:
            return None
        seen.append(game.flatten(timestep.observation))
        return timestep.legal[int(rng.random() * len(timestep.legal))]

    while len(seen) < min(_SAMPLE_STEPS, _SAMPLE_CELLS / flatdim(game.space)):
        points.append(abs(game.play([look, look], None if points else 0).points))
        if len(points) > len(seen) + 100:
            raise InputError(f"The games of {game.name} end before anyone acts.")
    return RandomPlay(np.array(seen, np.float32), len(seen) / len(points), max(points) or 1.0)
