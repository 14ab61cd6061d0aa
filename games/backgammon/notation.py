"""Backgammon as text."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

import numpy as np

from tdgame.core.arrays import State, States
from tdgame.core.errors import InputError
from tdgame.core.game import Game
from tdgame.core.notation import Notation, Position
from tdgame.cube.rules import Cube

from . import plays, positions
from .controls import FACES
from .match_file import MatchFile
from .rules import OWN_BAR

if TYPE_CHECKING:
    from rich.text import Text

_ROLLS = {order: roll for roll, dice in enumerate(FACES) for order in (dice[:2], dice[1::-1])}


class BackgammonNotation(Notation):
    move_help = f"{plays.HELP} Each side counts the points from its own home: their 24 is your 1."

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        self.checkers = int(game.start.clip(0).sum())
        self.match_format = MatchFile(game.name)

    def write_position(self, state: State) -> str:
        return self.write_positions(state[np.newaxis])[0]

    def write_positions(self, states: States) -> list[str]:
        return positions.position_ids(states)

    def read_position(self, text: str) -> Position:
        if (pasted := positions.read(text)) is None:
            raise InputError(
                f"{text!r} is not a position. Paste a GNU Backgammon Position ID such as "
                f"{self.write_position(self.game.start)}, a PositionID:MatchID or an XGID."
            )
        state = pasted.state(self.checkers)
        self.check(state)
        roll = self.read_roll(pasted.dice) if pasted.dice else None
        return Position(state, roll, cube=pasted.cube, doubled=pasted.doubled)

    def write_id(
        self, state: State, cube: Cube | None, roll: int | None = None, doubled: bool = False
    ) -> str:
        if cube is None:
            return self.write_position(state)
        dice = "" if roll is None else self.game.rolls[roll].name
        return f"{self.write_position(state)}:{positions.match_id(cube, dice, doubled)}"

    def read_line(self, text: str) -> Position:
        return super().read_line(positions.without_clipboard_text(text))

    def check(self, state: State) -> None:
        if fault := positions.fault(state, self.checkers):
            raise InputError(f"That is impossible: {fault}.")

    def read_roll(self, text: str) -> int:
        if not (found := re.fullmatch(r"([1-6])\s*(?:[-–,/:]\s*)?([1-6])", text.strip())):
            raise InputError(f"{text!r} is not a roll. Write two dice from 1 to 6, as 31 or 3-1.")
        return _ROLLS[int(found[1]), int(found[2])]

    def write_move(self, state: State, roll: int, after: State) -> str:
        return self.write_moves(state, roll, after[np.newaxis])[0]

    def write_moves(self, state: State, roll: int, after: States) -> list[str]:
        return plays.write(np.ascontiguousarray(state), FACES[roll], np.ascontiguousarray(after))

    def read_move(self, state: State, roll: int, text: str) -> int:
        after = self.game.rules.moves(state, roll).after
        return plays.read(np.ascontiguousarray(state), FACES[roll], after, text)

    def marks(self, state: State, on_roll: bool = True) -> tuple[str, str]:
        return "●", "○"

    def draw(self, state: State, on_roll: bool = True) -> Text:
        from .picture import draw

        return draw(state if on_roll else -state[::-1], self.marks(state))

    def tally(self, state: State) -> dict[str, tuple[int, int]]:
        own, theirs = (
            int(side[2 : OWN_BAR + 1].clip(0) @ np.arange(1, OWN_BAR))
            for side in (state, -state[::-1])
        )
        return {"pips": (own, theirs)}
