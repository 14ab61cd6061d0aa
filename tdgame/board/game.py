"""The `Game` that a Board becomes."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from tdgame.board.board import Board
from tdgame.board.interpreter import Interpreter
from tdgame.board.layout import Misfit
from tdgame.board.notation import BoardNotation, plain_name
from tdgame.board.sample import Sample, Step
from tdgame.board.setup import Setup
from tdgame.core.arrays import State
from tdgame.core.errors import InputError
from tdgame.core.game import Game, Outcome, Roll

_LEAST_ROOM, _SPARE_ROOM = 256, 8  # for moves: at least, and as a multiple of the most seen
_REPLAYED = 40  # turns of the sample


class BoardGame(Game):
    """A state holds the whole position as it stands, with the player to move in cell 0."""

    def __init__(self, kind: type[Board], options: Mapping[str, Any] | None = None) -> None:
        self.setup = setup = Setup.of(kind, options or {})
        self.sample = Sample(setup)
        self.layout = self.sample.layout(self.sample.likely_state())
        self.interpreter = rules = Interpreter(setup, self.layout)
        self.__doc__, self.name = kind.__doc__, kind.__name__.lower()
        self.players, self.odds_vary = setup.players, setup.has_odds
        self.start = self.layout.pack(setup.attributes)
        self.outcomes = _outcomes(setup.players)
        self.rolls = [Roll(plain_name(t), w) for t, w in setup.dice.items()] or Game.rolls
        most = max(len(step.moves) for step in self.sample.steps)
        self.max_moves = max(_LEAST_ROOM, _SPARE_ROOM * most)
        for name in ("max_turns", "max_moves", "suggested"):
            setattr(self, name, getattr(kind, name, getattr(self, name)))
        self._replay()
        vars(self).update(
            moves=rules.moves, outcome=rules.outcome, score=rules.score, weigh=rules.weigh
        )

    @cached_property
    def notation(self) -> BoardNotation:
        return BoardNotation(self)

    def _replay(self) -> None:
        """Play turns of the sample again from their states, which must hold all that matters."""
        steps = self.sample.steps
        for number, step in enumerate(steps):
            try:
                after = self._state(step.after)
            except Misfit:
                after = None
            if after is None or number % (1 + len(steps) // _REPLAYED) == 0:
                self._replay_step(step, after)

    def _replay_step(self, step: Step, after: State | None) -> None:
        rules, state = self.interpreter, self._state(step.before)
        moves = rules.legal(state, step.roll)
        is_steady = sorted(map(plain_name, moves)) == sorted(map(plain_name, step.moves))
        if is_steady and moves:
            played = rules.play(state, step.roll, step.moves[step.move])
            is_steady = after is not None and np.array_equal(played, after)
            is_steady = is_steady and rules.result(played) == step.scores
        if not is_steady:
            raise rules.unsteady(state, step.roll, moves)

    def state_of(self, board: Board) -> State:
        try:
            return self.interpreter.pack(self.setup.board(vars(board)))
        except Misfit as misfit:
            raise InputError(f"That is not a position of {self.name}: {misfit}") from None

    def _state(self, changes: Mapping[str, Any]) -> State:
        return self.interpreter.pack(self.setup.board(changes))


def _outcomes(players: int) -> tuple[Outcome, ...]:
    """Three or more players have one for each set of winners, counted from the player on roll."""
    if players <= 2:
        return tuple(Game.outcomes) if players == 2 else (Outcome("end", 1),)
    return tuple(
        Outcome("loss" if not k & 1 else "win" if k == 1 else "draw", (k & 1) / k.bit_count())
        for k in range(1, 1 << players)
    )
