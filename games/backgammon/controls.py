"""Backgammon's actions: one checker step each, numbered (source − 1) × 6 + (die − 1)."""

from functools import lru_cache
from typing import Any

import numpy as np

from tdgame.core.arrays import State
from tdgame.core.controls import Controls, Move, Turn
from tdgame.core.errors import InputError
from tdgame.core.game import ONGOING, Game
from tdgame.core.moves import Moves

from . import rules, steps
from .rules import BAR, MAX_PLAYS, SIZE

PASS = BAR * 6
FACES = [(high,) * 4 if high == low else (high, low) for high, low in rules.DICE.tolist()]


class BackgammonControls(Controls):
    """An observation is the state, then the unused dice, highest first, padded to four with 0."""

    bounds = (-15, 15)

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        self.actions = PASS + 1
        self._checkers = int(game.start.clip(0).sum())

    def begin(self, state: State, roll: int) -> Turn:
        return Turn(state, FACES[roll])

    def completions(self, turn: Turn) -> Moves:
        after = np.empty((MAX_PLAYS, SIZE), np.int8)
        count = rules.plays(turn.state, turn.dice[0], turn.dice[-1], len(turn.dice), after)
        after, outcome = after[:count], np.full(count, ONGOING, np.int8)
        if turn.state[rules.OWN_OFF] + len(turn.dice) >= self._checkers:
            results = np.array([rules.outcome(row) for row in after], np.int8)
            outcome = np.where(results == ONGOING, outcome, len(self.game.outcomes) - 1 - results)
        moves = Moves(np.array([0, count]), after, np.zeros(count, bool), outcome)
        if turn.dice not in FACES:
            return moves
        return moves._replace(
            states=turn.state[np.newaxis], rolls=np.array([FACES.index(turn.dice)])
        )

    def legal(self, turn: Turn) -> list[int]:
        high, low = turn.dice[0], turn.dice[-1]
        by_high, by_low = steps.first_steps(turn.state, high, low, np.empty(SIZE, np.int8))
        return sorted(_actions(by_high, high) + _actions(by_low, low)) or [PASS]

    def step(self, turn: Turn, action: int) -> Turn | Move:
        board = turn.state.copy()
        if action != PASS:
            source, die = action // 6 + 1, action % 6 + 1
            steps.take_step(board, source, die)
            rest = turn.dice[1:] if die == turn.dice[0] else turn.dice[:1]
            if rest and steps.movable(board, rest[0]):
                return Turn(board, rest)
        return Move(-board[::-1], False)

    def towards(self, turn: Turn, moves: Moves, row: int) -> int:
        route = steps.unpack(steps.routes(turn.state, turn.dice, moves.after[row : row + 1])[0])
        return _action(route[0].source, route[0].die) if route else PASS

    def observe(self, turn: Turn) -> Any:
        return np.frombuffer(bytearray(turn.state) + bytes(turn.dice).ljust(4, b"\0"), np.int8)

    def watch(self, state: State) -> Any:
        return super().watch(-state[::-1])

    def read(self, observation: Any) -> Turn:
        dice = tuple(sorted(filter(None, observation[SIZE:].tolist()), reverse=True))
        if dice and not (1 <= dice[-1] <= dice[0] <= 6 and (len(dice) < 3 or dice[0] == dice[-1])):
            raise InputError(f"This observation's dice, {dice}, are not what is left of a roll.")
        return Turn(observation[:SIZE].copy(), dice)


def _action(source: int, die: int) -> int:
    return (source - 1) * 6 + die - 1


@lru_cache(maxsize=2**14)
def _actions(points: int, die: int) -> tuple[int, ...]:
    return tuple(_action(source, die) for source in range(1, BAR + 1) if points >> source & 1)
