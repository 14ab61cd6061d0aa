"""The greedy, the random and the ε-random agent of a single-agent task.

Each can give the odds of its actions, so that a task with a known model evaluates it exactly.
"""

from __future__ import annotations

import copy
from collections.abc import Mapping
from typing import Any, cast

import numpy as np

from tdgame.core.agent import Agent
from tdgame.core.arrays import Bools, Floats, Ints
from tdgame.core.errors import InputError
from tdgame.core.settings import Settings, configure
from tdgame.core.task import Task
from tdgame.gym.episodes import act_with_info
from tdgame.gym.features import Features, Table, saved_features
from tdgame.gym.task import GymTask
from tdgame.storage.model import Model


class Greedy(Agent):
    """Takes the allowed action of highest value, and the first of equals."""

    task: GymTask

    def __init__(
        self, task: GymTask, features: Features, weights: Floats, allowed: Bools | None = None
    ) -> None:
        """`weights` has a row for each feature and a column for each action.

        In a task with masks, `allowed` has the same shape, and marks what they ever allowed.
        """
        super().__init__(task, Settings())
        self.features, self.weights, self._allowed = features, weights, allowed

    @classmethod
    def load(cls, task: Task, model: Model, options: Mapping[str, Any]) -> Greedy:
        if not isinstance(task, GymTask):
            raise InputError(f"This model is damaged: {model.agent} cannot play {task.name}.")
        configure(Settings, model.agent, options)
        features = saved_features(task, model)
        tables = model.tensor("weights", np.float64, None, features.size, task.actions)
        if not len(tables):
            raise InputError("The model has no weights. Train a new one.")
        return cls(task, features, tables.mean(axis=0), saved_masks(task, model, features))

    def values(self, observation: Any) -> Floats:
        """Return Q(s, ·) by the action's number. An action that was always masked has NaN."""
        rows = self._rows(observation)
        q = cast(Floats, self.weights[rows].sum(axis=0))
        return q if self._allowed is None else _masked(q, self._allowed[rows].all(axis=0))

    def value(self, observation: Any) -> float:
        """Return V(s), which is max Q(s, ·)."""
        return float(np.nanmax(self.values(observation)))

    @property
    def q_table(self) -> Floats:
        """Q, with an axis for each number in an observation, and then for each in an action."""
        return self._table().reshape(self._shape() + self.task.action_shape)

    @property
    def v_table(self) -> Floats:
        """V, with an axis for each number in an observation."""
        return cast(Floats, np.nanmax(self._table(), axis=1).reshape(self._shape()))

    def act(self, observation: Any, info: Any = None) -> Any:
        """Without a mask in `info` or the observation, keep to what training's masks allowed."""
        if (allowed := self.task.allowed(observation, info)) is not None:
            q = self.weights[self._rows(observation)].sum(axis=0)
            return self.task.action(int(allowed[q[allowed].argmax()]))
        q = self.values(observation)
        return self.task.action(int(q.argmax() if self._allowed is None else np.nanargmax(q)))

    def odds(self, states: int) -> Floats:
        best = self.weights.argmax(axis=1)[:, None]
        return cast(Floats, (best == np.arange(self.task.actions)).astype(np.float64))

    def _rows(self, observation: Any) -> Ints:
        rows = np.empty(self.features.active, np.int64)
        self.features.encode(observation, rows)
        return rows

    def _table(self) -> Floats:
        weights = self.weights
        return weights.copy() if self._allowed is None else _masked(weights, self._allowed)

    def _shape(self) -> tuple[int, ...]:
        if not isinstance(self.features, Table):
            raise InputError(
                f"{self.task.name} has too many observations for an array of them all. "
                "Ask for one at a time, with values(observation) or value(observation)."
            )
        return self.features.states.shape


def saved_masks(task: GymTask, model: Model, features: Features) -> Bools | None:
    if "allowed" not in model.tensors:
        return None
    return model.tensor("allowed", bool, features.size, task.actions)


def _masked(q: Floats, allowed: Any) -> Floats:
    """Where nothing is marked as allowed, the state was never met, and so nothing is ruled out."""
    return np.where(allowed | ~allowed.any(axis=-1, keepdims=True), q, np.nan)


class Uniform(Agent):
    """Takes any allowed action, each as likely as the next."""

    task: GymTask

    def __init__(self, task: Task, options: Any) -> None:
        super().__init__(task, options)
        self.rng = np.random.default_rng()

    def act(self, observation: Any, info: Any = None) -> Any:
        return self.task.random_action(observation, info, self.rng)

    def odds(self, states: int) -> Floats:
        return np.full((states, self.task.actions), 1 / self.task.actions)


class Exploring(Agent):
    """Another agent, except that with probability ε it takes any allowed action."""

    task: GymTask

    def __init__(self, task: GymTask, agent: Agent, epsilon: float) -> None:
        super().__init__(task, Settings())
        self._agent, self._epsilon, self.rng = copy.copy(agent), epsilon, np.random.default_rng()

    def act(self, observation: Any, info: Any = None) -> Any:
        if self.rng.random() < self._epsilon:
            return self.task.random_action(observation, info, self.rng)
        vars(self._agent)["rng"] = self.rng  # so that one seed serves both
        return act_with_info(self._agent)(observation, info)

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
