"""Match files (.mat): Jellyfish's two columns, which most backgammon sites and programs write."""

from __future__ import annotations

import re
from itertools import pairwise

from tdgame.core.errors import InputError
from tdgame.core.transcript import DOUBLE, PASS, TAKE, Entry, GameTranscript, Transcript, at_line

_VARIATIONS = {
    "backgammon": "Backgammon",
    "nackgammon": "NackGammon",
    "hypergammon": "HyperGammon (3)",
    "hypergammon-2": "HyperGammon (2)",
    "hypergammon-1": "HyperGammon (1)",
}
_CUBE_WORDS = (
    dict.fromkeys(["doubles", "redoubles", "beavers", "raccoons"], DOUBLE)
    | dict.fromkeys(["takes", "accepts"], TAKE)
    | dict.fromkeys(["drops", "passes", "rejects"], PASS)
)
_TAG = re.compile(r'\s*;?\s*\[(.+?)\s+"(.*)"\]\s*')
_LENGTH = re.compile(r"\s*(\d{1,5})[\s-]+points?\s+match\b.*", re.IGNORECASE)
_GAME = re.compile(r"\s*Game\s+\d+\s*", re.IGNORECASE)
_PLAYERS = re.compile(r"(.*?):\s*(\d{1,6})\s(.*):\s*(\d{1,6})\s*")
_NUMBER = re.compile(r"\s*\d+\)")
_CELL = re.compile(
    rf"(\d\d):|\b({'|'.join(_CUBE_WORDS)}|wins|loss?es|resigns)\b", re.IGNORECASE
)  # how each begins
_INDENT = 12  # a cell that starts this far after the line's number is in the right column
_WIDTH = 32  # of the left column that we write
_LONGEST = 400  # characters in a line of a game


class MatchFile:
    suffix = ".mat"

    def __init__(self, game: str) -> None:
        self.game = game

    def read(self, lines: list[str]) -> Transcript | None:
        starts = [at for at, line in enumerate(lines) if _GAME.fullmatch(line)]
        if not starts:
            return None
        transcript = self._read_heading(lines[: starts[0]])
        for start, end in pairwise([*starts, len(lines)]):
            transcript.games.append(_read_game(lines[start + 1 : end], start + 1))
        for game, following in pairwise(transcript.games):
            gains = [
                after - before for before, after in zip(game.score, following.score, strict=True)
            ]
            if min(gains) == 0 < max(gains):  # surer than the column that "Wins" stands in
                game.winner, game.points = gains.index(max(gains)), max(gains)
        return transcript

    def _read_heading(self, lines: list[str]) -> Transcript:
        transcript = Transcript([], cube=True)
        for number, line in enumerate(lines, 1):
            if found := _LENGTH.fullmatch(line[:_LONGEST]):
                transcript.length = int(found[1])
            elif found := _TAG.fullmatch(line[:_LONGEST]):
                tag, value = found[1].lower(), found[2].lower()
                if tag == "jacoby":
                    transcript.jacoby = value == "on"
                elif tag == "crawford":
                    transcript.crawford = value != "off"
                elif tag == "cubelimit":
                    transcript.cube = value != "1"
                elif tag == "variation":
                    self._check_variation(value, number)
        transcript.cube |= transcript.length > 0
        transcript.jacoby &= transcript.cube and not transcript.length
        return transcript

    def _check_variation(self, variation: str, line: int) -> None:
        for game, name in _VARIATIONS.items():
            if name.lower() == variation and game != self.game and self.game in _VARIATIONS:
                raise at_line(line, f"This match is of {game}, not {self.game}.")

    def write(self, transcript: Transcript) -> str:
        tags = {"Site": "tdgame", "Variation": _VARIATIONS.get(self.game, self.game)}
        if transcript.length:
            tags["Crawford"] = "On"
        else:
            tags["Jacoby"] = "On" if transcript.jacoby else "Off"
        if not transcript.cube:
            tags["CubeLimit"] = "1"
        lines = [f'; [{tag} "{value}"]' for tag, value in tags.items()]
        lines += ["", f" {transcript.length} point match"]
        for number, game in enumerate(transcript.games, 1):
            lines += ["", f" Game {number}", *_write_game(game)]
        return "\n".join(lines) + "\n"


