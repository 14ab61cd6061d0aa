"""Recent rounds of self-play, kept so that each position can be studied several times."""

from collections import deque

import numpy as np

from tdgame.core.arrays import Floats, States

_REVISIONS, _ROUNDS = 8, 100


class Memory:
    def __init__(self) -> None:
        self._rounds: deque[tuple[States, Floats]] = deque(maxlen=_ROUNDS)

    def revise(
        self, states: States, targets: Floats, rng: np.random.Generator
    ) -> tuple[States, Floats]:
        """Remember a round, and draw several times as many positions from all that are kept."""
        self._rounds.append((states, targets))
        share = _REVISIONS * len(states) / max(1, sum(len(kept) for kept, _ in self._rounds))
        drawn = []
        for kept in self._rounds:
            rows = np.flatnonzero(rng.random(len(kept[0])) < share)
            drawn.append([column.take(rows, axis=0) for column in kept])
        states, targets = map(np.concatenate, zip(*drawn, strict=True))
        return states, targets
