"""A Board's positions and moves as text, and its picture."""

from __future__ import annotations

import re
import struct
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from tdgame.board import picture, source
from tdgame.board.layout import Field
from tdgame.core.arrays import State, States
from tdgame.core.errors import AmbiguousMoveError, IllegalMoveError, InputError
from tdgame.core.game import ONGOING
from tdgame.core.notation import Notation, Position

if TYPE_CHECKING:
    from rich.text import Text

    from tdgame.board.game import BoardGame

PASS = "pass"
_SQUARE = r"[a-z][0-9]+"
_MOST_SHOWN = 40  # moves in a message


def flat(move: Any) -> tuple[Any, ...]:
    """Return the numbers and strings in a move or a throw."""
    if isinstance(move, tuple | list | np.ndarray):
        return tuple(part for item in move for part in flat(item))
    return (move.item() if isinstance(move, np.generic) else move,)


def plain_name(move: Any) -> str:
    return ",".join(map(str, flat(move))) or "()"


class BoardNotation(Notation):
    """A position is the player and then each attribute, as in `0:4,4,0/4,4,0`."""

    game: BoardGame

    def __init__(self, game: BoardGame) -> None:
        super().__init__(game)
        self._interpreter, self._fields = game.interpreter, game.layout.fields
        self._moves = lru_cache(64)(self._find_moves)
        grid = self.grid(game.start)
        self.shape = (len(grid), len(grid[0])) if grid else None
        example = next((s.moves[0] for s in game.sample.steps if s.moves), PASS)
        self.move_help = (
            f"Type a move, such as {self.name(example)}. Anything else lists the legal moves."
        )

    def write_position(self, state: State) -> str:
        return ":".join(_write_field(field, state) for field in self._fields.values())

    def read_position(self, text: str) -> Position:
        text = "".join(text.split())
        if text.lower() == "start":
            return Position(self.game.start)
        if self.shape and not self.game.has_dice and re.fullmatch(f"({_SQUARE})+", text.lower()):
            return Position(self._after_squares(text.lower()))
        try:
            parts = zip(self._fields.values(), text.split(":"), strict=True)
            codes = [code for field, part in parts for code in _read_field(field, part)]
            state = self.game.layout.from_codes(codes)
        except (ValueError, IndexError, struct.error):
            raise InputError(
                f"{text!r} is not a position of {self.game.name}. Write start, or "
                f"{':'.join(self._fields)} as in {self.write_position(self.game.start)}"
            ) from None
        self.check(state)
        try:
            if self._interpreter.result(state) is None:
                weights = self.game.setup.odds(self._interpreter.board(state))
                for roll in np.flatnonzero(weights):
                    self._interpreter.choices(state, int(roll))
        except source.AuthorError as error:
            raise InputError(f"That is not a position of {self.game.name}: {error}") from error
        return Position(state)

    def check(self, state: State) -> None:
        if not 0 <= state[0] < self.game.players:
            raise InputError(f"The player to move must be from 0 to {self.game.players - 1}.")

    def read_roll(self, text: str) -> int:
        matches = [i for i, roll in enumerate(self.game.rolls) if _same(roll.name, text)]
        return matches[0] if len(matches) == 1 else super().read_roll(text)

    def name(self, move: Any) -> str:
        squares = self.squares_of(move)
        if not squares:
            return plain_name(move)
        pairs = zip(squares[::2], squares[1::2], strict=True)
        return "-".join(f"{picture.column_name(column)}{row + 1}" for row, column in pairs)

    def moves(self, state: State, roll: int) -> list[list[Any]]:
        """For each row of `rules.moves`, list the author's moves that lead to it."""
        return list(self._moves(state.tobytes(), int(roll)).values())

    def squares(self, state: State, roll: int) -> list[list[tuple[int, ...]]]:
        """The same, for the moves that are `(row, column)` or `(row, column, row, column)`."""
        found = ([self.squares_of(move) for move in moves] for moves in self.moves(state, roll))
        return [[squares for squares in row if len(squares) in (2, 4)] for row in found]

    def write_move(self, state: State, roll: int, after: State) -> str:
        return self.write_moves(state, roll, after[np.newaxis])[0]

    def write_moves(self, state: State, roll: int, after: States) -> list[str]:
        moves = self._moves(state.tobytes(), int(roll))
        return [self._names(moves[row.tobytes()])[0] for row in after]

    def read_move(self, state: State, roll: int, text: str) -> int:
        names, typed = [self._names(moves) for moves in self.moves(state, roll)], text.strip()
        rows = [row for row, known in enumerate(names) if typed in known]
        rows = rows or [r for r, known in enumerate(names) if any(_same(n, typed) for n in known)]
        if len(rows) == 1:
            return rows[0]
        choices = [name for row in rows or range(len(names)) for name in names[row]]
        listed = "  ".join(choices[:_MOST_SHOWN]) + "  …" * (len(choices) > _MOST_SHOWN)
        if rows:
            raise AmbiguousMoveError(f"{typed!r} fits several moves: {listed}")
        raise IllegalMoveError(f"{typed!r} is not a move here. Choose from: {listed}")

    def grid(self, state: State) -> list[list[int]] | None:
        """Return the rows of the Board's `grid`, if it has one."""
        try:
            cells = np.asarray(getattr(self._interpreter.board(state), "grid", None))
        except ValueError:  # its rows differ in length
            return None
        is_grid = cells.ndim == 2 and cells.size and cells.dtype.kind in "biuf"
        return cells.astype(int).tolist() if is_grid else None

    def attributes(self, state: State) -> dict[str, Any] | None:
        """Name the rest of the position, unless the author's `__str__` pictures it."""
        if self.game.setup.kind.__str__ is not object.__str__:
            return None
        drawn = ("player", "grid") if self.shape else ("player",)
        values = self.game.layout.unpack(state).items()
        return {name: picture.plain(value) for name, value in values if name not in drawn}

    def picture(self, state: State) -> str | None:
        """Return the author's own picture, if there is a `__str__`."""
        if self.game.setup.kind.__str__ is object.__str__:
            return None
        try:
            return str(self._interpreter.board(state))
        except Exception as error:
            raise source.blamed(error, self.game.setup.kind.__str__) from error

    def draw(self, state: State, on_roll: bool = True) -> Text:
        from rich.text import Text

        if (own := self.picture(state)) is not None:
            return Text(own.rstrip("\n"))
        grid = self.grid(state)
        marked = self._playable(state, grid) if grid and on_roll else set()
        parts = [picture.draw_grid(grid, self.pieces, marked)] if grid else []
        if named := self.attributes(state):
            parts.append(picture.draw_attributes(named))
        return Text("\n").join(parts)

    def marks(self, state: State, on_roll: bool = True) -> tuple[str, str] | None:
        players = self.game.players
        if players == 1 or (players > 2 and not on_roll):  # the viewer might be any of the others
            return None
        viewer = int(state[0]) if on_roll else 1 - int(state[0])
        drawn = self.shape and self.pieces and self.attributes(state) is not None
        names = picture.MARKS if drawn else [f"player {seat}" for seat in range(players)]
        return names[viewer], names[(viewer + 1) % players]

    def tally(self, state: State) -> dict[str, tuple[int, int]]:
        if not self._has_captures:
            return {}
        grid, mover = np.array(self.grid(state)), int(state[0])
        return {"pieces": (int((grid == 1 + mover).sum()), int((grid == 2 - mover).sum()))}

    @cached_property
    def _has_captures(self) -> bool:
        """Whether two players' pieces are ever taken or turned, which makes them worth counting."""

        def count(position: dict[str, Any], piece: int) -> int:
            grid: Any = position.get("grid", self.grid(self.game.start))
            return int(np.equal(grid, piece).sum())

        steps = self.game.sample.steps if self.shape and self.pieces == 2 else ()
        return any(count(s.after, p) < count(s.before, p) for s in steps for p in (1, 2))

    def _playable(self, state: State, grid: list[list[int]]) -> set[tuple[int, ...]]:
        """Find the squares that are legal moves, unless every empty one is."""
        if self.game.has_dice or self._interpreter.result(state) is not None:
            return set()
        squares = {self.squares_of(move) for move in self._interpreter.legal(state, 0)}
        empty = {place for place, number in np.ndenumerate(grid) if not number}
        return set() if empty <= squares else empty & squares

    @cached_property
    def pieces(self) -> int:
        """How many players' pieces the grid holds: 0 if it has other numbers, such as tiles."""
        grids = [step.after["grid"] for step in self.game.sample.steps if "grid" in step.after]
        are_pieces = all(np.max(grid) <= self.game.players for grid in grids)
        return self.game.players if are_pieces else 0

    def _names(self, moves: list[Any]) -> list[str]:
        return [self.name(move) for move in moves] or [PASS]

    def squares_of(self, move: Any) -> tuple[int, ...]:
        """Return a move's rows and columns, or nothing if it does not name squares of the grid."""
        parts = flat(move)
        if not self.shape or len(parts) % 2 or not all(type(part) is int for part in parts):
            return ()
        fits = all(0 <= part < self.shape[place % 2] for place, part in enumerate(parts))
        return parts if fits else ()

    def _find_moves(self, cells: bytes, roll: int) -> dict[bytes, list[Any]]:
        state = np.frombuffer(bytearray(cells), np.int8)
        moves = {c.after.tobytes(): c.moves for c in self._interpreter.choices(state, roll)}
        rows = [row.tobytes() for row in self.game.rules.moves(state, roll).after]
        if moves.keys() != set(rows):
            listed = [move for same in moves.values() for move in same]
            raise self._interpreter.unsteady(state, roll, listed)
        return {row: moves[row] for row in rows}

    def _after_squares(self, text: str) -> State:
        """Play squares from the start, as in f5d6c3. Passes are left out."""
        state, rules = self.game.start, self.game.rules
        for number, square in enumerate([*re.findall(_SQUARE, text), None], 1):
            for _ in range(self.game.players):
                if self.game.outcome(state) == ONGOING and self.moves(state, 0) == [[]]:
                    state = rules.moves(state, 0).after[0]
            if square is None:
                break
            if self.game.outcome(state) != ONGOING:
                raise InputError(f"The game is over before move {number}, {square}.")
            try:
                state = rules.moves(state, 0).after[self.read_move(state, 0, square)]
            except InputError as error:
                raise InputError(f"Move {number}: {error}") from error
        return state


