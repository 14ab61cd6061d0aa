"""What can be wrong with a game before any move is made."""

import inspect
import math
from collections.abc import Iterator
from numbers import Integral, Real
from typing import Any

import numpy as np

from tdgame.core.game import Game, Outcome, Roll
from tdgame.jit.compiler import is_compiled

_MOST = 100_000  # moves in a decision, and turns in a game


def declaration_faults(game: Game) -> Iterator[str]:
    start = getattr(game, "start", None)
    if not (
        isinstance(start, np.ndarray) and start.dtype == np.int8 and start.ndim == 1 and len(start)
    ):
        yield "start must be a flat int8 array, such as np.zeros(9, np.int8)."
        return
    for name, least in ("max_moves", 1), ("max_turns", 1), ("feature_count", 0):
        value = getattr(game, name, None)
        if not (isinstance(value, Integral) and least <= int(value) <= _MOST):
            yield f"{name} must be a whole number from {least} to {_MOST:,}."
            return
    yield from _function_faults(game)
    yield from _outcome_faults(game.outcomes)
    yield from _roll_faults(game.rolls)
    if any(sorted(order) != list(range(len(start))) for order in game.symmetries):
        yield f"Each of the symmetries must list the cells 0 to {len(start) - 1}, once each."
    cells = len(start) + game.feature_count
    if len(game.knots) not in (0, cells):
        yield f"knots must have a row for each of the {cells} cells and features, or none."


def _function_faults(game: Game) -> Iterator[str]:
    for name, arguments in ("moves", "state, roll, after, again"), ("outcome", "state"):
        function = getattr(game, name)
        if function is getattr(Game, name) or not callable(function):
            yield f"The game must define {name}({arguments})."
        elif inspect.ismethod(function) and (
            is_compiled(function.__func__)
            or len(inspect.signature(function).parameters) == arguments.count(",")
        ):
            yield f"{name} is given the game as an extra argument. Put @staticmethod above it."


def _outcome_faults(outcomes: Any) -> Iterator[str]:
    if len(outcomes) > 127 or not all(
        isinstance(o, Outcome) and _is_finite(o.points) for o in outcomes
    ):
        yield 'outcomes must be up to 127 of tdgame.Outcome, such as Outcome("win", 1).'
        return
    points = [outcome.points for outcome in outcomes]
    if points != sorted(points, reverse=True) or max(points, default=0) <= 0:
        yield "outcomes must run from the best, which wins points, to the worst."
    elif points != [-p for p in reversed(points)]:
        yield f"The outcomes' points {points} must mirror each other, as in [2, 1, -1, -2]."


def _roll_faults(rolls: Any) -> Iterator[str]:
    if not all(isinstance(roll, Roll) and isinstance(roll.name, str) for roll in rolls):
        yield 'rolls must be a list of tdgame.Roll, such as Roll("6") or Roll("21", weight=2).'
        return
    later = [roll.weight for roll in rolls]
    opening = [r.weight if r.opening_weight is None else r.opening_weight for r in rolls]
    if not all(all(_is_finite(w) and w >= 0 for w in ws) and any(ws) for ws in (later, opening)):
        yield "The rolls' weights must be 0 or more, and not all 0. Without dice, leave rolls out."
    if len({roll.name.lower() for roll in rolls}) < len(rolls):
        yield "Each of the rolls needs a name of its own."


def _is_finite(number: Any) -> bool:
    return isinstance(number, Real) and math.isfinite(number)
