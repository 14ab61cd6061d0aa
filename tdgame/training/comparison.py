"""What `compare` returns."""

from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from tdgame.core.arrays import Floats, Ints, as_list
from tdgame.core.run import Budget, MatchResult
from tdgame.core.task import Task
from tdgame.evaluation.statistics import Bounds, Estimate, interval, margin, wilson_interval


@dataclass
class Entry:
    """One learner's runs, at one point of the sweep."""

    name: str  # as `train` would take it
    learner: str  # as it was given
    swept: dict[str, Any]
    settings: dict[str, Any]
    curves: Floats  # the measure, by run and point
    lengths: Floats | None  # the steps in an episode, likewise
    finals: Floats  # by run: the greedy policy's return, or in a game the curve's last point
    matches: Floats | None  # by run: the MatchResult of that point, if there was an opponent
    seconds: float  # of learning in a run
    route: str
    bounds: Bounds  # of the measure, as far as they are known

    @property
    def diverged(self) -> bool:
        """Whether any run's values did. The curves are then NaN."""
        return bool(np.isnan(self.finals).any())

    @property
    def whole_runs(self) -> Floats:
        """The measure over each whole run: the area under its curve."""
        return np.asarray(self.curves.mean(axis=1))

    @property
    def last_tenths(self) -> Floats:
        return np.asarray(self.curves[:, -max(1, self.curves.shape[1] // 10) :].mean(axis=1))

    @property
    def win_rates(self) -> Floats | None:
        column = MatchResult._fields.index("win_rate")
        return None if self.matches is None else self.matches[:, column]

    @property
    def learning(self) -> Estimate:
        return Estimate.of(self.whole_runs, self.bounds)

    @property
    def late(self) -> Estimate:
        return Estimate.of(self.last_tenths, self.bounds)

    @property
    def final(self) -> Estimate:
        return Estimate.of(self.finals, self.bounds)

    @property
    def win_rate(self) -> Estimate | None:
        """The share of the games that the finished agents won."""
        if self.matches is None or self.win_rates is None:
            return None
        found = Estimate.of(self.win_rates, (0, 1))
        if found.interval is None:
            match = MatchResult(*self.matches[0].tolist())
            return Estimate(found.mean, (match.win_rate_low, match.win_rate_high))
        # Runs that happen to agree cannot be surer than their number of games allows.
        low, high = wilson_interval(found.mean, int(self.matches[:, 0].sum()))
        return Estimate(found.mean, (min(low, found.interval[0]), max(high, found.interval[1])))

    def as_json(self) -> dict[str, Any]:
        estimates = {key: getattr(self, key) for key in ("learning", "late", "final", "win_rate")}
        return {
            "name": self.name,
            "sweep": {key: self.settings[key] for key in self.swept},
            "settings": self.settings,
            "seconds": self.seconds,
            "route": self.route,
            "diverged": self.diverged,
            **{key: None if self.diverged else e and asdict(e) for key, e in estimates.items()},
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
    sweep: dict[str, list[Any]] = field(default_factory=dict)

    def band(self, entry: Entry, curves: Floats | None = None) -> tuple[Floats, Floats] | None:
        """Return the edges of the 95% band around an entry's mean curve, or a smoothed one."""
        return interval(entry.curves if curves is None else curves, self.band_bounds(entry))

    def band_bounds(self, entry: Entry) -> Bounds:
        """Where a bound is unknown, only what some run reached is sure to be possible."""
        low, high = entry.bounds
        if self.task.kind == "game" and self.task.players > 1:
            return low, high
        least, most = self._reached
        return low if np.isfinite(low) else least, high if np.isfinite(high) else most

    @cached_property
    def _reached(self) -> Bounds:
        curves = [entry.curves for entry in self.learners if not entry.diverged]
        return min(float(c.min()) for c in curves), max(float(c.max()) for c in curves)

    def as_json(self) -> dict[str, Any]:
        return {
            "task": self.task.name,
            "runs": self.runs,
            "seed": self.seed,
            self.budget.unit: self.budget.amount,
            "measure": self.measure,
            "unit": self.budget.unit,
            "x": as_list(self.x),
            "sweep": list(self.sweep),
            "learners": [e.as_json() | {"band": as_list(self.band(e))} for e in self.learners],
        }
