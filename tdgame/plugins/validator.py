"""Plays random games one checked step at a time, to find where rules break the protocol."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
from numba.core.errors import NumbaError

from tdgame.core.arrays import Bools, State, States
from tdgame.core.game import ONGOING, Game
from tdgame.jit.compiler import is_compiled
from tdgame.plugins.declarations import declaration_faults
from tdgame.plugins.originals import in_python
from tdgame.plugins.tracebacks import blame, one_line

_MOST_OUTCOMES = 100  # afterstates of one turn whose outcomes are tried
_SHOWN_CELLS = 200
_NOT_IN_PYTHON = OverflowError, NotImplementedError  # Numba's integers and intrinsics differ


class RuleError(Exception):
    """A mistake in a game, explained to its author in one line."""


class Turn(NamedTuple):
    state: State
    roll: int
    after: States
    again: Bools


class Finish(NamedTuple):
    turns: int
    points: float | None  # for the first mover, or None if cut off
    last_mover_won: bool


class Validator:
    def __init__(self, game: Game) -> None:
        self.game = game
        with explained("A declaration"):
            if fault := next(declaration_faults(game), None):
                raise RuleError(fault)
        names = "moves", "outcome", "features"
        self._originals = {name: in_python(getattr(game, name)) for name in names}

    def play(
        self, games: int, turns: int, look: Callable[[Turn], None] = lambda turn: None
    ) -> list[Finish]:
        """Play up to `games`, starting none after `turns` in all. Raise the first RuleError."""
        rng = np.random.default_rng(0)
        if self.outcome(self.game.start) != ONGOING:
            raise RuleError("outcome must return tdgame.ONGOING for the start.")
        if type(self.game).practice is not Game.practice:
            for _ in range(games):
                self._try_practice(rng)
        finishes: list[Finish] = []
        while len(finishes) < games and turns > 0:
            finishes.append(self._play_one(rng, look))
            turns -= finishes[-1].turns
        return finishes

    def _try_practice(self, rng: np.random.Generator) -> None:
        start = self.game.start
        with explained("practice"):
            state = self.game.practice(rng)
        is_state = isinstance(state, np.ndarray) and state.dtype == start.dtype
        if not (is_state and state.shape == start.shape and self.outcome(state) == ONGOING):
            raise RuleError("practice must return an unfinished state: an int8 array like start.")
        self.moves(state, int(self.game.throw(rng.random(1))[0]))

    def _play_one(self, rng: np.random.Generator, look: Callable[[Turn], None]) -> Finish:
        game, state, side = self.game, self.game.start, 1
        for number in range(game.max_turns):
            turn = self.moves(state, int(game.throw(rng.random(1), opening=number == 0)[0]))
            for after in turn.after[:: 1 + len(turn.after) // _MOST_OUTCOMES]:
                self.outcome(after)
            if game.feature_count:
                self._call("features", state, np.zeros(game.feature_count, np.int8))
            look(turn)
            row = rng.integers(len(turn.after))
            state, mover, side = turn.after[row], side, side if turn.again[row] else -side
            if (outcome := self.outcome(state)) != ONGOING:
                points = side * float(game.points[outcome])
                return Finish(number + 1, points, points * mover > 0)
        return Finish(game.max_turns, None, False)

    def moves(self, state: State, roll: int) -> Turn:
        """List the moves twice, into rows filled differently, to find cells left unwritten."""
        first, second = self._moves(state, roll, 0), self._moves(state, roll, 77)
        if np.array_equal(first.after, second.after) and np.array_equal(first.again, second.again):
            return first
        where = self.where(state, roll)
        if np.array_equal(first.after, self._moves(state, roll, 0).after) and 77 in second.after:
            raise RuleError(f"moves leaves cells of after unwritten {where}. Write every cell.")
        raise RuleError(f"moves gives different answers {where}. Put all chance in rolls.")

    def outcome(self, state: State) -> int:
        result, last = self._call("outcome", state), len(self.game.outcomes) - 1
        if not (_is_whole(result) and ONGOING <= result <= last):
            raise RuleError(
                f"outcome returns {result!r} {self.where(state)}. It must return tdgame.ONGOING, "
                f"or an index of outcomes from 0 to {last}."
            )
        return int(result)

    def where(self, state: State, roll: int | None = None) -> str:
        thrown = f" with roll {roll}" if roll is not None and self.game.has_dice else ""
        return f"at {state[:_SHOWN_CELLS].tolist()}{'…' * (len(state) > _SHOWN_CELLS)}{thrown}"

    def differs_from_python(self, turn: Turn) -> str | None:
        """Name a compiled function that answers otherwise than its Python original, if any."""
        # NumPy wraps arithmetic on int8 cells, where compiled code widens them. Either may agree.
        answers = (self._python_difference(turn, cell) for cell in (np.int8, np.int64))
        return next(answers) and next(answers)

    def _python_difference(self, turn: Turn, cell: type[np.signedinteger[Any]]) -> str | None:
        game, state, last = self.game, turn.state.astype(cell), turn.after[-1]
        after, again = np.zeros((game.max_moves, len(state)), cell), np.zeros(game.max_moves, bool)
        name = "moves"
        try:
            with np.errstate(all="ignore"):
                count = self._originals[name](state, turn.roll, after, again)
                listed = after[:count].astype(np.int8), again[:count]
                if not all(map(np.array_equal, listed, (turn.after, turn.again))):
                    return name
                name = "outcome"
                return (
                    name if self._originals[name](last.astype(cell)) != game.outcome(last) else None
                )
        except _NOT_IN_PYTHON:
            return None
        except Exception:  # with wider cells than it was written for, it may fail in any way
            return name

    def _moves(self, state: State, roll: int, filler: int) -> Turn:
        most = self.game.max_moves
        after, again = np.full((most, len(state)), filler, np.int8), np.zeros(most, bool)
        count = self._call("moves", state, roll, after, again)
        if not (_is_whole(count) and 1 <= count <= most):
            raise RuleError(
                f"moves returns {count!r} {self.where(state, roll)}. It must return the number of "
                f"moves, from 1 (if only a pass) to max_moves, which is {most}."
            )
        return Turn(state, roll, after[:count], again[:count])

    def _call(self, name: str, state: State, *rest: Any) -> Any:
        function, given = getattr(self.game, name), state.copy()
        where = self.where(state, rest[0] if name == "moves" else None)
        with explained(f"{name} {where}"):
            if is_compiled(function):
                self._run_original(name, state, *rest)
            with np.errstate(over="raise"):
                result = function(given, *rest)
        if not np.array_equal(given, state):
            raise RuleError(
                f"{name} changes the state that it is given, {where}. It may only read it."
            )
        return result

    def _run_original(self, name: str, *arguments: Any) -> None:
        """Compiled code does not notice an index out of bounds, but its Python original does."""
        copies = (a.copy() if isinstance(a, np.ndarray) else a for a in arguments)
        try:
            with np.errstate(all="ignore"):
                self._originals[name](*copies)
        except _NOT_IN_PYTHON:
            return


@contextmanager
def explained(doing: str) -> Iterator[None]:
    """Turn whatever a game's own code raises into a RuleError."""
    try:
        yield
    except RuleError:
        raise
    except NumbaError as error:
        raise RuleError(
            f"{doing} does not compile. Remove @kernel to run it as plain Python. {one_line(error)}"
        ) from error
    except Exception as error:
        advice = {
            IndexError: " Is max_moves large enough, and is every cell within the state?",
            FloatingPointError: " A cell holds −128 to 127: add cells as int(state[i]).",
        }.get(type(error), "")
        raise RuleError(f"{doing} fails: {blame(error) or one_line(error)}.{advice}") from error


def _is_whole(value: Any) -> bool:
    return isinstance(value, int | np.integer) and not isinstance(value, bool)
