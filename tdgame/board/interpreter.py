"""A Board's rules on states, run as Python. Compiled rules turn to these when anything is amiss."""

from __future__ import annotations

import pickle
from collections.abc import Callable
from types import FrameType
from typing import Any, NamedTuple

import numpy as np

from tdgame.board import source
from tdgame.board.board import Board
from tdgame.board.layout import STATE_RULE, Layout, Misfit
from tdgame.board.setup import CHANCE_RULE, Setup, snapshot
from tdgame.board.source import AuthorError
from tdgame.core.arrays import Bools, Floats, State, States
from tdgame.core.game import ONGOING

_IMMUTABLE = (int, float, str, frozenset, range, type(None))


class Choice(NamedTuple):
    """An afterstate, and the author's moves that lead to it: none for a pass."""

    after: State
    moves: list[Any]


class Interpreter:
    def __init__(self, setup: Setup, layout: Layout) -> None:
        self.setup, self.layout = setup, layout
        self.constants = {n: v for n, v in setup.attributes.items() if n not in layout.fields}
        self._snapshots = {
            name: snapshot(value)
            for name, value in self.constants.items()
            if not isinstance(value, _IMMUTABLE)
        }

    def board(self, state: State, roll: int | None = None) -> Board:
        return self.setup.board(self.layout.unpack(state), roll)

    def legal(self, state: State, roll: int) -> list[Any]:
        moves: list[Any] = self._reading("moves", state, roll)
        return moves

    def choices(self, state: State, roll: int) -> list[Choice]:
        """List the distinct afterstates, in the order of the author's moves."""
        found: dict[bytes, Choice] = {}
        moves = self.legal(state, roll)
        for move in moves:
            after = self.play(state, roll, move)
            found.setdefault(after.tobytes(), Choice(after, [])).moves.append(move)
        return list(found.values()) or [Choice(self.passed(state), [])]

    def passed(self, state: State) -> State:
        after = state.copy()
        after[0] = (state[0] + 1) % self.setup.players
        return after

    def play(self, state: State, roll: int, move: Any) -> State:
        board = self.board(state, roll)
        self.setup.play(board, move)
        try:
            return self.pack(board)
        except Misfit as misfit:
            raise self._located(str(misfit), "play", state, roll, move) from None

    def result(self, state: State) -> list[float] | None:
        scores: list[float] | None = self._reading("result", state, None)
        return scores

    # These four have the signatures of the compiled rules.

    def moves(self, state: State, roll: int, after: States, again: Bools) -> int:
        choices = self.choices(state, roll)
        for row, choice in enumerate(choices[: len(after)]):
            after[row], again[row] = choice.after, choice.after[0] == state[0]
        return len(choices)

    def outcome(self, state: State) -> int:
        scores = self.result(state)
        return ONGOING if scores is None else outcome_of(scores, int(state[0]))

    def score(self, state: State, scores: Floats) -> int:
        result = self.result(state)
        scores[:] = result or 0
        return int(result is not None)

    def weigh(self, state: State, odds: Floats) -> int:
        weights = np.array(self._reading("odds", state, None))
        odds[:] = weights / weights.sum()
        return 1

    def unsteady(self, state: State, roll: int, moves: list[Any]) -> AuthorError:
        """Find the first line that does not do the same when the turn is played again."""

        def run() -> None:
            self.board(state).result()
            list(self.board(state, roll).moves())
            for move in moves:
                board = self.board(state, roll)
                board.play(move)
                board.result()

        def look(frame: FrameType) -> Any:
            return [
                repr(vars(value) if isinstance(value, Board) else value).partition(" at 0x")[0]
                for value in frame.f_locals.values()
            ]

        message = f"The rules give different answers in one position. {CHANCE_RULE}"
        first = source.traced(run, look)
        for _ in range(20):
            earlier = None
            for (line, seen), (other_line, other) in zip(
                first, source.traced(run, look), strict=False
            ):
                if (line, seen) != (other_line, other):
                    return AuthorError(line if line == other_line else earlier or line, message)
                earlier = line
        return self.setup.error(message, "play")

    def _reading(self, method: str, state: State, roll: int | None) -> Any:
        """Call a method that must leave the position as it is."""
        board = self.board(state, roll)
        answer = getattr(self.setup, method)(board)
        if fault := self._fault(board, state):
            raise self._located(fault, method, state, roll)
        return answer

    def pack(self, board: Board) -> State:
        """Return the board's state, or raise Misfit."""
        attributes = vars(board)
        for name, value in attributes.items():
            if name in self.layout.fields or name == "roll":
                continue
            if name not in self.constants:
                raise Misfit(f"self.{name} is new. Give it a first value in __init__.")
            taken = self._snapshots.get(name)
            if snapshot(value) != taken if taken else value != self.constants[name]:
                raise Misfit(
                    f"self.{name} changes, and a state cannot hold such a {type(value).__name__}. "
                    + STATE_RULE
                    + " In place of a set, keep a list of booleans." * isinstance(value, set)
                )
        if board.player not in range(self.setup.players):
            last = self.setup.players - 1
            raise Misfit(f"self.player becomes {board.player!r}, and must be from 0 to {last}.")
        return self.layout.pack(attributes)

    def _fault(self, board: Board, unchanged: State | None) -> str | None:
        try:
            state = self.pack(board)
        except Misfit as misfit:
            return str(misfit)
        if unchanged is not None:
            for name, field in self.layout.fields.items():
                cells = slice(field.offset, field.end)
                if state[cells].tobytes() != unchanged[cells].tobytes():
                    return f"self.{name} changes outside play. Only play may change the position."
        return None

    def _located(
        self, fault: str, method: str, state: State, roll: int | None, *arguments: Any
    ) -> AuthorError:
        """Run the method again, to find the line after which the position stays wrong."""
        self._restore_constants()
        board, unchanged = self.board(state, roll), None if method == "play" else state
        call: Callable[..., Any] = getattr(self.setup, method)
        steps = source.traced(
            lambda: call(board, *arguments), lambda frame: self._fault(board, unchanged)
        )
        self._restore_constants()
        sound = [place for place, (_, seen) in enumerate(steps) if seen is None]
        first_wrong = sound[-1] + 1 if sound else 0
        if first_wrong == len(steps):
            return self.setup.error(fault, method)
        return AuthorError(steps[first_wrong][0], fault)

    def _restore_constants(self) -> None:
        for name, taken in self._snapshots.items():
            if isinstance(taken, bytes) and snapshot(self.constants[name]) != taken:
                self.constants[name] = self.setup.attributes[name] = pickle.loads(taken)
                self._snapshots[name] = snapshot(self.constants[name])


def outcome_of(scores: list[float], player: int) -> int:
    """Index `BoardGame.outcomes` for the player on roll."""
    players, best = len(scores), max(scores)
    winners = sum((scores[(player + k) % players] == best) << k for k in range(players))
    return (0, 2, 1)[winners - 1] if players == 2 else winners - 1
