"""What `compare` returns."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from tdgame.core.arrays import Floats, Ints, as_list
from tdgame.core.run import Budget
from tdgame.core.task import Task
from tdgame.evaluation.statistics import Estimate, margin


@dataclass
class Entry:
    """One learner's runs."""

    name: str  # as it was given
    settings: dict[str, Any]
    curves: Floats  # the measure, by run and point
    lengths: Floats | None  # the steps in an episode, likewise
    finals: Floats  # by run: the greedy policy's return, or in a game the curve's last point
    seconds: float  # of learning in a run
    route: str

    @property
    def learning(self) -> Estimate:
        """The measure over the whole run: the area under its curve."""
        return Estimate.of(self.curves.mean(axis=1))

    @property
    def late(self) -> Estimate:
        """The measure over the last tenth."""
        return Estimate.of(self.curves[:, -max(1, self.curves.shape[1] // 10) :].mean(axis=1))

    @property
    def final(self) -> Estimate:
        return Estimate.of(self.finals)

    def as_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "settings": self.settings,
            "seconds": self.seconds,
            "route": self.route,
            "learning": asdict(self.learning),
            "late": asdict(self.late),
            "final": asdict(self.final),
            "finals": as_list(self.finals),
            "curve": as_list(self.curves.mean(axis=0, dtype=np.float64)),
            "margin": as_list(margin(self.curves)),
        }


@dataclass
class Comparison:
    task: Task
    runs: int
    seed: int  # of the first run
    budget: Budget
    measure: str
    x: Floats | Ints  # the budget spent at each point of a curve
    learners: list[Entry]

    def as_json(self) -> dict[str, Any]:
        return {
            "task": self.task.name,
            "runs": self.runs,
            "seed": self.seed,
            self.budget.unit: self.budget.amount,
            "measure": self.measure,
            "unit": self.budget.unit,
            "x": as_list(self.x),
            "learners": [entry.as_json() for entry in self.learners],
        }
