"""A Board as its `__init__` leaves it, and what can be wrong with it before any move."""

from __future__ import annotations

import math
import pickle
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import redirect_stdout
from numbers import Integral, Real
from typing import Any

import numpy as np

from tdgame.board import source
from tdgame.board.board import Board
from tdgame.board.layout import Misfit, leaves
from tdgame.board.source import AuthorError, Line
from tdgame.core.errors import InputError

MOST_PLAYERS = 6
CHANCE_RULE = "Put all chance in `dice`, and read the throw from `self.roll`."
_NUMBERS = (Real, np.bool_)


class Setup:
    """Also calls the author's methods, and checks what they return."""

    def __init__(self, board: Board) -> None:
        self.kind = type(board)
        for name in ("moves", "play", "result"):
            if getattr(self.kind, name) is getattr(Board, name):
                arguments = "self, move" if name == "play" else "self"
                raise InputError(f"{self.kind.__name__} must define {name}({arguments}).")
        self.attributes = {"player": board.player} | vars(board)
        self.no_roll = self.attributes.pop("roll", board.roll)  # `self.roll` between moves
        self.players = self._read_players(board)
        self.dice = self._read_dice(board)
        self.has_odds = bool(self.dice) and callable(getattr(board, "odds", None))
        self.max_values: Mapping[str, int] = getattr(board, "max_values", {})
        self.stored: set[str] = set()  # the attributes that the rules assign to
        self.words: set[str] = set()  # the strings in their code
        self.uses_bits = False
        for line, step, loaded in source.instructions(board):
            if source.is_random(loaded):
                raise AuthorError(line, f"The rules draw random numbers. {CHANCE_RULE}")
            if step.opname == "BINARY_OP":
                self.uses_bits |= step.argrepr.rstrip("=") in ("&", "|", "^", "<<", ">>")
            elif step.opname == "STORE_ATTR":
                self.stored.add(step.argval)
            elif step.opname == "LOAD_CONST" and isinstance(step.argval, str):
                self.words.add(step.argval)

    @classmethod
    def of(cls, kind: type[Board], options: Mapping[str, Any]) -> Setup:
        try:
            with redirect_stdout(sys.stderr):  # standard output is for results
                board, twin = kind(**options), kind(**options)
        except Exception as error:
            raise source.blamed(error, _first_method(kind)) from error
        setup = cls(board)
        for name, value in vars(board).items():
            if is_state(value) and snapshot(value) != snapshot(vars(twin).get(name)):
                raise setup.error(
                    f"self.{name} starts differently each time. Give __init__ a `seed` option, "
                    "and draw from random.Random(seed)."
                )
        return setup

    @property
    def throws(self) -> list[Any]:
        return list(self.dice) or [self.no_roll]

    def board(self, attributes: Mapping[str, Any], roll: int | None = None) -> Board:
        """Make a Board with these attributes, and the start's for the rest."""
        board = object.__new__(self.kind)
        vars(board).update(self.attributes, **attributes)
        board.roll = self.no_roll if roll is None else self.throws[roll]
        return board

    def error(self, message: str, method: str | None = None) -> AuthorError:
        function = getattr(self.kind, method) if method else _first_method(self.kind)
        return AuthorError(Line.of(function), message)

    def moves(self, board: Board) -> list[Any]:
        listed = self._call("moves", lambda: _listed(board.moves()))
        if not (isinstance(listed, list) and all(map(_is_move, listed))):
            odd = next(m for m in listed if not _is_move(m)) if isinstance(listed, list) else listed
            raise self.error(
                f"moves must return a list of numbers, tuples or strings, and gives {odd!r}.",
                "moves",
            )
        return listed

    def play(self, board: Board, move: Any) -> None:
        self._call("play", lambda: board.play(move))

    def result(self, board: Board) -> list[float] | None:
        scores = self._call("result", lambda: _listed(board.result()))
        if self.players == 1 and isinstance(scores, _NUMBERS):
            scores = [scores]
        if scores is not None and not _are_numbers(scores, self.players):
            raise self.error(
                f"result must return None, or a score for each of the {self.players} players, "
                f"and gives {scores!r}.",
                "result",
            )
        return scores and [float(score) for score in scores]

    def odds(self, board: Any) -> list[float]:
        if not self.has_odds:
            return list(self.dice.values()) or [1.0]
        weights = self._call("odds", lambda: _listed(board.odds()))
        if isinstance(weights, Mapping) and weights.keys() <= self.dice.keys():
            weights = [weights.get(throw, 0) for throw in self.dice]
        if not _are_weights(weights, len(self.dice)):
            raise self.error(
                f"odds must return a weight of 0 or more for each of the {len(self.dice)} throws "
                f"in dice, not all 0, and gives {weights!r}.",
                "odds",
            )
        return [float(weight) for weight in weights]

    def _call(self, method: str, call: Callable[[], Any]) -> Any:
        try:
            with np.errstate(over="raise", divide="raise"):
                return call()
        except Exception as error:
            raise source.blamed(error, getattr(self.kind, method)) from error

    def _read_players(self, board: Board) -> int:
        players, player = board.players, board.player
        if not (isinstance(players, Integral) and 1 <= players <= MOST_PLAYERS):
            raise self.error(f"players must be from 1 to {MOST_PLAYERS}, not {players!r}.")
        if not (isinstance(player, Integral) and 0 <= player < players):
            raise self.error(f"player must be from 0 to {players - 1}, not {player!r}.")
        return int(players)

    def _read_dice(self, board: Board) -> dict[Any, float]:
        dice = getattr(board, "dice", None)
        if dice is None:
            return {}
        if not (
            isinstance(dice, Mapping)
            and all(map(_is_move, dice))
            and _are_weights(list(dice.values()), len(dice))
        ):
            raise self.error(
                "dice must be a dict of each throw's value and its weight, such as {1: 1, 2: 1}. "
                "The weights are 0 or more, and not all 0."
            )
        return {throw: float(weight) for throw, weight in dice.items()}


def is_state(value: Any) -> bool:
    """Whether a state could hold the value."""
    try:
        leaves(value, value)
    except (Misfit, RecursionError):
        return False
    return True


def containers(value: Any) -> Iterator[Any]:
    """Yield the lists, arrays and dicts in a value."""
    if isinstance(value, list | dict | np.ndarray):
        yield value
    if isinstance(value, list | tuple | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from containers(item)


def snapshot(value: Any) -> bytes | int:
    """Return something that differs once the value has changed."""
    try:
        return pickle.dumps(value)
    except Exception:  # such as a lambda
        return id(value)


def _first_method(kind: type[Board]) -> Any:
    return kind.__init__ if hasattr(kind.__init__, "__code__") else kind.moves


def _listed(value: Any) -> Any:
    is_collection = hasattr(value, "__iter__") and not isinstance(value, str | Mapping)
    return list(value) if is_collection else value


def _is_move(move: Any) -> bool:
    if isinstance(move, tuple | list | np.ndarray):
        return all(map(_is_move, move))
    return isinstance(move, int | str | np.integer | None)


def _are_numbers(values: Any, count: int) -> bool:
    return (
        isinstance(values, Sequence)
        and len(values) == count
        and all(isinstance(value, _NUMBERS) and math.isfinite(value) for value in values)
    )


def _are_weights(weights: Any, count: int) -> bool:
    return _are_numbers(weights, count) and sum(weights) > 0 and min(weights) >= 0
