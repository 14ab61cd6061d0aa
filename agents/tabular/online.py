"""Learning step by step, from a window of the steps whose returns are not yet known.

Both routes through a task call `act` when an episode begins, and `respond` after every step.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tdgame.core.arrays import Floats, Ints
from tdgame.gym.learner import STEP, TOTALS
from tdgame.jit.compiler import inlined

from . import rules
from .rules import Rule

CHOOSE = -1  # in place of a fixed policy's action
_NOW = np.dtype(
    [
        ("random", "u8"),
        ("episodes", "i8"),
        ("steps", "i8"),
        ("age", "i8"),  # steps in this episode
        ("reward", "f8"),
        ("returns", "f8"),
        ("learned", "i8"),  # the window holds the steps from this one on
        ("action", "i8"),  # chosen, and not yet taken
        ("progress", "f8"),  # from 0 to 1
        ("marked", "i8"),
        ("logged", "i8"),
        ("largest_reward", "f8"),
        ("largest_error", "f8"),
    ]
)
_WAITING = np.dtype(
    [
        ("column", "i8"),
        ("table", "i8"),
        ("explored", "i8"),
        ("reward", "f8"),
        ("bootstrap", "f8"),
        ("target", "f8"),
    ]
)


class Mind(NamedTuple):
    rule: Rule
    episodes: int  # the budget, if it is in episodes; else 0
    steps: int  # likewise
    weights: Floats  # by table, feature and action; Double Q has two tables
    visits: Floats  # likewise, or empty if the step size does not count them
    seen: Ints  # the features of the latest observation
    q: Floats  # room for two rows of action values
    window: NDArray[Any]  # a ring of _WAITING, by step number
    features: Ints  # of each step in the window
    now: NDArray[Any]  # one _NOW
    marks: Ints  # counts of the budget's unit at which to write a row of `totals`
    totals: NDArray[Any]
    log: NDArray[Any]  # steps are written here while there is room


def new_mind(rule: Rule, rows: int, active: int, columns: int) -> Mind:
    shape = (2 if rule.bootstrap == rules.DOUBLE else 1, rows, columns)
    slots = 1 << (rule.n + rule.batch).bit_length()
    return Mind(
        rule,
        0,
        0,
        np.zeros(shape),
        np.zeros(shape if rule.alpha.omega else (0, 0, 0)),
        np.zeros(active, np.int64),
        np.zeros((2, columns)),
        np.zeros(slots, _WAITING),
        np.zeros((slots, active), np.int64),
        np.zeros(1, _NOW),
        np.zeros(0, np.int64),
        np.zeros(0, TOTALS),
        np.zeros(0, STEP),
    )


@inlined
def act(mind: Mind, choices: int, action: int) -> int:
    """Choose among the first `choices` actions in the state just seen, unless a policy has."""
    now, slot = mind.now[0], _slot(mind, mind.now[0].steps)
    step, q = mind.window[slot], _values(mind, 0, len(mind.weights), mind.q[0][:choices])
    if action == CHOOSE:
        action = step.column = rules.epsilon_greedy(q, _epsilon(mind), uniform(mind), uniform(mind))
    else:
        step.column = action % len(q)  # V has one column, and an action may have several names
    for k in range(len(mind.seen)):
        mind.features[slot, k] = mind.seen[k]
    now.action = action
    step.table = len(mind.weights) == 2 and uniform(mind) < 0.5
    step.explored = mind.rule.watkins and q[step.column] < rules.q_learning(q)
    return action


@inlined
def respond(
    mind: Mind, reward: float, terminated: bool, truncated: bool, choices: int, action: int
) -> int:
    """Learn from a step that led to the state just seen, and return the next action."""
    rule, now = mind.rule, mind.now[0]
    step, taken = mind.window[_slot(mind, now.steps)], now.action
    now.steps += 1
    # SARSA must choose before it can learn. The others learn first, and choose by what they learn.
    chooses_first = rule.bootstrap == rules.TAKEN
    if chooses_first and not terminated:
        act(mind, choices, action)
    # A time limit ends the episode but not the task, so only termination is worth nothing.
    step.bootstrap = 0.0 if terminated else _bootstrap(mind, step.table, choices)
    step.reward = reward
    if now.logged < len(mind.log):
        _log(mind, now.steps - 1, taken)

    over, waiting = terminated or truncated, now.steps - now.learned
    if over or now.steps == mind.steps or waiting == rule.n + rule.batch - 1:
        _learn(mind, waiting if over or now.steps == mind.steps else rule.batch)
    _count(mind, reward, over)
    return int(now.action) if over or chooses_first else act(mind, choices, action)


@inlined
def _bootstrap(mind: Mind, table: int, choices: int) -> float:
    kind, q = mind.rule.bootstrap, mind.q[0][:choices]
    if kind == rules.TAKEN:  # `act` has just filled q
        return rules.sarsa(q, mind.window[_slot(mind, mind.now[0].steps)].column)
    _values(mind, table, table + 1, q)
    if kind == rules.BEST:
        return rules.q_learning(q)
    if kind == rules.EXPECTED:
        return rules.expected_sarsa(q, _epsilon(mind))
    return rules.double_q(
        q, _values(mind, 1 - table, 2 - table, mind.q[1][:choices]), uniform(mind)
    )


@inlined
def _learn(mind: Mind, count: int) -> None:
    """Work out the returns from the newest step back, and then update the oldest `count`."""
    rule, now = mind.rule, mind.now[0]
    later, lam = 0.0, 0.0  # nothing is known beyond the newest step
    for t in range(now.steps - 1, now.learned - 1, -1):
        step = mind.window[_slot(mind, t)]
        later = rules.lambda_return(step.reward, step.bootstrap, later, rule.gamma, lam)
        step.target, lam = later, 0.0 if step.explored else rule.lam
    for t in range(now.learned, now.learned + count):
        _update(mind, _slot(mind, t))
    now.learned += count


@inlined
def _update(mind: Mind, slot: int) -> None:
    """estimate += α δ, shared among the active features."""
    now, step, active = mind.now[0], mind.window[slot], len(mind.seen)
    delta = _error(mind, slot, step.target)
    for k in range(active):
        cell, n = (step.table, mind.features[slot, k], step.column), 1.0
        if len(mind.visits):
            mind.visits[cell] += 1
            n = mind.visits[cell]
        mind.weights[cell] += rules.rate(mind.rule.alpha, now.progress, n) / active * delta
    now.largest_error = math.inf if math.isnan(delta) else max(now.largest_error, abs(delta))


@inlined
def _error(mind: Mind, slot: int, target: float) -> float:
    step, estimate = mind.window[slot], 0.0
    for k in range(len(mind.seen)):
        estimate += mind.weights[step.table, mind.features[slot, k], step.column]
    return rules.td_error(target, estimate, mind.rule.positive, mind.rule.negative)


@inlined
def _values(mind: Mind, first: int, end: int, q: Floats) -> Floats:
    """Fill q with the action values of the state just seen, summed over some of the tables."""
    for action in range(len(q)):
        total = 0.0
        for table in range(first, end):
            for k in range(len(mind.seen)):
                total += mind.weights[table, mind.seen[k], action]
        q[action] = total
    return q


@inlined
def _count(mind: Mind, reward: float, over: bool) -> None:
    now = mind.now[0]
    now.age += 1
    now.reward += reward
    now.largest_reward = max(now.largest_reward, abs(reward))
    if over:
        now.episodes, now.returns, now.age = now.episodes + 1, now.reward, 0
    spent, budget = (now.episodes, mind.episodes) if mind.episodes else (now.steps, mind.steps)
    if budget:
        now.progress = spent / budget
    if now.marked < len(mind.marks) and spent >= mind.marks[now.marked]:
        row = mind.totals[now.marked]
        row.episodes, row.steps = now.episodes, now.steps
        row.returns, row.reward = now.returns, now.reward
        now.marked += 1


@inlined
def _log(mind: Mind, t: int, action: int) -> None:
    now, slot = mind.now[0], _slot(mind, t)
    step, row = mind.window[slot], mind.log[now.logged]
    target = rules.lambda_return(step.reward, step.bootstrap, 0.0, mind.rule.gamma, 0.0)
    row.episode, row.state, row.action = now.episodes, mind.features[slot, 0], action
    row.reward, row.td_error = step.reward, _error(mind, slot, target)
    now.logged += 1


@inlined
def _epsilon(mind: Mind) -> float:
    return rules.rate(mind.rule.epsilon, mind.now[0].progress, mind.now[0].episodes + 1.0)


@inlined
def _slot(mind: Mind, step: int) -> int:
    return step & (len(mind.window) - 1)


@inlined
def uniform(mind: Mind) -> float:
    """Draw from [0, 1) by SplitMix64, whose state is one number that a model file can keep."""
    now = mind.now[0]
    now.random += np.uint64(0x9E3779B97F4A7C15)
    z = (now.random ^ (now.random >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return float(np.int64((z ^ (z >> np.uint64(31))) >> np.uint64(11))) * 2.0**-53
