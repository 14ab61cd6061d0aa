"""Spends nodes or a time on a game with dice: expectimax, one level deeper while they last."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any, TypeVar, cast

from tdgame.core.arrays import Floats, States
from tdgame.search.effort import Allowance

if TYPE_CHECKING:
    from tdgame.search.evaluator import Evaluator

T = TypeVar("T")
_DEEPEST = 100  # levels, each of which takes a few of Python's frames


class _SpentError(Exception):
    pass


class _Metered:
    """An evaluator that stops the search when the allowance runs out."""

    batch = 16  # backgammon then comes back here every millisecond

    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator, self.allowance = evaluator, Allowance(evaluator.options)
        self.may_stop = False

    def __getattr__(self, name: str) -> Any:
        return getattr(self._evaluator, name)

    def chances(self, states: States) -> Floats:
        if self.may_stop and (len(states) > self.allowance.nodes or self.allowance.is_spent):
            raise _SpentError
        self.allowance.spend(len(states))
        return self._evaluator.chances(states)


def deepened(evaluator: Evaluator, search: Callable[[Evaluator, int], T]) -> T:
    """Return what `search(evaluator, depth)` gives at the deepest level that it finishes."""
    metered = _Metered(evaluator)
    found, cost = search(cast("Evaluator", metered), 0), metered.allowance.used
    metered.may_stop = True
    metered.allowance.start_clock()
    with suppress(_SpentError):
        for depth in range(1, _DEEPEST):
            before = metered.allowance.used
            found = search(cast("Evaluator", metered), depth)
            if metered.allowance.used - before == cost:  # every line has reached the game's end
                break
            cost = metered.allowance.used - before
    return found
