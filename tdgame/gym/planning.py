"""Dynamic programming on a task's model."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from tdgame.core.arrays import Floats
from tdgame.core.errors import InputError
from tdgame.core.settings import Settings, configure
from tdgame.gym.features import Table
from tdgame.gym.policy import Greedy
from tdgame.gym.task import GymTask
from tdgame.gym.transitions import CAP, Transitions, horizon
from tdgame.jit.compiler import compiled
from tdgame.storage.model import Model

_BEST = np.empty((0, 0))  # in place of a policy: take the best action
# A saved policy cannot watch the clock. Discounting stands in for it, by the γ that does best.
_DISCOUNTS = (0.99, 0.9, 0.97, 0.995, 0.998, 0.999, 0.9999, 0.99999)


class Optimum(NamedTuple):
    value: float
    agent: Greedy


@compiled
def back_up(
    table: Transitions, policy: Floats, gamma: float, sweeps: int, v: Floats, q: Floats
) -> None:
    """Look one step further ahead with each sweep, until nothing changes.

    q(s, a) = Σ p(s′, r | s, a) (r + γ v(s′)), and v(s) = Σ π(a | s) q(s, a), or max q(s, ·).
    """
    states, actions = q.shape
    for _ in range(sweeps):
        for s in range(states):
            for a in range(actions):
                total = 0.0
                for k in range(table.first[s * actions + a], table.first[s * actions + a + 1]):
                    outcome = table.outcomes[k]
                    future = 0.0 if outcome.terminated else gamma * v[outcome.after]
                    total += outcome.odds * (outcome.reward + future)
                q[s, a] = total
        changed = False
        for s in range(states):
            value = 0.0 if len(policy) else -np.inf
            for a in range(actions):
                value = value + policy[s, a] * q[s, a] if len(policy) else max(value, q[s, a])
            changed |= abs(value - v[s]) > 1e-14 * (1 + abs(value))
            v[s] = value
        if not changed:
            return


def expected_return(table: Transitions, policy: Floats = _BEST) -> float:
    """Return a policy's undiscounted return within the time limit, or else the best possible."""
    return _from_start(table, policy, 0.0)


def unfinished(table: Transitions, policy: Floats) -> float:
    """Return the probability that an episode is still going at the time limit."""
    unpaid = table.outcomes.copy()
    unpaid["reward"] = 0
    return _from_start(table._replace(outcomes=unpaid), policy, 1.0)


def _from_start(table: Transitions, policy: Floats, at_the_end: float) -> float:
    v, q = np.full(len(table.starts), at_the_end), np.empty((len(table.starts), table.actions))
    back_up(table, policy, 1.0, horizon(table.limit), v, q)
    return float(table.starts @ v)


def optimum(task: GymTask, options: Mapping[str, Any] | None = None) -> Optimum:
    """Return the best possible return, and the agent `perfect`, which comes closest to it."""
    configure(Settings, "perfect", options or {})
    if (table := task.transitions) is None:
        raise InputError(
            f"{task.name} has no transition table that is sure to match its `step`, so it cannot "
            f"be solved. Learn it with: tdgame train {task.argument}"
        )
    value, states = expected_return(table), len(table.starts)
    found: list[tuple[float, float, Greedy]] = []
    for gamma in _DISCOUNTS:
        agent = Greedy(task, Table(task), np.empty((states, table.actions)))
        back_up(table, _BEST, gamma, CAP, np.zeros(states), agent.weights)
        found.append((expected_return(table, agent.odds(states)), gamma, agent))
        if np.isclose(found[-1][0], value, rtol=1e-10, atol=0):
            break
    _, gamma, agent = max(found, key=lambda entry: entry[0])
    agent.name = "perfect"
    agent.model = Model.of(
        task, "perfect", {"gamma": gamma}, {"weights": agent.weights[None]}, None
    )
    return Optimum(value, agent)


def action_values(table: Transitions, policy: Floats, gamma: float) -> Floats:
    """Solve v = r + γ P v, with no time limit, and return q. It is NaN where the policy never goes.

    Such a state has no bearing on the others, and under γ = 1 it may have no value at all.
    """
    from scipy import sparse
    from scipy.sparse.csgraph import dijkstra
    from scipy.sparse.linalg import spsolve

    states, outcomes, pairs = len(table.starts), table.outcomes, table.pairs()
    before, odds = pairs // table.actions, outcomes["odds"] * policy.ravel()[pairs]
    goes_on, ends = (odds > 0) & ~outcomes["terminated"], (odds > 0) & outcomes["terminated"]
    moves: Any = sparse.csr_matrix(
        (odds[goes_on], (before[goes_on], outcomes["after"][goes_on])), (states, states)
    )
    met = np.isfinite(dijkstra(moves, indices=np.flatnonzero(table.starts), min_only=True))
    if gamma == 1:
        to_an_end = dijkstra(moves.T, indices=np.unique(before[ends]), min_only=True)
        if not np.isfinite(to_an_end[met]).all():
            raise InputError("This policy can go on for ever, so its values need a gamma below 1.")
    rewards = np.bincount(before, odds * outcomes["reward"], states)
    v, q = np.full(states, np.nan), np.empty((states, table.actions))
    system = sparse.identity(met.sum(), format="csr") - gamma * moves[met][:, met]
    v[met] = spsolve(system, rewards[met])
    back_up(table, policy, gamma, 1, v, q)
    q[~met] = np.nan
    return q