def _read_game(lines: list[str], heading: int) -> GameTranscript:
    game: GameTranscript | None = None
    for number, line in enumerate(lines, heading + 1):
        try:
            if len(line) > _LONGEST and not line.lstrip().startswith(";"):
                raise InputError("This line is too long to be part of a game.")
            if game is None and (found := _PLAYERS.fullmatch(line[:_LONGEST])):
                names = found[1].strip() or "Player 1", found[3].strip() or "Player 2"
                game = GameTranscript(names, score=(int(found[2]), int(found[4])), line=number)
            elif not line.strip() or line.lstrip().startswith((";", "#")):
                continue
            elif game is None:
                raise InputError("Expected the players and their score, as in: Ann : 0   Bob : 2")
            elif _LENGTH.fullmatch(line):
                raise InputError("A second match begins here. Give each match its own file.")
            else:
                _read_line(game, line.expandtabs(), number)
        except InputError as error:
            raise at_line(number, error) from None
    if game is None:
        raise at_line(heading, "This game has no players and no moves.")
    if len(game.entries) > 1 and game.entries[0].line != game.entries[1].line:
        # Alone on its line, the first move is the right player's, even if its indent was lost.
        game.entries[0] = game.entries[0]._replace(seat=1)
    return game


def _read_line(game: GameTranscript, line: str, number: int) -> None:
    numbered = _NUMBER.match(line)
    text = line[numbered.end() :] if numbered else line
    cells = list(_CELL.finditer(text))
    if not (numbered or _CELL.match(text.strip())) and game.winner is not None:
        return  # a remark after the game
    if len(cells) > 3 or text[: cells[0].start() if cells else None].strip():
        raise InputError(f"{text.strip()[:60]!r} is not a move, a cube action or a result.")
    ends = [cell.start() for cell in cells[1:]] + [len(text)]
    for place, (cell, end) in enumerate(zip(cells, ends, strict=False)):
        is_right = place > 0 or (len(cells) == 1 and cell.start() > _INDENT)
        seat, rest, word = int(is_right), text[cell.end() : end].strip(), (cell[2] or "").lower()
        if cell[1]:
            game.entries.append(
                Entry(seat, cell[1], None if rest.startswith("?") else rest, line=number)
            )
        elif word in _CUBE_WORDS:
            game.entries.append(Entry(seat, cube=_CUBE_WORDS[word], line=number))
        else:
            points = re.search(r"\d{1,9}", rest)
            game.winner, game.points = (
                seat if word == "wins" else 1 - seat,
                int(points[0]) if points else 1,
            )


def _write_game(game: GameTranscript) -> list[str]:
    # Other programs end a name at its first colon.
    left, right = (" ".join(name.replace(":", " ").split()) for name in game.names)
    heading = f" {f'{left} : {game.score[0]}':<{_WIDTH + 4}} {right} : {game.score[1]}"
    cells, cube = [""] * (game.entries[0].seat or 0) if game.entries else [], 1
    for entry in game.entries:
        cube *= 2 if entry.cube == DOUBLE else 1
        words = {DOUBLE: f" Doubles => {cube}", TAKE: " Takes", PASS: " Drops"}
        move = "" if entry.move == "pass" else entry.move
        cells.append(words[entry.cube] if entry.cube else f"{entry.roll}: {move}")
    result = f" Wins {game.points:g} point{'s' * (game.points != 1)}"
    # GNU Backgammon misreads a pass on the left unless the result stands beside it.
    is_beside = game.winner == 1 and len(cells) % 2 == 1
    cells += [result] * is_beside
    rows = [
        f"{at // 2 + 1:3}) {cells[at]:<{_WIDTH}} {''.join(cells[at + 1 : at + 2])}".rstrip()
        for at in range(0, len(cells), 2)
    ]
    if game.winner is not None and not is_beside:
        rows.append(" " * (5 + game.winner * (_WIDTH + 1)) + result)
    return [heading, *rows]
