"""Keeps a session's games in a file."""

from __future__ import annotations

import os
from itertools import count
from pathlib import Path

from tdgame.core.errors import InputError, TdgameError
from tdgame.core.paths import typed_path
from tdgame.core.transcript import Entry, GameTranscript, Transcript
from tdgame.storage.atomic import write_atomically
from tdgame.storage.transcripts import write_transcript

from .doubling import NO_DOUBLE, CubeAction
from .record import GameRecord
from .session import Session

PERSON = "You"  # the person's name in a file


class Recorder:
    """Never replaces a file that it did not make. Each match after the first gets its own."""

    def __init__(self, path: str | os.PathLike[str], players: int = 2) -> None:
        if players != 2:
            raise InputError("A record is for games of two players. Leave out --record.")
        self.path = typed_path(path)
        if os.path.lexists(self.path):
            raise InputError(f"{self.path} exists. Choose another name.")
        if not os.access(self.path.parent, os.W_OK) or not self.path.parent.is_dir():
            raise InputError(f"There is no folder {self.path.parent} that you can write in.")
        self._saved: dict[int, tuple[Path, str]] = {}  # by the number of a match's first game

    @property
    def files(self) -> list[Path]:
        return [path for path, _ in self._saved.values()]

    def save(self, session: Session) -> None:
        match, transcript = session.match_records[0].number, transcribe(session)
        text = write_transcript(session.game, transcript)
        path, before = self._saved.get(match) or (self._free_name(), None)
        if text != before and (transcript.games or before):
            write_atomically(path, text.encode(), replace=before is not None)
            self._saved[match] = path, text

    def try_saving(self, session: Session) -> list[str]:
        """Return a note if the file cannot be written, so that a full disk ends no game."""
        try:
            self.save(session)
        except (TdgameError, OSError) as error:
            return [f"The games could not be recorded: {error}"]
        return []

    def _free_name(self) -> Path:
        stem = self.path.stem
        names = (self.path.with_stem(f"{stem}-{n}" if n > 1 else stem) for n in count(1))
        return next(name for name in names if not os.path.lexists(name))


def transcribe(session: Session) -> Transcript:
    """Return the present match, or all the games. A match format takes only whole games."""
    records = [record for record in session.match_records if record.plies]
    if session.game.notation.match_format:
        whole = (record for record in records if record.outcome or record is records[-1])
        records = [record for record in whole if not record.set_up]
    games, score = [], [0, 0]
    for record in records:
        game = _transcribe(record, (PERSON, session.opponent.name))
        in_match = record.cube is not None and record.cube.length
        game.score = record.cube.score if record.cube and in_match else (score[0], score[1])
        score[game.winner or 0] += int(game.points)
        games.append(game)
    cube = session.record.cube
    return Transcript(games, cube.length, True, cube.jacoby) if cube else Transcript(games)


def _transcribe(record: GameRecord, names: tuple[str, str]) -> GameTranscript:
    game = GameTranscript(names, position=record.set_up)
    for ply in record.plies:
        seat = 0 if ply.decision.yours else 1
        if not isinstance(ply, CubeAction):
            game.entries.append(Entry(seat, ply.decision.dice, ply.name))
        elif ply.name != NO_DOUBLE:
            game.entries.append(Entry(seat, cube=ply.name))
    if (outcome := record.outcome) and outcome.points:
        game.winner, game.points = int(outcome.points < 0), abs(outcome.points)
    return game
