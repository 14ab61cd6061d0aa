"""Follows a fixed policy with an on-policy learner, run after run, and averages its estimates."""

from __future__ import annotations

import copy
import math
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from threading import Event
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tdgame.core.agent import Agent
from tdgame.core.arrays import Floats, Ints
from tdgame.core.run import Budget, Run
from tdgame.gym import planning
from tdgame.gym.features import Features
from tdgame.gym.learner import TaskLearner
from tdgame.gym.policy import Greedy, action_odds
from tdgame.gym.states_met import StatesMet
from tdgame.gym.task import GymTask
from tdgame.training.repeats import marks

_POINTS = 100  # on the curve of the error


class Batch(NamedTuple):
    """What some of the runs found."""

    features: Features
    changes: Floats  # of the weights from their initial value, summed over the runs
    errors: list[list[float]]
    history: list[NDArray[Any]]
    episodes: int
    steps: int
    route: str


@dataclass
class PolicyEvaluation:
    task: GymTask
    policy: Agent
    learner: type[TaskLearner]
    settings: Any
    budget: Budget  # of each run
    by_action: bool  # Q, or else V
    record: bool

    @cached_property
    def exact(self) -> Floats | None:
        """The true values where the model is known, and NaN where the policy never goes."""
        table, odds = self.task.transitions, action_odds(self.task, self.policy)
        if table is None or odds is None:
            return None
        q = np.where(odds > 0, planning.action_values(table, odds, self.settings.gamma), np.nan)
        return q if self.by_action else np.where(odds > 0, odds * q, 0).sum(axis=1, keepdims=True)

    @property
    def grid(self) -> Ints:
        """The counts of episodes or steps at which the error is measured."""
        return marks(self.budget, 1 if self.exact is None else _POINTS)

    def run(self, stop: Event | None, seeds: range) -> Batch:
        exact = np.empty(0) if self.exact is None else self.exact
        counted = np.flatnonzero(~np.isnan(exact))
        truth, grid = exact.take(counted), list(self.grid[:, None])

        def error() -> float:
            gaps = learner.weights().take(counted) - truth
            return math.sqrt(gaps @ gaps / max(len(gaps), 1))

        changes: Floats = np.empty((0, 1))
        errors, history, episodes, steps = [], [], 0, 0
        with closing(self.learner(self.task, self.settings, Run(seeds[0], self.budget))) as learner:
            learner.follow(self.policy, by_action=self.by_action)
            learner.stop = stop or learner.stop
            for seed in seeds:
                learner.restart(seed)
                errors.append([error()])
                pieces = []
                for mark in grid:
                    pieces.append(learner.advance(mark, record=self.record).steps)
                    errors[-1].append(error())
                if self.record:
                    history.append(np.concatenate(pieces))
                earlier, changes = changes, learner.weights() - self._initial(learner.features)
                changes[: len(earlier)] += earlier  # a table of the states met may have grown
                episodes, steps = episodes + learner.run.episodes, steps + learner.run.steps
        return Batch(learner.features, changes, errors, history, episodes, steps, learner.route)

    def mean(self, batches: Sequence[Batch]) -> Greedy:
        """Return the mean estimates of all the runs."""
        features: Any = copy.copy(batches[0].features)
        is_met = isinstance(features, StatesMet)  # then each batch has its own order of rows
        rows = [features.absorb(batch.features) if is_met else slice(None) for batch in batches]
        total = np.zeros((features.size, batches[0].changes.shape[1]))
        for places, batch in zip(rows, batches, strict=True):
            total[places] += batch.changes
        runs = sum(len(batch.errors) for batch in batches)
        return Greedy(self.task, features, self._initial(features) + total / runs)

    def _initial(self, features: Features) -> float:
        return float(self.settings.initial / features.active)
