"""What `predict` returns."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tdgame.core.arrays import Floats, Ints, as_list
from tdgame.core.errors import InputError
from tdgame.evaluation.statistics import Estimate
from tdgame.gym.features import Table
from tdgame.gym.maps import Map, maps
from tdgame.gym.policy import Greedy
from tdgame.gym.task import GymTask
from tdgame.gym.tiles import Tiles


@dataclass
class Prediction:
    task: GymTask
    policy: str
    method: str
    kind: str  # "v" or "q"
    settings: dict[str, Any]
    seed: int
    runs: int
    episodes: int  # in all the runs
    steps: int
    route: str
    unit: str
    x: Ints = field(repr=False)  # the budget spent when each error was measured, from 0
    errors: Floats | None = field(repr=False)  # root mean square, by run and point
    history: list[NDArray[Any]] = field(repr=False)  # each run's steps, if they were recorded
    _estimate: Greedy = field(repr=False)  # the mean of the runs
    _exact: Floats | None = field(repr=False)

    @property
    def values(self) -> Floats | None:
        """V[observation], or Q[observation][action], each counted from 0, if they fit a table."""
        return self._shaped(self._estimate.weights)

    @property
    def exact(self) -> Floats | None:
        """The true values where the model is known, and NaN where the policy never goes."""
        return None if self._exact is None else self._shaped(self._exact)

    @property
    def error(self) -> Estimate | None:
        """The root mean square error at the end, over all that the policy can reach."""
        return None if self.errors is None else Estimate.of(self.errors[:, -1])

    @property
    def td_errors(self) -> Floats:
        """The one-step TD error δ at every step of the first run."""
        if not self.history:
            raise InputError("The steps were not kept. Call predict with record=True.")
        return self.history[0]["td_error"]

    def value(self, observation: Any) -> Any:
        """Return V(s), or the array Q(s, ·)."""
        found = self._estimate.values(observation)
        return float(found[0]) if self.kind == "v" else found

    def rows(self) -> list[tuple[Any, Floats, Floats | None]]:
        """List a table's observations that were reached, with their estimates and exact values."""
        if not isinstance(features := self._estimate.features, Table):
            return []
        weights, exact = self._reached(), self._exact
        return [
            (features.states.element(row), weights[row], None if exact is None else exact[row])
            for row in np.flatnonzero(~np.isnan(weights).all(axis=1)).tolist()
        ]

    def maps(self) -> list[Map]:
        reached = Greedy(self.task, self._estimate.features, self._reached())
        return maps(self.task, reached.values, tiled=isinstance(reached.features, Tiles))

    def as_json(self) -> dict[str, Any]:
        keys = "policy", "method", "kind", "settings", "seed", "runs", "episodes", "steps", "route"
        return {
            "task": self.task.name,
            **{key: getattr(self, key) for key in keys},
            "values": as_list(self.values),
            "exact": as_list(self.exact),
            "error": self.error and self.error.mean,
            "interval": self.error and self.error.interval,
        }

    def _shaped(self, table: Floats) -> Floats | None:
        if not isinstance(features := self._estimate.features, Table):
            return None
        return table.reshape(features.states.shape + self.task.action_shape * (self.kind == "q"))

    def _reached(self) -> Floats:
        """Return the estimates, with NaN for those that nothing could be learned about."""
        weights = self._estimate.weights
        if self._exact is not None:
            return np.where(np.isnan(self._exact), np.nan, weights)
        untouched = np.isclose(weights, self.settings["initial"], rtol=1e-12, atol=0)
        return np.where(
            untouched & (not isinstance(self._estimate.features, Tiles)), np.nan, weights
        )
