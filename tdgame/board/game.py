"""The `Game` that a Board becomes."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from tdgame.board import comparison
from tdgame.board.board import Board
from tdgame.board.compiled import SIGNATURES, Fallback, translate_board
from tdgame.board.controls import BoardControls
from tdgame.board.inputs import View, grid_of, knots_of, view_of
from tdgame.board.interpreter import Interpreter
from tdgame.board.layout import Misfit
from tdgame.board.notation import BoardNotation, plain_name
from tdgame.board.rules import BoardRules
from tdgame.board.sample import Sample, Step
from tdgame.board.setup import Setup
from tdgame.board.source import Line
from tdgame.board.symmetry import Symmetries
from tdgame.core.arrays import Ints, State
from tdgame.core.errors import InputError
from tdgame.core.game import Game, Outcome, Roll
from tdgame.search.simulate import sample_states

_LEAST_ROOM, _SPARE_ROOM = 256, 8  # for moves: at least, and as a multiple of the most seen


class BoardGame(Game):
    """A state holds the whole position as it stands, with the player to move in cell 0."""

    features_only = True

    def __init__(self, kind: type[Board], options: Mapping[str, Any] | None = None) -> None:
        self.setup = setup = Setup.of(kind, options or {})
        self.sample = Sample(setup)
        self.layout, programs = translate_board(self.sample)
        self.interpreter = Interpreter(setup, self.layout)
        self.__doc__, self.name = kind.__doc__, kind.__name__.lower()
        self.players, self.odds_vary = setup.players, setup.has_odds
        self.start = self.layout.pack(setup.attributes)
        self.outcomes = _outcomes(setup.players)
        self.rolls = [Roll(plain_name(t), w) for t, w in setup.dice.items()] or Game.rolls
        most = max(len(step.moves) for step in self.sample.steps)
        self.max_moves = max(_LEAST_ROOM, _SPARE_ROOM * most)
        for name in ("max_turns", "max_moves", "suggested"):
            setattr(self, name, getattr(kind, name, getattr(self, name)))

        turns = comparison.replay(self.interpreter, self.sample)
        python = {name: getattr(self.interpreter, name) for name in SIGNATURES}
        self.fallback = Fallback(f"{kind.__module__}:{kind.__qualname__} {options}")
        vars(self).update(python | self.fallback.link(programs, python))
        if not self.fallback.try_out(turns, self._misplayed):
            vars(self).update(python)

    @cached_property
    def rules(self) -> BoardRules:
        return BoardRules(self)

    @cached_property
    def notation(self) -> BoardNotation:
        return BoardNotation(self)

    @cached_property
    def controls(self) -> BoardControls:
        return BoardControls(self)

    @cached_property
    def view(self) -> View:
        return view_of(self._symmetries)

    @cached_property
    def feature_count(self) -> int:  # type: ignore[override]
        return len(self.view.widths)

    @cached_property
    def grid_inputs(self) -> Ints | None:  # type: ignore[override]
        return grid_of(self._symmetries, self.view)

    @cached_property
    def knots(self) -> list[list[int]]:  # type: ignore[override]
        states = sample_states(self)
        images = [states[:, order] for order in self.training_symmetries]
        return knots_of(self.rules.inputs(np.concatenate([states, *images])))

    @cached_property
    def training_symmetries(self) -> list[list[int]]:
        """Carry each cell's index along with its number."""
        fields = self.layout.fields.values()
        cells = [range(at, at + f.width) for f in fields for at in range(f.offset, f.end, f.width)]
        found = self._symmetries.of_grid()
        return [[cell for number in each.sources for cell in cells[number]] for each in found]

    @cached_property
    def _symmetries(self) -> Symmetries:
        return Symmetries(self)

    def state_of(self, board: Board) -> State:
        try:
            return self.interpreter.pack(self.setup.board(vars(board)))
        except Misfit as misfit:
            raise InputError(f"That is not a position of {self.name}: {misfit}") from None

    def _misplayed(self, turn: tuple[State, Step, State]) -> Line | None:
        method = comparison.misplayed(self, *turn)
        return Line.of(getattr(self.setup.kind, method)) if method else None


def _outcomes(players: int) -> tuple[Outcome, ...]:
    """Three or more players have one for each set of winners, counted from the player on roll."""
    if players <= 2:
        return tuple(Game.outcomes) if players == 2 else (Outcome("end", 1),)
    return tuple(
        Outcome("loss" if not k & 1 else "win" if k == 1 else "draw", (k & 1) / k.bit_count())
        for k in range(1, 1 << players)
    )
