"""How a game reads and writes as text. These defaults serve any game; override what you like."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from tdgame.core.arrays import State, States
from tdgame.core.errors import IllegalMoveError, InputError

if TYPE_CHECKING:
    from rich.text import Text

    from tdgame.core.game import Game
    from tdgame.core.transcript import MatchFormat
    from tdgame.cube.rules import Cube

LONGEST = 4096  # characters in a line that holds a position


class Position(NamedTuple):
    """What a pasted position says."""

    state: State
    roll: int | None = None
    notes: tuple[str, ...] = ()  # what the user should know about how it was read
    cube: Cube | None = None  # with the score, if it has them
    doubled: bool = False  # whether the player on roll has just doubled, from `cube`

    def with_roll(self, roll: int) -> Position:
        replaced = ("Your roll replaces the position's own.",) * (self.roll not in (None, roll))
        if self.cube and self.doubled:
            notes = (*self.notes, "With a roll, the offered double counts as taken.")
            return Position(self.state, roll, notes, self.cube.doubled())
        return self._replace(roll=roll, notes=self.notes + replaced)


def as_typed(text: str) -> str:
    """Drop a comment and quotes, and undo what editors do to text: … and invisible marks."""
    visible = (c for c in unicodedata.normalize("NFKC", text) if unicodedata.category(c) != "Cf")
    return re.sub("(^|\\s)#.*|[\"'`‘’“”]", "", "".join(visible)).strip()


class Notation:
    move_help = "Type a move, such as its number. Anything else lists the legal moves."
    match_format: MatchFormat | None = None  # for `analyse` and `play --record`
    # Set for a plugin, whose compiled rules must not see a typed position that breaks them.
    try_position: Callable[[State], None] | None = None

    def __init__(self, game: Game) -> None:
        self.game = game

    def write_position(self, state: State) -> str:
        return ",".join(map(str, state.tolist()))

    def write_positions(self, states: States) -> list[str]:
        return [self.write_position(state) for state in states]

    def write_id(
        self, state: State, cube: Cube | None, roll: int | None = None, doubled: bool = False
    ) -> str:
        """Write a position with its cube, score and roll, if the game has a way to."""
        return self.write_position(state)

    def read_position(self, text: str) -> Position:
        size = len(self.game.start)
        try:
            state = np.array([int(cell) for cell in text.split(",")], np.int8).reshape(size)
        except (ValueError, OverflowError):
            example = self.write_position(self.game.start)
            raise InputError(f"{text!r} is not {size} small numbers, as in {example}.") from None
        if self.try_position and type(self).check is Notation.check:
            self.try_position(state)
        self.check(state)
        return Position(state)

    def read_line(self, text: str) -> Position:
        """Read `POSITION [ROLL]`, also with the quotes, commas or comment of a pasted line."""
        if len(text) > LONGEST:
            raise InputError(f"That is not a position: it has over {LONGEST:,} characters.")
        try:
            return self._read_words(text)
        except InputError:
            if (bare := self._without_punctuation(text)) == text.strip():
                raise
        return self._read_words(bare)

    def _without_punctuation(self, text: str) -> str:
        bare = as_typed(text).rstrip(",;")
        usual = self.write_position(self.game.start)
        bare = "".join(" " if c in ",;()[]<>*" and c not in usual else c for c in bare).strip()
        return bare if "." in usual else bare.removesuffix(".")

    def _read_words(self, text: str) -> Position:
        """A position may hold spaces, and so may a roll. Try each place to divide them."""
        words, faults = text.split(), []
        if len(words) < 2 or not self.game.has_dice:
            return self._read_position_or_start(text.strip())
        for length in range(max(1, len(words) - 3), len(words) + 1):
            try:
                position = self._read_position_or_start(" ".join(words[:length]))
            except InputError as error:
                faults.append(error)
                continue
            if length == len(words):
                return position
            try:
                return position.with_roll(self.read_roll(" ".join(words[length:])))
            except InputError as error:
                faults.insert(0, error)
        raise faults[0]

    def _read_position_or_start(self, text: str) -> Position:
        if text.lower() == "start":
            return Position(self.game.start.copy())
        return self.read_position(text)

    def check(self, state: State) -> None:
        """Raise InputError if no game can reach the state. The rules never see one that fails."""

    def read_roll(self, text: str) -> int:
        """Return the roll's index in `game.rolls`."""
        names = [roll.name.lower() for roll in self.game.rolls]
        if text.strip().lower() not in names:
            raise InputError(f"{text!r} is not a roll. Choose from {', '.join(names)}.")
        return names.index(text.strip().lower())

    def write_move(self, state: State, roll: int, after: State) -> str:
        """Name the legal move that leads to `after`."""
        rows = self.game.rules.moves(state, roll).after
        return f"{1 + (rows == after).all(axis=1).argmax()} (to {self.write_position(after)})"

    def write_moves(self, state: State, roll: int, after: States) -> list[str]:
        return [self.write_move(state, roll, row) for row in after]

    def write_opponent_move(self, state: State, roll: int, after: State) -> str:
        """Name a move for the waiting player, whose board may number the places otherwise."""
        return self.write_move(state, roll, after)

    def read_move(self, state: State, roll: int, text: str) -> int:
        """Return the move's row in `game.rules.moves(state, roll)`, or say what is wrong."""
        rows = self.game.rules.moves(state, roll).after
        names = [name.lower() for name in self.write_moves(state, roll, rows)]
        typed = " ".join(text.lower().split())
        if typed in names:
            return names.index(typed)
        if (short := [name.partition(" (")[0] for name in names]).count(typed) == 1:
            return short.index(typed)
        raise IllegalMoveError(f"{text!r} is not a move here. Choose from {', '.join(names)}.")

    def draw(self, state: State, on_roll: bool = True) -> Text:
        """Picture the board for a viewer who is, or is not, the player on roll."""
        from rich.text import Text

        return Text(self.write_position(state))

    def marks(self, state: State, on_roll: bool = True) -> tuple[str, str] | None:
        """Return how `draw` shows the viewer's pieces and the other side's."""
        return None

    def tally(self, state: State) -> dict[str, tuple[int, int]]:
        """Count what players keep an eye on, the side on roll first: {"pips": (167, 167)}."""
        return {}
