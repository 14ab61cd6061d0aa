"""Q(s, a): reading it, choosing actions by it, and updating it.

A value is the sum of the weights of a state's active features. A table is the case of one active
feature, so every method serves tables and tile coding alike.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tdgame.core.arrays import Floats, Ints
from tdgame.jit.compiler import inlined

from . import rules
from .rules import Schedule

NO_ACTION = -1
NOW = np.dtype(
    [
        ("random", "u8"),  # the state of the random number generator
        ("episodes", "i8"),
        ("steps", "i8"),
        ("progress", "f8"),  # through the budget, from 0 to 1
        ("episode_steps", "i8"),
        ("is_last", "?"),  # whether this step ends its episode, or the run
        ("action", "i8"),  # chosen and not yet taken, or NO_ACTION
        ("coin", "i8"),  # for Double Q-learning, tossed with each choice
        ("td_error", "f8"),  # of the latest step
        ("keeps_td_errors", "?"),  # if not, a method need not work one out for the log alone
        ("largest_error", "f8"),
        ("reward", "f8"),  # in all
        ("returns", "f8"),  # the reward of the finished episodes
        ("largest_reward", "f8"),
        ("marked", "i8"),  # rows written to the recorder's totals
        ("logged", "i8"),  # and to its log
    ],
    align=True,
)


class State(NamedTuple):
    features: Any  # those that are active: an array, or for speed a tuple of one
    actions: Ints  # those that are allowed
    is_terminal: bool
    fixed_action: int  # in prediction, what the policy does here; else NO_ACTION


class LearnerState(NamedTuple):
    """All that a method reads and changes."""

    gamma: float
    alpha: Schedule
    epsilon: Schedule
    positive: float  # factors on the TD error, by its sign
    negative: float
    weights: Floats  # by table, feature and action; only Double Q-learning has two tables
    visits: Floats  # likewise, or empty if the step size does not count them
    q: Floats  # room for one state's action values
    now: NDArray[Any]  # one NOW
    memory: Any  # the method's own: recent steps, eligibility traces, a model, or None


Method = Callable[[LearnerState, State, int, float, State], None]  # learns from S, A, R, S′


@inlined
def Q(agent: LearnerState, s: State, a: int, table: int = 0) -> float:
    return 0.0 if s.is_terminal else _sum_weights(agent, s, a, table)


@inlined
def max_Q(agent: LearnerState, s: State) -> float:
    if s.is_terminal:
        return 0.0
    return rules.maximum(_action_values(agent, s, 0, agent.q[: len(s.actions)]))


@inlined
def expected_Q(agent: LearnerState, s: State) -> float:
    """Σ π(b | s) Q(s, b), where π is ε-greedy."""
    if s.is_terminal:
        return 0.0
    return rules.expectation(
        _action_values(agent, s, 0, agent.q[: len(s.actions)]), _epsilon(agent)
    )


@inlined
def argmax_Q(agent: LearnerState, s: State, table: int) -> int:
    if s.is_terminal:
        return 0
    q = _action_values(agent, s, table, agent.q[: len(s.actions)])
    return int(s.actions[rules.greedy(q, uniform(agent))])


@inlined
def choose(agent: LearnerState, s: State) -> int:
    """Decide on the next action: the fixed policy's if there is one, or else ε-greedily."""
    now, tables = agent.now[0], len(agent.weights)
    if s.is_terminal:
        return 0
    if s.fixed_action == NO_ACTION:
        q = _action_values(agent, s, 0, agent.q[: len(s.actions)])
        for k in range(len(q) if tables == 2 else 0):
            q[k] += Q(agent, s, s.actions[k], 1)
        choice = rules.epsilon_greedy(q, _epsilon(agent), uniform(agent), uniform(agent))
        now.action = s.actions[choice]
    else:
        now.action = s.fixed_action
    if tables == 2:
        now.coin = uniform(agent) < 0.5
    return chosen_column(agent)


@inlined
def chosen_column(agent: LearnerState) -> int:
    """Return the chosen action's column of Q. For V, all actions share the only one."""
    return int(min(agent.now[0].action, agent.weights.shape[2] - 1))


@inlined
def update(agent: LearnerState, s: State, a: int, delta: float, table: int = 0) -> None:
    """Q(s, a) ← Q(s, a) + α δ, shared among the active features."""
    delta, active = note_td_error(agent, delta), len(s.features)
    if active == 1:  # a table, which needs no loop and no division
        cell = table, s.features[0], a
        agent.weights[cell] += visit(agent, cell) * delta
        return
    for k in range(active):
        cell = table, s.features[k], a
        agent.weights[cell] += visit(agent, cell) / active * delta


@inlined
def visit(agent: LearnerState, cell: tuple[int, int, int]) -> float:
    """Count a visit to one weight, and return its step size."""
    n = 1.0
    if len(agent.visits):
        agent.visits[cell] += 1
        n = agent.visits[cell]
    return rules.rate(agent.alpha, agent.now[0].progress, n)


@inlined
def note_td_error(agent: LearnerState, delta: float) -> float:
    """Scale δ by its sign, and keep it for the log and for the test of divergence."""
    now = agent.now[0]
    now.td_error = delta = rules.td_error(delta, 0.0, agent.positive, agent.negative)
    now.largest_error = math.inf if math.isnan(delta) else max(now.largest_error, abs(delta))
    return delta


@inlined
def uniform(agent: LearnerState) -> float:
    """Draw from [0, 1) by SplitMix64, whose state is one number that a model file can keep."""
    now = agent.now[0]
    now.random += np.uint64(0x9E3779B97F4A7C15)
    z = (now.random ^ (now.random >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return float(np.int64((z ^ (z >> np.uint64(31))) >> np.uint64(11))) * 2.0**-53


@inlined
def _action_values(agent: LearnerState, s: State, table: int, q: Floats) -> Floats:
    """Fill q with the values of the allowed actions."""
    for k in range(len(q)):
        q[k] = _sum_weights(agent, s, s.actions[k], table)
    return q


@inlined
def _sum_weights(agent: LearnerState, s: State, a: int, table: int) -> float:
    total = 0.0
    for k in range(len(s.features)):
        total += agent.weights[table, s.features[k], a]
    return total


@inlined
def _epsilon(agent: LearnerState) -> float:
    return rules.rate(agent.epsilon, agent.now[0].progress, agent.now[0].episodes + 1.0)
