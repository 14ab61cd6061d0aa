"""Stands between a plugin and the compiled code that would trust its answers."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial, wraps
from typing import Any, TypeVar

import numpy as np

from tdgame.core.arrays import State
from tdgame.core.errors import InputError
from tdgame.core.game import ONGOING, Game
from tdgame.core.moves import Moves
from tdgame.plugins.inspection import Fault, Inspector
from tdgame.search.simulate import random_play

A = TypeVar("A")


@cache
def vet_game(game: Game) -> None:
    """Refuse a game that breaks the protocol within a few hundred random turns."""
    from tdgame.board.game import BoardGame

    if isinstance(game, BoardGame):  # it has tried its rules already, and checks every call
        return
    try:
        Inspector(game).play(games=10, turns=300)
    except Fault as fault:
        raise InputError(f"{game.argument}: {fault} See: tdgame check {game.argument}") from fault
    if game.rules.compiled:
        game.notation.try_position = partial(vet_position, game)


def vet_position(game: Game, state: State) -> None:
    """Try a position with an unheard-of cell in Python, which checks bounds, and refuse a fault."""
    low, high = _usual_cells(game)
    if ((low <= state) & (state <= high)).all():
        return
    try:
        inspector = Inspector(game)
        if inspector.outcome(state) == ONGOING:
            for roll in range(len(game.rolls)):
                for after in inspector.moves(state, roll).after:
                    inspector.outcome(after)
    except Fault as fault:
        raise InputError(f"That is not a position of {game.name}: {fault}") from fault


@cache
def _usual_cells(game: Game) -> tuple[State, State]:
    states = np.concatenate(list(random_play(game, 200)))
    return states.min(axis=0), states.max(axis=0)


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
    "choose": (_are_rows, "a row for each decision i, from moves.first[i] up to first[i + 1]"),
    "score": (_are_scores, "Scores with an array of one finite value for each move"),
    "policy": (_is_policy, "a chance for each move, summing to 1 in each decision"),
    "values": (_are_values, "one finite number for each state"),
    "chances": (_are_chances, "a row for each state, with a chance for each outcome"),
}


@cache
def guarded(kind: type[A]) -> type[A]:
    """Return the agent class with a check on each of the answers that it works out itself."""
    methods = {name: getattr(kind, name) for name in _PROMISES if hasattr(kind, name)}
    own = {n: _guard(n, m) for n, m in methods.items() if not m.__module__.startswith("tdgame.")}
    return type(
        kind.__name__, (kind,), own | {"__module__": kind.__module__, "__doc__": kind.__doc__}
    )


def _guard(name: str, method: Callable[..., Any]) -> Callable[..., Any]:
    is_kept, promise = _PROMISES[name]

    @wraps(method)
    def checked(agent: Any, *arguments: Any) -> Any:
        answer = method(agent, *arguments)
        if not is_kept(agent, answer, *arguments):
            raise InputError(f"In the agent {agent.name}, {name} must return {promise}.")
        return np.asarray(answer) if isinstance(answer, list) else answer

    return checked
