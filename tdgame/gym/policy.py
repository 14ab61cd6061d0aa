"""Agents for single-agent tasks whose odds of each action are known, and so evaluate exactly."""

from __future__ import annotations

import copy
from collections.abc import Mapping
from typing import Any, cast

import numpy as np

from tdgame.core.agent import Agent
from tdgame.core.arrays import Floats
from tdgame.core.errors import InputError
from tdgame.core.settings import Settings, configure
from tdgame.core.task import Task
from tdgame.gym.features import Features, saved_features
from tdgame.gym.task import GymTask
from tdgame.storage.model import Model


class Greedy(Agent):
    """Takes the action of highest value, and the first of equals."""

    task: GymTask

    def __init__(self, task: GymTask, features: Features, weights: Floats) -> None:
        """`weights` has a row for each feature and a column for each action."""
        super().__init__(task, Settings())
        self.features, self.weights = features, weights

    @classmethod
    def load(cls, task: Task, model: Model, options: Mapping[str, Any]) -> Greedy:
        if not isinstance(task, GymTask):
            raise InputError(f"This model is damaged: {model.agent} cannot play {task.name}.")
        configure(Settings, model.agent, options)
        features = saved_features(task, model)
        tables = model.tensor("weights", np.float64, None, features.size, task.actions)
        if not len(tables):
            raise InputError("The model has no weights. Train a new one.")
        return cls(task, features, tables.mean(axis=0))

    def values(self, observation: Any) -> Floats:
        """Return Q(s, ·), the estimated value of each action."""
        rows = np.empty(self.features.active, np.int64)
        self.features.encode(observation, rows)
        return cast(Floats, self.weights[rows].sum(axis=0))

    def act(self, observation: Any) -> int:
        return self.task.first_action + int(self.values(observation).argmax())

    def odds(self, states: int) -> Floats:
        best = self.weights.argmax(axis=1)[:, None]
        return cast(Floats, (best == np.arange(self.task.actions)).astype(np.float64))


class Exploring(Agent):
    """Another agent, except that with probability ε it takes any action."""

    task: GymTask

    def __init__(self, task: GymTask, agent: Agent, epsilon: float) -> None:
        super().__init__(task, Settings())
        self._agent, self._epsilon, self.rng = copy.copy(agent), epsilon, np.random.default_rng()

    def act(self, observation: Any) -> int:
        if self.rng.random() < self._epsilon:
            return self.task.first_action + int(self.rng.integers(self.task.actions))
        vars(self._agent)["rng"] = self.rng  # so that one seed serves both
        return self._agent.act(observation)

    def odds(self, states: int) -> Floats | None:
        if (odds := action_odds(self.task, self._agent)) is None:
            return None
        return (1 - self._epsilon) * odds + self._epsilon / self.task.actions


def action_odds(task: GymTask, agent: Agent) -> Floats | None:
    """Return π(a | s) for a task with a model, if the agent can say it: it has a method `odds`."""
    if task.transitions is None or not hasattr(agent, "odds"):
        return None
    shape = len(task.transitions.starts), task.actions
    if (odds := agent.odds(shape[0])) is None:
        return None
    if odds.shape != shape:
        raise InputError(f"{agent.name} was made for another form of {task.name}. Train a new one.")
    return np.ascontiguousarray(odds, np.float64)
