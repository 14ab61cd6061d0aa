"""A tournament's record: a line of JSON for each game."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from tdgame.core.errors import InputError, TdgameError
from tdgame.core.game import Game
from tdgame.core.task import Task
from tdgame.evaluation.cube_match import Action, RecordedGame
from tdgame.evaluation.match import Match, Play

_NAME = rb'"(?:[^"\\]|\\.)*"'
_LINE = re.compile(rb'\{"a": %s, "b": %s, "first": "[ab]", "points": [^,]+, "' % (_NAME, _NAME))
_PREFIX = 2**14  # bytes, enough for the names


class RecordFile:
    """Replaces an earlier record, but only once there are new games. Refuses any other file."""

    def __init__(self, path: Path) -> None:
        try:
            if path.is_file() and not _is_record(path):
                raise InputError(f"{path} exists and is not a record. Choose another name.")
            self._file, self._is_new = path.open("a", encoding="utf-8"), True
        except OSError as error:
            raise InputError(
                f"Cannot write {path}: {error.strerror}. Choose another file."
            ) from None

    def write(self, lines: str) -> None:
        file = self._file
        try:
            if self._is_new and file.seekable() and file.tell():
                file.truncate(0)
            self._is_new = False
            file.write(lines)
            file.flush()
        except OSError as error:
            raise TdgameError(f"Could not write {file.name}: {error.strerror}.") from error

    def close(self) -> None:
        with suppress(OSError):  # `write` has reported it
            self._file.close()


def record_lines(task: Task, names: Sequence[str], match: Match, as_actions: bool) -> str:
    """With `as_actions`, write a `Game`'s moves as its PettingZoo twin numbers them."""
    lines: list[dict[str, Any]] = []
    for number, plays in enumerate(match.plays):
        line: dict[str, Any] = {"a": names[0], "b": names[1], "first": "ab"[number % 2]}
        line |= {"points": float(match.points.flat[number]) + 0.0, "moves": plays}
        if isinstance(task, Game) and plays and isinstance(plays[0], RecordedGame):
            *earlier, line = (line | _with_cube(task, game) for game in plays)
            lines += earlier
        elif isinstance(task, Game):
            line["first"] = "ba"[plays[0].by_a] if plays else line["first"]
            line["moves"] = list((_actions if as_actions else _written)(task, plays))
        if number in match.forfeits:
            side, (cause, detail) = match.forfeits[number]
            line["forfeit"] = {"player": "ab"[side], "cause": cause, "detail": detail}
        lines.append(line)
    return "".join(json.dumps(line) + "\n" for line in lines)


def _with_cube(game: Game, played: RecordedGame) -> dict[str, Any]:
    return {
        "first": "ba"[played.a_first],
        "points": float(played.points),
        "moves": list(_written(game, played.plays)),
        "length": played.cube.length,
        "score": played.cube.score,
        "jacoby": played.cube.jacoby,
    }


def _written(game: Game, plays: Sequence[Play | Action]) -> Iterator[Any]:
    state = game.start
    for play in plays:
        if isinstance(play, Action):
            yield {"player": "ba"[play.by_a], "cube": play.name}
            continue
        by_a, roll, after = play
        yield {
            "player": "a" if by_a else "b",
            "roll": game.rolls[roll].name or None,
            "move": game.notation.write_move(state, roll, after),
            "after": game.notation.write_position(after),
        }
        state = after


def _actions(game: Game, plays: Sequence[Play]) -> Iterator[Any]:
    state, controls = game.start, game.controls
    for _, roll, after in plays:
        moves = game.rules.moves(state, roll)
        row = int((moves.after == after).all(axis=1).argmax())
        yield controls.towards(controls.begin(state, roll), moves, row)
        state = after


def _is_record(path: Path) -> bool:
    with path.open("rb") as file:
        while start := file.readline(_PREFIX):
            if not _LINE.match(start):
                return False
            if not start.endswith(b"\n"):
                file.readline()
    return True
