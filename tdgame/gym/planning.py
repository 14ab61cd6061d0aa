"""Dynamic programming on a task's model. A value is exact, or is said not to be."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from tdgame.core.arrays import Bools, Floats
from tdgame.core.errors import InputError
from tdgame.core.settings import Settings, configure
from tdgame.gym.features import Table
from tdgame.gym.policy import Greedy
from tdgame.gym.task import GymTask
from tdgame.gym.transitions import CAP, Transitions
from tdgame.jit.compiler import compiled, inlined
from tdgame.storage.model import Model

# A saved policy cannot watch the clock. Discounting stands in for it, by the γ that does best.
_DISCOUNTS = (0.99, 0.9, 0.97, 0.995, 0.998, 0.999, 0.9999, 0.99999)
_WORK = 10**9  # outcomes to visit in search of one exact value: a second or two
_NEGLIGIBLE = 1e-16  # a share of the episodes that is lost in rounding
_LONGEST = 1e10  # expected steps; beyond this, rounding spoils the solution of a linear system


class Return(NamedTuple):
    value: float
    capped: float  # the share of the episodes that were stopped at CAP steps; 0 if it is exact


class Optimum(NamedTuple):
    value: float | None  # None if it cannot be established
    agent: Greedy


def policy_return(table: Transitions, policy: Floats) -> Return:
    """Return a policy's expected undiscounted return within the time limit, if there is one."""
    steps = table.limit if 0 < table.limit <= _most_sweeps(table) else CAP
    value, going = _follow(table, policy, steps)
    if steps == table.limit or going < _NEGLIGIBLE:
        return Return(value, 0.0)
    if not table.limit and (v := _state_values(table, policy, 1.0)) is not None:
        return Return(float(table.starts @ np.nan_to_num(v)), 0.0)
    if table.limit:  # too far off to wait for, but every episode may end well before it
        whole, left = _follow(table, policy, _most_sweeps(table))
        if left < _NEGLIGIBLE:
            return Return(whole, 0.0)
    return Return(value, going)


def expected_return(table: Transitions, policy: Floats) -> float:
    return policy_return(table, policy).value


def optimal_return(task: GymTask) -> float | None:
    """Return the best possible undiscounted return, or None if it cannot be established."""
    if (table := task.transitions) is None:
        return None
    return _upper_bound(table) if table.limit else optimum(task).value


def optimum(task: GymTask, options: Mapping[str, Any] | None = None) -> Optimum:
    """Return the best possible return, and the agent `perfect`, which comes closest to it."""
    configure(Settings, "perfect", options or {})
    if (table := task.transitions) is None:
        raise InputError(
            f"{task.name} has no transition table that is sure to match its `step`, so it cannot "
            f"be solved. Learn it with: {task.command('train')}"
        )
    bound, states = _upper_bound(table), len(table.starts)
    found: list[tuple[float, float, Greedy]] = []
    for gamma in _DISCOUNTS:
        agent = Greedy(task, Table(task), np.empty((states, table.actions)))
        _value_iteration(table, gamma, CAP, np.zeros(states), agent.weights)
        value, capped = policy_return(table, agent.odds(states))
        found.append((value, gamma, agent))
        if bound is not None and not capped and np.isclose(value, bound, rtol=1e-10, atol=1e-12):
            break
    else:
        # With no time limit, the bound is the optimum only if some policy reaches it.
        bound = bound if table.limit else None
    _, gamma, agent = max(found, key=lambda entry: entry[0])
    agent.name = "perfect"
    agent.model = Model.of(
        task, "perfect", {"gamma": gamma}, {"weights": agent.weights[None]}, None
    )
    return Optimum(bound, agent)


def action_values(table: Transitions, policy: Floats, gamma: float) -> Floats:
    """Return a policy's q with no time limit. It is NaN where the policy never goes."""
    if (v := _state_values(table, policy, gamma)) is None:
        raise InputError("This policy can go on for ever, so its values need a gamma below 1.")
    outcomes = table.outcomes
    future = np.where(outcomes["terminated"], 0, gamma * v[outcomes["after"]])
    q = np.bincount(table.pairs(), outcomes["odds"] * (outcomes["reward"] + future))
    return np.where(np.isnan(v)[:, None], np.nan, q.reshape(policy.shape))


def compile_for(table: Transitions) -> None:
    v, q = np.zeros(len(table.starts)), np.zeros((len(table.starts), table.actions))
    _follow(table, q, 0)
    _backward_induction(table, 0, v, q)
    _value_iteration(table, 1.0, 0, v, q)


