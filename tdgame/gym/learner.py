"""What `predict` and `compare` need from a learner of single-agent tasks."""

from abc import abstractmethod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tdgame.core.agent import Agent, Learner
from tdgame.core.arrays import Floats, Ints
from tdgame.gym.features import Features
from tdgame.gym.policy import Greedy

# Running totals. `returns` is the reward of the finished episodes; `reward` is all of it.
TOTALS = np.dtype([("episodes", "i8"), ("steps", "i8"), ("returns", "f8"), ("reward", "f8")])
# One step, and its TD error. In a Box the state is a tile of the first tiling.
STEP = np.dtype(
    [("episode", "i8"), ("state", "i4"), ("action", "i4"), ("reward", "f8"), ("td_error", "f8")]
)


class Progress(NamedTuple):
    """What happened in a part of a run."""

    totals: NDArray[Any]  # TOTALS at each mark
    steps: NDArray[Any]  # every STEP, if they were asked for


class TaskLearner(Learner):
    """A learner that can repeat a short run many times, at almost no cost beyond the learning."""

    features: Features

    @abstractmethod
    def follow(self, policy: Agent, *, by_action: bool) -> None:
        """Predict: let the policy act, and learn its action values, or else its state values."""

    @abstractmethod
    def restart(self, seed: int) -> None:
        """Forget everything, and be at the start of the run with this seed."""

    @abstractmethod
    def advance(self, marks: Ints, *, record: bool = False) -> Progress:
        """Learn up to the last of these rising counts of the budget's episodes or steps."""

    @abstractmethod
    def weights(self) -> Floats:
        """Return a copy of the estimates: a row for each feature, and a column for each action."""

    @abstractmethod
    def greedy(self) -> Greedy:
        """Return an agent that plays by a copy of the estimates."""