def _same(name: str, typed: str) -> bool:
    """Ignore case and punctuation, so that `(1, 2)` is `1,2` and `A1B2` is `a1-b2`."""

    def words(text: str) -> list[str]:
        return re.findall(r"(?<!\w)-\d+|\d+|[^\W\d_]+", text.lower().replace("−", "-"))

    return bool(words(name)) and words(name) == words(typed)


def _row_length(field: Field) -> int:
    example = field.example
    while isinstance(example, list | tuple | np.ndarray) and len(example):
        if not isinstance(example[0], list | tuple | np.ndarray):
            return len(example)
        example = example[0]
    return field.size or 1


def _symbol_names(field: Field) -> dict[int, str]:
    words = (getattr(symbol, "name", symbol) for symbol in field.symbols)
    return {
        code: "_" if word is None else word if word.isalpha() else f"~{code - field.lowest}"
        for code, word in enumerate(words, field.lowest)
    }


def _write_field(field: Field, state: State) -> str:
    row = field.numbers(state[np.newaxis])[0]
    codes = (row.view(np.uint64) if field.is_unsigned else row).tolist()
    names, length = _symbol_names(field), _row_length(field)
    words = [names.get(code, str(code)) for code in codes]
    comma = "" if field.width == 1 and all(len(word) == 1 for word in words) else ","
    return "/".join(comma.join(words[at : at + length]) for at in range(0, len(words), length))


def _read_field(field: Field, text: str) -> list[int]:
    codes = {name: code for code, name in _symbol_names(field).items()}
    words = re.split("[,/]", text)
    if len(words) != field.size:
        words = list(text.replace("/", ""))
    if len(words) != field.size:
        raise ValueError(text)
    return [codes[word] if word in codes else int(word) for word in words]