def _upper_bound(table: Transitions) -> float | None:
    """Return a return that no policy exceeds. Under a time limit, one that watches it gets it."""
    v, q = np.zeros(len(table.starts)), np.empty((len(table.starts), table.actions))
    if table.limit:
        sweeps = min(table.limit, _most_sweeps(table))
        is_known = _backward_induction(table, sweeps, v, q) or sweeps == table.limit
    else:
        sweeps = int(np.clip(_WORK // len(table.outcomes), 100, 10 * CAP))
        is_known = _value_iteration(table, 1.0, sweeps, v, q)
    return float(table.starts @ v) if is_known else None


def _most_sweeps(table: Transitions) -> int:
    return max(10 * CAP, _WORK // len(table.outcomes))


def _state_values(table: Transitions, policy: Floats, gamma: float) -> Floats | None:
    """Solve v = r + γ P v where the policy goes, or return None if the rewards never stop."""
    from scipy import sparse
    from scipy.sparse.linalg import splu

    states, outcomes, pairs = len(table.starts), table.outcomes, table.pairs()
    before, odds = pairs // table.actions, outcomes["odds"] * policy.ravel()[pairs]
    goes_on, rewards = ~outcomes["terminated"], np.bincount(before, odds * outcomes["reward"])
    taken = (odds > 0) & goes_on
    moves: Any = sparse.csr_matrix(
        (odds[taken], (before[taken], outcomes["after"][taken])), (states, states)
    )
    met = _reachable(moves, table.starts > 0)
    earning = met & _reachable(moves.T, rewards != 0)  # the others are worth 0
    exits = ~earning | (np.bincount(before, odds * ~goes_on) > 0)
    if gamma == 1 and not _reachable(moves.T, exits).all():
        return None
    v = np.where(met, 0.0, np.nan)
    if earning.any():
        system = sparse.identity(earning.sum()) - gamma * moves[earning][:, earning]
        try:
            solve = splu(system.tocsc()).solve
        except RuntimeError:  # it is singular, to the precision of a float
            return None
        if not abs(solve(np.ones(earning.sum()))).max() < _LONGEST:
            return None
        v[earning] = solve(rewards[earning])
    return v


def _reachable(moves: Any, starts: Bools) -> Bools:
    from scipy.sparse.csgraph import dijkstra

    found: Bools = np.isfinite(dijkstra(moves, indices=np.flatnonzero(starts), min_only=True))
    return found


@compiled
def _follow(table: Transitions, policy: Floats, steps: int) -> tuple[float, float]:
    """Move the distribution over states forwards. Return the reward, and the share still going."""
    here, ahead, total, going = table.starts.copy(), np.zeros(len(table.starts)), 0.0, 1.0
    for _ in range(steps):
        going = 0.0
        for s in range(len(here)):
            for a in range(table.actions if here[s] else 0):
                pair = s * table.actions + a
                for k in range(table.first[pair], table.first[pair + 1] if policy[s, a] else 0):
                    outcome = table.outcomes[k]
                    share = here[s] * policy[s, a] * outcome.odds
                    total += share * outcome.reward
                    if not outcome.terminated:
                        ahead[outcome.after] += share
                        going += share
            here[s] = 0
        here, ahead = ahead, here
        if going < _NEGLIGIBLE:
            break
    return total, going


@compiled
def _backward_induction(table: Transitions, sweeps: int, v: Floats, q: Floats) -> bool:
    """Look one step further ahead with each sweep. Say whether the values stopped changing."""
    before = v.copy()
    for _ in range(sweeps):
        changed = False
        for s in range(len(v)):
            v[s] = _back_up(table, s, 1.0, before, q)
            changed |= _differ(v[s], before[s])
        if not changed:
            return True
        for s in range(len(v)):
            before[s] = v[s]
    return False


@compiled
def _value_iteration(table: Transitions, gamma: float, sweeps: int, v: Floats, q: Floats) -> bool:
    """Update in place, upwards and downwards in turn, so that values cross a corridor at once.

    Say whether the last sweep raised no value. No policy can then do better than v.
    """
    rose = True
    for sweep in range(sweeps):
        rose = fell = False
        for k in range(len(v)):
            s = len(v) - 1 - k if sweep % 2 else k
            value = _back_up(table, s, gamma, v, q)
            if _differ(value, v[s]):
                rose, fell = rose or value > v[s], fell or value < v[s]
            v[s] = value
        if not (rose or fell):
            break
    return not rose


@inlined
def _back_up(table: Transitions, s: int, gamma: float, v: Floats, q: Floats) -> float:
    """q(s, a) = Σ p(s′, r | s, a) (r + γ v(s′)). Return max q(s, ·)."""
    best = -np.inf
    for a in range(table.actions):
        total = 0.0
        for k in range(table.first[s * table.actions + a], table.first[s * table.actions + a + 1]):
            outcome = table.outcomes[k]
            future = 0.0 if outcome.terminated else gamma * v[outcome.after]
            total += outcome.odds * (outcome.reward + future)
        q[s, a], best = total, max(best, total)
    return best


@inlined
def _differ(new: float, old: float) -> bool:
    return abs(new - old) > 1e-14 * abs(new) + 1e-30
