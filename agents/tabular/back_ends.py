"""The loop that takes a step and calls the method: on the transition table, or by `env.step`.

Each method is compiled into a loop of its own, so calling it costs nothing.
"""

import math
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from tdgame.core.agent import Agent
from tdgame.core.arrays import Bools, Floats, Ints
from tdgame.gym.episodes import act_with_info, seed_agent
from tdgame.gym.features import Features
from tdgame.gym.task import GymTask
from tdgame.gym.transitions import Transitions
from tdgame.jit.compiler import inlined, kernel

from .action_values import NO_ACTION, LearnerState, Method, State, choose, chosen_column, uniform


class Recorder(NamedTuple):
    """The budget, and what to keep of the run."""

    episodes: int  # the budget, if it is in episodes; else 0
    steps: int  # likewise
    marks: Ints  # counts of the budget's unit at which to write a row of `totals`
    totals: NDArray[Any]
    log: NDArray[Any]  # steps are written here while there is room


class Compiled:
    name = "compiled, on the transition table"
    stride = 1_000_000  # steps between chances to stop
    allowed: Bools | None = None  # these tasks have no masks

    def __init__(self, method: Method, table: Transitions, odds: Floats | None) -> None:
        starts, policy = table.starts.cumsum(), np.empty((0, 0)) if odds is None else odds.cumsum(1)
        actions, state = np.arange(table.actions), np.zeros(1, np.int64)
        self._task = _TableTask(table, starts / starts[-1], policy, actions, state)
        self._run = _table_loop(method)

    def compile(self, agent: LearnerState, recorder: Recorder) -> None:
        self._run = _entry_point(self._run, agent, recorder, self._task, 0, 0)

    def seed(self, seed: int) -> None:
        """The learner's random numbers serve the task too."""

    def run(self, agent: LearnerState, recorder: Recorder, steps: int, episodes: int) -> None:
        """Go on until either count reaches this total."""
        self._run(agent, recorder, self._task, steps, episodes)


class Stepped:
    name = "env.step"
    stride = 3000

    def __init__(
        self, method: Method, task: GymTask, features: Features, policy: Agent | None
    ) -> None:
        self._task, self._features, self._policy = task, features, policy
        self._seed: int | None = None
        self.allowed: Bools | None = None  # what a mask has ever allowed, by feature and action
        # The newest state and the one before: features, allowed actions, and how many those are.
        self._states = np.zeros((2, features.active + task.actions + 1), np.int64)
        self._states[:, features.active : -1] = np.arange(task.actions)
        self._respond = _step_function(method)

    def compile(self, agent: LearnerState, recorder: Recorder) -> None:
        examples = agent, recorder, self._states, 0, 0, 0.0, False, False, False, 0
        self._respond = _entry_point(self._respond, *examples)

    def seed(self, seed: int) -> None:
        self._seed = seed
        if self._policy:
            seed_agent(self._policy, seed)

    def run(self, agent: LearnerState, recorder: Recorder, steps: int, episodes: int) -> None:
        """Go on until either count reaches this total."""
        task, active, now = self._task, self._features.active, agent.now[0]
        respond, states, see = self._respond, self._states, self._observer(agent)
        action, over = int(now["action"]), not now["episode_steps"]
        episodes -= int(now["episodes"])
        for _ in range(steps - now["steps"] if episodes > 0 else 0):
            if over:
                count, fixed = see(*task.env.reset(seed=self._seed), False)
                self._seed = None
                action = respond(
                    agent, recorder, states, active, count, 0.0, False, False, True, fixed
                )
            observation, reward, terminated, truncated, info = task.env.step(task.action(action))
            r = reward if type(reward) is float else task.reward(reward)
            # A terminal observation is never used, and may lie outside the space.
            count, fixed = (1, NO_ACTION) if terminated else see(observation, info, truncated)
            action = respond(
                agent, recorder, states, active, count, r, terminated, truncated, False, fixed
            )
            if (over := terminated or truncated) and not (episodes := episodes - 1):
                return

    def _observer(self, agent: LearnerState) -> Callable[[Any, Any, bool], tuple[int, int]]:
        task, encode, active = self._task, self._features.encode, self._features.active
        features, actions = self._states[0, :active], self._states[0, active:-1]
        act = act_with_info(self._policy) if self._policy else None

        def see(observation: Any, info: Any, over: bool) -> tuple[int, int]:
            """Write the newest state. Return its count of actions, and the fixed policy's."""
            encode(observation, features, True)
            allowed, count = task.allowed(observation, info), task.actions
            if allowed is not None or self.allowed is not None:
                if self.allowed is None:
                    self.allowed = np.zeros((agent.weights.shape[1], task.actions), bool)
                count = task.actions if allowed is None else len(allowed)
                actions[:count] = np.arange(count) if allowed is None else allowed
                self.allowed[features[:, None], actions[:count]] |= allowed is not None or not over
            if act is None:
                return count, NO_ACTION
            return count, task.action_number(act(observation, info))

        return see


def _entry_point(function: Any, *examples: object) -> Any:
    """Compile for these types. Working them out at each call would take longer than a step."""
    return function.compile(tuple(map(numba.typeof, examples)))


