"""Games as a file gives them, before the rules have checked anything."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from tdgame.core.errors import InputError

DOUBLE, TAKE, PASS = "double", "take", "pass"  # a double in answer to a double is a beaver


class Entry(NamedTuple):
    """A move or a cube action."""

    seat: int | None  # 0 or 1; None for whoever is to move
    roll: str = ""
    move: str | None = None  # None for a roll that was not played
    cube: str = ""  # DOUBLE, TAKE or PASS, in place of a move
    line: int = 0


@dataclass
class GameTranscript:
    names: tuple[str, str]
    entries: list[Entry] = field(default_factory=list)
    score: tuple[int, int] = (0, 0)  # before the game
    position: str | None = None  # where it began, if not at the start
    winner: int | None = None
    points: float = 0  # that the winner got
    line: int = 0


@dataclass
class Transcript:
    games: list[GameTranscript]
    length: int = 0  # of the match, or 0 for single games
    cube: bool = False
    jacoby: bool = False
    crawford: bool = True  # whether a match has that rule


class MatchFormat(Protocol):
    """The files that a game's own sites and programs exchange."""

    suffix: str

    def read(self, lines: list[str]) -> Transcript | None:
        """Return None if the lines are in another format."""

    def write(self, transcript: Transcript) -> str: ...


def at_line(line: int, fault: object) -> InputError:
    return InputError(f"line {line}: {fault}")
