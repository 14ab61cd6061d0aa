"""The grid games as text: X and O for the marks, and a number for a move."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

import numpy as np

from tdgame.core.arrays import State, States
from tdgame.core.errors import IllegalMoveError, InputError, MalformedMoveError
from tdgame.core.game import ONGOING
from tdgame.core.notation import Notation, Position

from .lines import LOSS

if TYPE_CHECKING:
    from rich.text import Text

    from .grid import GridGame

_CELLS = {"X": 1, "O": -1, ".": 0, "-": 0, "_": 0, "·": 0}  # with X on roll
_LETTERS = bytes.maketrans(b"\x00\x01\xff", b".XO"), bytes.maketrans(b"\x00\x01\xff", b".OX")
_STYLES = {"X": "bold red", "O": "bold yellow"}


class GridNotation(Notation):
    game: GridGame

    def __init__(self, game: GridGame) -> None:
        super().__init__(game)
        self.place = "column" if game.falls else "square"
        self.move_help = f"Type the number of a {self.place}, from 1 to {game.max_moves}."

    def write_position(self, state: State) -> str:
        cells = state.tobytes()
        return cells.translate(_LETTERS[cells.count(1) < cells.count(255)]).decode()

    def read_position(self, text: str) -> Position:
        letters, size = re.sub(r"[\s/|,]", "", text.upper()), len(self.game.start)
        if re.fullmatch(r"\d+(-\d+)*\.?", letters):
            return Position(self._after_moves(text))
        if len(letters) != size or not _CELLS.keys() >= set(letters):
            played = "2,1,10" if self.game.max_moves > 9 else "4453" if self.game.falls else "519"
            example = self.write_position(self.game.rules.moves(self.game.start, 0).after[0])
            raise InputError(
                f"{text!r} is not a position. Write the {size} cells row by row from the top, "
                f"as X, O and a dot for each empty one: {example}, "
                f"or the {self.place}s played from the start: {played}"
            )
        crosses, noughts = letters.count("X"), letters.count("O")
        if crosses - noughts not in (0, 1):
            raise InputError(
                f"{letters} is impossible: it has {crosses} X and {noughts} O. "
                "X moves first, so it has as many marks as O, or one more."
            )
        mover = -1 if crosses > noughts else 1
        state = np.array([mover * _CELLS[letter] for letter in letters], np.int8)
        self.check(state)
        return Position(state)

    def _after_moves(self, text: str) -> State:
        game, state = self.game, self.game.start
        # With ten places or more, 112 could be two moves or three, so commas set them apart.
        is_wide = game.max_moves > 9
        played = re.findall(r"\d+" if is_wide else r"\d", text)
        places = ("," * is_wide).join(played)
        for number, place in enumerate(played, 1):
            if game.outcome(state) != ONGOING:
                raise InputError(f"{places} is impossible: the game ends at move {number - 1}.")
            try:
                state = game.rules.moves(state, 0).after[self.read_move(state, 0, place)]
            except InputError as error:
                advice = " Put commas between the moves." * (len(place) > 1)
                raise InputError(f"Move {number} of {places}: {error}{advice}") from None
        return state.copy()

    def check(self, state: State) -> None:
        if fault := self._fault(state):
            raise InputError(f"{self.write_position(state)} is impossible: {fault}.")

    def _fault(self, state: State) -> str | None:
        game, cells, columns = self.game, state.tolist(), self.game.shape[1]
        if sum(cells) not in (0, -1):
            return "the players have not taken turns"
        if game.outcome(-state) == LOSS:
            return "the player to move already has a line, so the game ended earlier"
        latest = [cell for cell, mark in enumerate(cells) if mark < 0]
        if game.falls:
            if any(mark and not below for mark, below in zip(cells, cells[columns:], strict=False)):
                return "a disc hangs above an empty cell. The rows go from the top down"
            latest = [cell for cell in latest if cell < columns or not cells[cell - columns]]
            if any(cells) and not latest:
                return "the player who moved last has no disc on top of a column"
        if game.outcome(state) == LOSS:
            before = (np.where(np.arange(len(state)) == cell, 0, state) for cell in latest)
            if all(game.outcome(earlier) == LOSS for earlier in before):
                return "there was a line before the last move, so the game ended earlier"
        return None

    def write_move(self, state: State, roll: int, after: State) -> str:
        return self.write_moves(state, roll, after[np.newaxis])[0]

    def write_moves(self, state: State, roll: int, after: States) -> list[str]:
        marked = (after + state).argmin(axis=1).tolist()
        return [str(cell % self.game.max_moves + 1) for cell in marked]

    def read_move(self, state: State, roll: int, text: str) -> int:
        places = [str(number + 1) for number in range(self.game.max_moves)]
        free = [place for place, cell in zip(places, state, strict=False) if not cell]
        typed = text.strip()
        if typed not in places:
            raise MalformedMoveError(f"{typed!r} is not a {self.place}. {self.move_help}")
        if typed not in free:
            why = "full" if self.game.falls else "taken"
            raise IllegalMoveError(
                f"{self.place.title()} {typed} is {why}. Choose from {', '.join(free)}."
            )
        return free.index(typed)

    def marks(self, state: State, on_roll: bool = True) -> tuple[str, str]:
        return ("X", "O") if (state.sum() == 0) == on_roll else ("O", "X")

    def draw(self, state: State, on_roll: bool = True) -> Text:
        from rich.text import Text

        (rows, columns), falls = self.game.shape, self.game.falls
        letters, board = self.write_position(state), Text()

        def rule(left: str, middle: str, right: str) -> None:
            board.append(left + middle.join(["───"] * columns) + right, "blue")

        if falls:
            board.append("".join(f"{column + 1:>3} " for column in range(columns)), "bold")
        else:
            rule("┌", "┬", "┐")
        for row in range(rows):
            board.append("\n│", "blue")
            for cell in range(row * columns, (row + 1) * columns):
                shown = letters[cell] if letters[cell] in _STYLES else "·" if falls else cell + 1
                board.append(f" {shown} ", _STYLES.get(letters[cell], "dim"))
                board.append("│", "blue")
            if row == rows - 1 or not falls:
                board.append("\n")
                rule(*("└┴┘" if row == rows - 1 else "├┼┤"))
        return board
