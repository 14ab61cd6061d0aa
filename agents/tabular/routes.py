"""The two ways through a task: its transition table in compiled code, or `env.step`."""

import math
from typing import Any

import numba
import numpy as np

from tdgame.core.agent import Agent
from tdgame.core.arrays import Floats
from tdgame.gym.episodes import seed_agent
from tdgame.gym.features import Features
from tdgame.gym.policy import action_odds
from tdgame.gym.task import GymTask
from tdgame.gym.transitions import Transitions
from tdgame.jit.compiler import inlined, kernel

from .online import CHOOSE, Mind, act, respond, uniform


class Compiled:
    name = "compiled, on the transition table"
    stride = 1_000_000  # steps between chances to stop

    def __init__(self, mind: Mind, table: Transitions, odds: Floats | None) -> None:
        self._table, self._starts = table, table.starts.cumsum() / table.starts.cumsum()[-1]
        self._policy = np.empty((0, 0)) if odds is None else odds.cumsum(axis=1)
        self._run = _entry(_run, mind, table, self._starts, self._policy, 0, 0)

    def seed(self, seed: int) -> None:
        """The mind's random numbers serve the task too."""

    def run(self, mind: Mind, steps: int, episodes: int) -> None:
        """Go on until either count reaches this total."""
        self._run(mind, self._table, self._starts, self._policy, steps, episodes)


class Stepped:
    name = "env.step"
    stride = 3000

    def __init__(self, mind: Mind, task: GymTask, features: Features, policy: Agent | None) -> None:
        self._task, self._features, self._policy = task, features, policy
        self._seed: int | None = None
        self._respond = _entry(_begin_or_respond, mind, 0.0, False, False, False, 0, 0)

    def seed(self, seed: int) -> None:
        self._seed = seed
        if self._policy:
            seed_agent(self._policy, seed)

    def run(self, mind: Mind, steps: int, episodes: int) -> None:
        """Go on until either count reaches this total."""
        env, choices, first = self._task.env, self._task.actions, self._task.first_action
        encode, policy, now = self._features.encode, self._policy, mind.now[0]
        step, seen, action = self._respond, mind.seen, int(now["action"])
        over, episodes = not now["age"], episodes - int(now["episodes"])
        for _ in range(steps - now["steps"] if episodes > 0 else 0):
            if over:
                observation, _ = env.reset(seed=self._seed)
                self._seed = None
                encode(observation, seen)
                given = policy.act(observation) - first if policy else CHOOSE
                action = step(mind, 0.0, False, False, True, choices, given)
            observation, reward, terminated, truncated, _ = env.step(first + action)
            given = CHOOSE
            if not terminated:  # a terminal observation is never used, and may lie out of bounds
                encode(observation, seen)
                given = policy.act(observation) - first if policy else CHOOSE
            action = step(mind, float(reward), terminated, truncated, False, choices, given)
            if (over := terminated or truncated) and not (episodes := episodes - 1):
                return


def find_route(
    mind: Mind, task: GymTask, features: Features, policy: Agent | None
) -> Compiled | Stepped:
    odds = action_odds(task, policy) if policy else None
    if task.transitions is None or (policy and odds is None):
        return Stepped(mind, task, features, policy)
    return Compiled(mind, task.transitions, odds)


def _entry(function: Any, *examples: object) -> Any:
    """Compile for these types, and skip working them out at each call: that outlasts a step."""
    return function.compile(tuple(map(numba.typeof, examples)))


@kernel
def _begin_or_respond(
    mind: Mind,
    reward: float,
    terminated: bool,
    truncated: bool,
    begins: bool,
    choices: int,
    action: int,
) -> int:
    if begins:
        return act(mind, choices, action)
    return respond(mind, reward, terminated, truncated, choices, action)


@kernel
def _run(
    mind: Mind, table: Transitions, starts: Floats, policy: Floats, steps: int, episodes: int
) -> None:
    now = mind.now[0]
    while now.steps < steps and now.episodes < episodes:
        if now.age == 0:
            state = mind.seen[0] = _draw(starts, uniform(mind))
            act(mind, table.choices[state], _follow(mind, policy, state))
        pair, chance = mind.seen[0] * table.actions + now.action, uniform(mind)
        k = table.first[pair]
        for other in range(k, table.first[pair + 1] - 1):
            chance -= table.outcomes[other].odds
            k += chance >= 0
        outcome = table.outcomes[k]
        reward = outcome.reward + (outcome.noise * _normal(mind) if outcome.noise else 0.0)
        state = mind.seen[0] = outcome.after
        truncated, action = now.age + 1 == table.limit, _follow(mind, policy, state)
        respond(mind, reward, outcome.terminated, truncated, table.choices[state], action)


@inlined
def _follow(mind: Mind, policy: Floats, state: int) -> int:
    return _draw(policy[state], uniform(mind)) if len(policy) else CHOOSE


@inlined
def _draw(cumulative: Floats, chance: float) -> int:
    """Return the first index whose cumulative probability is above `chance`."""
    low, high = 0, len(cumulative) - 1
    while low < high:
        middle = (low + high) >> 1
        low, high = (low, middle) if cumulative[middle] > chance else (middle + 1, high)
    return low


@inlined
def _normal(mind: Mind) -> float:
    """The Box–Muller transform."""
    return math.sqrt(-2 * math.log(1 - uniform(mind))) * math.cos(2 * math.pi * uniform(mind))
