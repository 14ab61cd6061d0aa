"""A task's model as arrays, read only where it is certainly the same process as `step`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import gymnasium
import numpy as np
from gymnasium.envs.toy_text import CliffWalkingEnv, FrozenLakeEnv, TaxiEnv
from gymnasium.spaces import Discrete
from gymnasium.wrappers import OrderEnforcing, PassiveEnvChecker, TimeLimit
from numpy.typing import NDArray

from tdgame.core.arrays import Floats, Ints
from tdgame.gym.table_env import TableEnv

CAP = 10_000  # stands in for a time limit that is missing, or too far off to wait for
_HARMLESS = (TimeLimit, OrderEnforcing, PassiveEnvChecker)
_STEP_BY_P = (FrozenLakeEnv, CliffWalkingEnv, TaxiEnv, TableEnv)  # these exactly: no subclasses
OUTCOME = np.dtype(
    [("odds", "f8"), ("after", "i4"), ("reward", "f8"), ("terminated", "?"), ("noise", "f8")],
    align=True,
)


class Transitions(NamedTuple):
    """Action a in state s has outcomes[first[k] : first[k + 1]], where k = s · actions + a."""

    actions: int
    first: Ints
    outcomes: NDArray[Any]  # of OUTCOME; the noise is the reward's standard deviation
    starts: Floats  # the probability of starting in each state
    choices: Ints  # in state s, action a is another name for action a % choices[s]
    limit: int  # the most steps in an episode, or 0

    def pairs(self) -> Ints:
        """Return each outcome's k."""
        return np.repeat(np.arange(len(self.first) - 1), np.diff(self.first))


def horizon(limit: int | None) -> int:
    """Return the most steps that an evaluation gives an episode."""
    return limit if limit and limit <= 10 * CAP else CAP


def layers(env: gymnasium.Env[Any, Any]) -> Iterator[Any]:
    """Yield the wrappers from the outside in, and then the environment itself."""
    while isinstance(env, gymnasium.Wrapper):
        yield env
        env = env.env
    yield env


def is_plain(env: gymnasium.Env[Any, Any]) -> bool:
    """Say whether it has only the wrappers that `gymnasium.make` adds, and no patched methods."""
    *wrappers, base = layers(env)
    return all(type(wrapper) in _HARMLESS for wrapper in wrappers) and not any(
        _is_patched(layer, method) for layer in (*wrappers, base) for method in ("step", "reset")
    )


def read_transitions(env: gymnasium.Env[Any, Any], limit: int | None) -> Transitions | None:
    base: Any = env.unwrapped
    if (
        type(base) not in _STEP_BY_P
        or not is_plain(env)
        or getattr(base, "fickle_passenger", False)  # Taxi's step then departs from P
        or base.render_mode == "human"  # the user wants to watch
    ):
        return None
    states, actions = len(base.P), len(base.P[0])
    if (env.observation_space, env.action_space) != (Discrete(states), Discrete(actions)):
        return None
    noise = base.noise if type(base) is TableEnv else {}
    lists = [
        [(*outcome, noise.get(state, 0)) for outcome in base.P[state][action] if outcome[0]]
        for state in range(states)
        for action in range(actions)
    ]
    table = Transitions(
        actions,
        np.cumsum([0, *map(len, lists)]),
        np.array([outcome for outcomes in lists for outcome in outcomes], OUTCOME),
        np.array(base.initial_state_distrib, np.float64),
        np.array(base.choices if type(base) is TableEnv else [actions] * states, np.int64),
        limit or 0,
    )
    return table if _is_sound(table, states) else None


def _is_patched(layer: Any, name: str) -> bool:
    # A function's code knows where it was written, even after functools.wraps.
    owner = next(kind for kind in type(layer).__mro__ if name in vars(kind))
    code = getattr(vars(owner)[name], "__code__", None)
    return name in vars(layer) or not code or code.co_qualname != f"{owner.__qualname__}.{name}"


def _is_sound(table: Transitions, states: int) -> bool:
    """Check what compiled code relies on: P is the user's to edit."""
    odds, after = table.outcomes["odds"], table.outcomes["after"]
    totals = np.bincount(table.pairs(), odds, len(table.first) - 1)
    return bool(
        np.allclose([*totals, table.starts.sum()], 1, rtol=0, atol=1e-9)
        and min(odds.min(), table.starts.min()) >= 0
        and 0 <= after.min() <= after.max() < states
        and table.starts.shape == table.choices.shape == (states,)
        and 1 <= table.choices.min() <= table.choices.max() <= table.actions
        and np.isfinite(table.outcomes["reward"]).all()
    )
