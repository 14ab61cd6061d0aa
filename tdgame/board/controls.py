"""A Board as an environment: an action stands for the same move in every position."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from tdgame.board.notation import flat
from tdgame.core.controls import NO_ROLL, Controls, Move, Turn
from tdgame.core.errors import InputError
from tdgame.core.moves import Moves

if TYPE_CHECKING:
    from tdgame.board.game import BoardGame

_MOST_OF_A_LENGTH = 15_000  # actions; enough for every pair of squares on a board of 11 by 11
_LEAST_SPARE = 16


class BoardControls(Controls):
    """An observation is `player`, each number of the state, and the index of the roll.

    The actions are every move between the least and the greatest in random games, in order; then
    passing; then some spare ones, which any other moves take in the order of their listing.
    """

    game: BoardGame

    def __init__(self, game: BoardGame) -> None:
        super().__init__(game)
        seen = {flat(move) for step in game.sample.steps for move in step.moves}
        self._numbers = {move: n for n, move in enumerate(dict.fromkeys(self._catalogue(seen)))}
        self._pass = len(self._numbers)
        is_complete = all(len(game.notation.squares_of(move)) == 2 for move in seen)
        most = max(len(step.moves) for step in game.sample.steps)
        self.actions = self._pass + 1 + (0 if is_complete else max(_LEAST_SPARE, 2 * most))
        widest = max(field.width for field in game.layout.fields.values())
        self._dtype = np.dtype(f"i{max(2, widest)}")
        self.bounds = np.iinfo(self._dtype).min, np.iinfo(self._dtype).max - 1
        self._choices = lru_cache(8)(self._find_choices)

    def legal(self, turn: Turn) -> list[int]:
        return sorted(self._choices(turn.state.tobytes(), self.roll(turn)))

    def step(self, turn: Turn, action: int) -> Move:
        state, roll = turn.state, self.roll(turn)
        if action == self._pass:
            after = self.game.interpreter.passed(state)
        else:
            move = self._choices(state.tobytes(), roll)[action]
            after = self.game.interpreter.play(state, roll, move)
        return Move(after, bool(after[0] == state[0]))

    def towards(self, turn: Turn, moves: Moves, row: int) -> int:
        wanted = [flat(move) for move in self.game.notation.moves(turn.state, self.roll(turn))[row]]
        choices = self._choices(turn.state.tobytes(), self.roll(turn)).items()
        return next((action for action, move in choices if flat(move) in wanted), self._pass)

    def observe(self, turn: Turn) -> Any:
        numbers = self.game.layout.numbers(turn.state[np.newaxis])[0]
        return np.append(numbers, turn.dice or NO_ROLL).astype(self._dtype)

    def read(self, observation: Any) -> Turn:
        state = self.game.layout.from_numbers(observation[np.newaxis, :-1])[0]
        turn = Turn(state, (int(observation[-1]),))
        if (
            turn.dice[0] not in range(len(self.game.rolls))
            or (self.observe(turn) != observation).any()
        ):
            raise InputError(f"This observation holds no state and roll of {self.game.name}.")
        return turn

    def _catalogue(self, seen: set[tuple[Any, ...]]) -> Iterator[tuple[Any, ...]]:
        shape = self.game.notation.shape
        for length in sorted({len(move) for move in seen}):
            moves = [move for move in seen if len(move) == length]
            choices = [_span({move[place] for move in moves}) for place in range(length)]
            if shape and all(map(self.game.notation.squares_of, moves)):
                choices = [range(shape[place % 2]) for place in range(length)]
            fits = math.prod(map(len, choices)) <= _MOST_OF_A_LENGTH
            yield from itertools.product(*choices) if fits else sorted(moves, key=repr)

    def _find_choices(self, cells: bytes, roll: int) -> dict[int, Any]:
        state = np.frombuffer(cells, np.int8)
        moves = {flat(move): move for move in self.game.interpreter.legal(state, roll)}
        spare = itertools.count(self._pass + 1)
        choices = {
            self._numbers[k] if k in self._numbers else next(spare): m for k, m in moves.items()
        }
        if next(spare) > self.actions:
            raise InputError(
                f"{self.game.name} has more unusual moves at "
                f"{self.game.notation.write_position(state)} than the environment has actions for."
            )
        return choices or {self._pass: None}


def _span(parts: set[Any]) -> Any:
    numbers = [part for part in parts if isinstance(part, int)]
    if len(numbers) < len(parts):
        return [
            *(_span(set(numbers)) if numbers else ()),
            *sorted(parts.difference(numbers), key=repr),
        ]
    span = range(min(0, *numbers), max(numbers) + 1)
    return span if max(numbers) - span.start < _MOST_OF_A_LENGTH else sorted(numbers)
