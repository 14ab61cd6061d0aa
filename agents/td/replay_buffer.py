"""A replay buffer: recent rounds of self-play, kept so that each position is used several times."""

from collections import deque

import numpy as np

from tdgame.agents.values.value_function import Samples

_USES, _ROUNDS = 8, 100


class ReplayBuffer:
    def __init__(self) -> None:
        self._rounds: deque[Samples] = deque(maxlen=_ROUNDS)

    def add_and_sample(self, fresh: Samples, rng: np.random.Generator) -> Samples:
        """Keep a round, and draw several times as many positions from all that are kept."""
        self._rounds.append(fresh)
        share = _USES * len(fresh.states) / max(1, sum(len(kept.states) for kept in self._rounds))
        drawn = [
            kept.take(np.flatnonzero(rng.random(len(kept.states)) < share)) for kept in self._rounds
        ]
        return Samples(*map(np.concatenate, zip(*drawn, strict=True)))
