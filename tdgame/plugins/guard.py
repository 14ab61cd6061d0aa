"""Stands between somebody else's agent and the game, and checks each of the agent's answers."""

from __future__ import annotations

import copy
from collections.abc import Callable
from functools import cache, wraps
from typing import Any

import numpy as np

from tdgame.core.agent import Agent
from tdgame.core.errors import IllegalMoveError, InputError
from tdgame.core.game import Game
from tdgame.core.moves import Moves
from tdgame.core.player import Player
from tdgame.plugins.tracebacks import explain

_SHARED = "start", "points", "odds", "opening_odds", "max_turns", "max_moves"  # with the referee


def guarded(agent: Agent) -> Agent:
    """Return a view of the agent whose own methods get copies of their arguments."""
    kind = type(agent)
    if kind.__module__.startswith("tdgame.") or "_is_guarded" in vars(kind):
        return agent
    view: Agent = object.__new__(_guarded_class(kind))
    view.__dict__ = vars(agent)
    return view


@cache
def _guarded_class(kind: type) -> type:
    names = _PROMISES if issubclass(kind, Player) else ["act"]  # others may use the rest freely
    methods = {name: getattr(kind, name) for name in names if hasattr(kind, name)}
    own = {n: _guard(n, m) for n, m in methods.items() if not m.__module__.startswith("tdgame.")}
    marks = {"__module__": kind.__module__, "__doc__": kind.__doc__, "_is_guarded": True}
    return type(kind.__name__, (kind,), own | marks)


def _guard(name: str, method: Callable[..., Any]) -> Callable[..., Any]:
    is_kept, promise = _PROMISES[name]

    @wraps(method)
    def checked(agent: Any, *arguments: Any, **keywords: Any) -> Any:
        game = agent.task
        shared = {key: copy.copy(getattr(game, key)) for key in _SHARED if isinstance(game, Game)}
        try:
            answer = method(agent, *map(_copied, arguments), **keywords)
        except SystemExit as error:
            raise InputError(f"The agent {agent.name} tried to exit: {explain(error)}") from error
        finally:
            changed = [key for key, value in shared.items() if _restore(game, key, value)]
        if changed:
            raise InputError(f"The agent {agent.name} changed game.{changed[0]}. Work on a copy.")
        if not keywords and not is_kept(agent, answer, *arguments):
            kind = IllegalMoveError if name == "choose" else InputError
            raise kind(f"In the agent {agent.name}, {name} must return {promise}.")
        return np.asarray(answer) if isinstance(answer, list) else answer

    return checked


def _copied(argument: Any) -> Any:
    if isinstance(argument, Moves):
        return Moves._make(map(copy.copy, argument))
    return copy.deepcopy(argument) if isinstance(argument, np.ndarray | dict) else argument


def _restore(game: Game, key: str, value: Any) -> bool:
    """Return whether it had to."""
    now = getattr(game, key)
    if np.array_equal(now, value):
        return False
    if isinstance(now, np.ndarray) and now.shape == value.shape:
        now[...] = value  # other games may share the array
    else:
        setattr(game, key, value)
    return True


def _is_finite(answer: Any, *shape: int) -> bool:
    array = np.asarray(answer)
    return array.shape == shape and array.dtype.kind in "iuf" and bool(np.isfinite(array).all())


def _are_scores(agent: Any, scores: Any, moves: Moves, rng: Any) -> bool:
    values, chances = getattr(scores, "values", None), getattr(scores, "chances", None)
    shape = len(moves.after), len(agent.game.outcomes)
    return (
        isinstance(values, np.ndarray)
        and _is_finite(values, shape[0])
        and (chances is None or _is_finite(chances, *shape))
    )


def _are_rows(agent: Any, rows: Any, moves: Moves, rng: Any) -> bool:
    rows = np.asarray(rows)
    return (
        _is_finite(rows, moves.decisions)
        and rows.dtype.kind != "f"
        and bool(((moves.first[:-1] <= rows) & (rows < moves.first[1:])).all())
    )


def _is_policy(agent: Any, policy: Any, moves: Moves) -> bool:
    return policy is None or (
        _is_finite(policy, len(moves.after))
        and np.min(policy) >= 0
        and np.allclose(np.add.reduceat(policy, moves.first[:-1]), 1)
    )


def _are_values(agent: Any, values: Any, states: Any) -> bool:
    return _is_finite(values, len(states))


def _are_chances(agent: Any, chances: Any, states: Any) -> bool:
    return _is_finite(chances, len(states), len(agent.game.outcomes))


_PROMISES: dict[str, tuple[Callable[..., bool], str]] = {
    "act": (lambda *arguments: True, "an action"),  # the environment checks it
    "choose": (_are_rows, "a row for each decision i, from moves.first[i] up to first[i + 1]"),
    "score": (_are_scores, "Scores with an array of one finite value for each move"),
    "policy": (_is_policy, "a chance for each move, summing to 1 in each decision"),
    "values": (_are_values, "one finite number for each state"),
    "chances": (_are_chances, "a row for each state, with a chance for each outcome"),
}