@cache
def _learning_step(method: Method) -> Any:
    @inlined
    def learn(
        agent: LearnerState, recorder: Recorder, s: State, r: float, s2: State, over: bool
    ) -> None:
        """Learn from the step just taken, and unless the episode is over, choose the next."""
        now = agent.now[0]
        a, taken = chosen_column(agent), now.action
        now.action, now.is_last = NO_ACTION, over or now.steps + 1 == recorder.steps
        method(agent, s, a, r, s2)
        _record(agent, recorder, s, taken, r, over)
        if not over and now.action == NO_ACTION:  # SARSA has chosen already
            choose(agent, s2)

    return learn


@inlined
def _record(
    agent: LearnerState, recorder: Recorder, s: State, action: int, reward: float, over: bool
) -> None:
    now = agent.now[0]
    if now.logged < len(recorder.log):
        step = recorder.log[now.logged]
        step.episode, step.state, step.action = now.episodes, s.features[0], action
        step.reward, step.td_error = reward, now.td_error
        now.logged += 1
    now.steps += 1
    now.episode_steps += 1
    now.reward += reward
    now.largest_reward = max(now.largest_reward, abs(reward))
    if over:
        now.episodes, now.returns, now.episode_steps = now.episodes + 1, now.reward, 0
    spent, budget = now.steps, recorder.steps
    if recorder.episodes:
        spent, budget = now.episodes, recorder.episodes
    if budget:
        now.progress = spent / budget
    if now.marked < len(recorder.marks) and spent >= recorder.marks[now.marked]:
        row = recorder.totals[now.marked]
        row.episodes, row.steps = now.episodes, now.steps
        row.returns, row.reward = now.returns, now.reward
        now.marked += 1


@cache
def _step_function(method: Method) -> Any:
    learn = _learning_step(method)

    @kernel
    def respond(
        agent: LearnerState,
        recorder: Recorder,
        states: Ints,
        active: int,
        count: int,
        reward: float,
        terminated: bool,
        truncated: bool,
        begins: bool,
        fixed: int,
    ) -> int:
        """Take in the newest state, and return the next action."""
        s = State(states[1, :active], states[1, active : active + states[1, -1]], False, NO_ACTION)
        # A time limit ends the episode but not the task, so only termination is worth nothing.
        s2 = State(states[0, :active], states[0, active : active + count], terminated, fixed)
        if begins:
            choose(agent, s2)
        else:
            learn(agent, recorder, s, reward, s2, terminated or truncated)
        for k in range(active + count):
            states[1, k] = states[0, k]
        states[1, -1] = count
        return int(agent.now[0].action)

    return respond


class _TableTask(NamedTuple):
    table: Transitions
    starts: Floats  # cumulative probabilities
    policy: Floats  # likewise by state, in prediction; else empty
    actions: Ints  # 0, 1, 2, …
    state: Ints  # one number: where the episode stands


@cache
def _table_loop(method: Method) -> Any:
    learn = _learning_step(method)

    @kernel
    def run(
        agent: LearnerState, recorder: Recorder, task: _TableTask, steps: int, episodes: int
    ) -> None:
        now, table, state = agent.now[0], task.table, task.state[0]
        while now.steps < steps and now.episodes < episodes:
            if now.episode_steps == 0:
                state = _draw(task.starts, uniform(agent))
                choose(agent, _state(task, state, False, _fixed_action(agent, task, state)))
            s, outcome = _state(task, state, False, NO_ACTION), _outcome(agent, table, state)
            r = outcome.reward + (outcome.noise * _normal(agent) if outcome.noise else 0.0)
            state = outcome.after
            s2 = _state(task, state, outcome.terminated, _fixed_action(agent, task, state))
            over = outcome.terminated or now.episode_steps + 1 == table.limit
            learn(agent, recorder, s, r, s2, over)
        task.state[0] = state

    return run


@inlined
def _state(task: _TableTask, state: int, terminal: bool, fixed: int) -> State:
    return State((np.int64(state),), task.actions[: task.table.choices[state]], terminal, fixed)


@inlined
def _outcome(agent: LearnerState, table: Transitions, state: int) -> Any:
    pair, chance = state * table.actions + agent.now[0].action, uniform(agent)
    k = table.first[pair]
    for other in range(k, table.first[pair + 1] - 1):
        chance -= table.outcomes[other].odds
        k += chance >= 0
    return table.outcomes[k]


@inlined
def _fixed_action(agent: LearnerState, task: _TableTask, state: int) -> int:
    if not len(task.policy):
        return NO_ACTION
    return int(_draw(task.policy[state], uniform(agent)) % task.table.choices[state])


@inlined
def _draw(cumulative: Floats, chance: float) -> int:
    """Return the first index whose cumulative probability is above `chance`."""
    low, high = 0, len(cumulative) - 1
    while low < high:
        middle = (low + high) >> 1
        low, high = (low, middle) if cumulative[middle] > chance else (middle + 1, high)
    return low


@inlined
def _normal(agent: LearnerState) -> float:
    """The Box–Muller transform."""
    return math.sqrt(-2 * math.log(1 - uniform(agent))) * math.cos(2 * math.pi * uniform(agent))
