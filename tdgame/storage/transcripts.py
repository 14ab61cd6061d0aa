"""Files of games: a game's own match format, a record in JSON lines, or a list of moves."""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import Any

from tdgame.core.errors import InputError
from tdgame.core.game import Game
from tdgame.core.transcript import DOUBLE, PASS, TAKE, Entry, GameTranscript, Transcript, at_line

MAX_BYTES = 2**23  # about 100,000 moves

_NAMES = "Player 1", "Player 2"  # in a list of moves
_CUBE_ACTIONS = {action: action for action in (DOUBLE, TAKE, PASS)}
_MOVE_NUMBER = re.compile(r"(?<!\S)\d+[.)](?=\s|[a-z])")


def read_transcript(game: Game, path: Path) -> Transcript:
    lines, match_format = _read_lines(path), game.notation.match_format
    if next(filter(str.strip, lines), "").lstrip().startswith("{"):
        transcript = _read_record(lines)
    else:
        transcript = (match_format and match_format.read(lines)) or _read_moves(game, lines)
    if not transcript.games:
        raise InputError("It holds no games.")
    return transcript


def write_transcript(game: Game, transcript: Transcript) -> str:
    """Write the game's match format, or else a record as `tournament` does."""
    if match_format := game.notation.match_format:
        return match_format.write(transcript)
    return "".join(json.dumps(_as_json(one)) + "\n" for one in transcript.games)


def _read_lines(path: Path) -> list[str]:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"{error.strerror}.") from None
    if len(content) > MAX_BYTES:
        raise InputError(f"It has over {MAX_BYTES:,} bytes. Divide it into several files.")
    try:
        text = content.decode(json.detect_encoding(content))
    except UnicodeDecodeError:
        text = content.decode("cp1252", "replace")  # what older Windows programs write
    text = text.rstrip("\x1a\0\r\n")  # DOS ends a file with Ctrl-Z, and some exports pad it
    if "\0" in text:
        raise InputError("It is not text. Export the match as a .mat or .txt file.")
    return re.split(r"\r*\n|\r", text)


def _read_record(lines: list[str]) -> Transcript:
    transcript = Transcript([])
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                record = json.loads(line)
                transcript.games.append(_from_json(record, number))
                stakes = (
                    int(record.get("length", 0)),
                    "length" in record,
                    bool(record.get("jacoby")),
                )
            except (
                ArithmeticError,
                AttributeError,
                LookupError,
                RecursionError,
                TypeError,
                ValueError,
            ):
                raise at_line(number, "This is not a game as --record writes it.") from None
            if len(transcript.games) == 1:
                transcript.length, transcript.cube, transcript.jacoby = stakes
            elif stakes != (transcript.length, transcript.cube, transcript.jacoby):
                raise at_line(
                    number, "This game has other stakes than the first. Give it its own file."
                )
    return transcript


def _from_json(record: Any, line: int) -> GameTranscript:
    entries = [
        Entry(
            ("a", "b").index(move["player"]),
            str(move.get("roll") or ""),
            None if "cube" in move else str(move["move"]),
            _CUBE_ACTIONS[move["cube"]] if "cube" in move else "",
            line,
        )
        for move in record["moves"]
    ]
    points, position = float(record["points"] or 0), record.get("position")
    own, theirs = map(int, record.get("score", (0, 0)))
    return GameTranscript(
        (str(record["a"]), str(record["b"])),
        entries,
        score=(own, theirs),
        position=None if position is None else str(position),
        winner=int(points < 0) if points else None,
        points=abs(points),
        line=line,
    )


def _as_json(game: GameTranscript) -> dict[str, Any]:
    moves = [
        {"player": "ab"[entry.seat or 0], "roll": entry.roll or None, "move": entry.move}
        for entry in game.entries
    ]
    return {
        "a": game.names[0],
        "b": game.names[1],
        "first": moves[0]["player"],
        "points": -game.points if game.winner else game.points,
        "moves": moves,
    } | ({"position": game.position} if game.position else {})


def _read_moves(game: Game, lines: list[str]) -> Transcript:
    """A line is a whole game, or else one move or one numbered turn. A blank line ends a game."""
    games: list[GameTranscript] = []
    is_open = False
    for number, line in enumerate(lines, 1):
        text = re.sub(r"(^|\s)#.*", "", line).strip()
        if not text:
            is_open &= bool(line.strip())
            continue
        entries = _entries(game, _MOVE_NUMBER.sub("", text), number)
        turn = _MOVE_NUMBER.match(text)
        goes_on = turn[0][:-1] != "1" if turn else len(entries) == 1
        if not (is_open and goes_on):
            games.append(GameTranscript(_NAMES, line=number))
        games[-1].entries += entries
        is_open = True
    return Transcript(games)


def _entries(game: Game, text: str, line: int) -> list[Entry]:
    if game.has_dice:
        _, *parts = re.split(r"(?<!\S)([^\s:]+):", text)
        if not parts:
            roll, _, move = " ".join(text.split()).partition(" ")
            parts = [roll, move]
        rolls, moves = parts[::2], (move.strip(" \t,;") for move in parts[1::2])
        return [Entry(None, *pair, line=line) for pair in zip(rolls, moves, strict=True)]
    words = re.findall(r"\([^()]*\)|[^\s,;]+", text)
    if len(words) == 1 and game.max_moves < 10 and text.isdecimal():  # 4453
        words = list(text)
    elif re.fullmatch(r"(?:[A-Za-z]\d+)+", text):  # f5d6c3
        words = re.findall(r"\D\d+", text)
    return [Entry(None, move=word, line=line) for word in words]
