"""What analysis finds in a file, and each player's totals."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tdgame.core.game import Game
from tdgame.session.doubling import CubeAction
from tdgame.session.tutor import Review

from .replay import PlayedGame

_IRRELEVANT = 0.001  # as in eXtreme Gammon, a rating leaves out choices that matter less


class AnalysedGame(NamedTuple):
    record: PlayedGame
    review: Review  # of both players
    luck: dict[int, float]  # of each move's roll, by its place in the game


class Error(NamedTuple):
    file: str
    game: int
    move: int  # counts both players' moves, from 1
    position: str  # as `hint` reads it
    played: str
    best: str
    loss: float
    grade: str


@dataclass
class PlayerSummary:
    name: str
    score: float = 0  # the points won
    checker_loss: float = 0
    cube_loss: float = 0
    luck: float = 0
    decisions: int = 0  # that count towards the rating
    worst: list[Error] = field(default_factory=list)  # the costliest first

    @property
    def pr(self) -> float | None:
        """The performance rating: 500 times the mean loss of a decision."""
        loss = self.checker_loss + self.cube_loss
        return 500 * loss / self.decisions if self.decisions else None

    def add(self, other: PlayerSummary, kept: int = 5) -> None:
        for total in "score", "checker_loss", "cube_loss", "luck", "decisions":
            setattr(self, total, getattr(self, total) + getattr(other, total))
        errors = self.worst + other.worst
        self.worst = sorted(errors, key=lambda e: (e.grade != "blunder", -e.loss))[:kept]

    def as_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "score": int(self.score) if self.score == int(self.score) else self.score,
            "checker_loss": round(self.checker_loss, 4),
            "cube_loss": round(self.cube_loss, 4),
            "pr": None if self.pr is None else round(self.pr, 2),
            "luck": round(self.luck, 4),
            "decisions": self.decisions,
            "worst": [error._asdict() for error in self.worst],
        }


@dataclass(frozen=True)
class Analysis:
    """One file's."""

    game: Game = field(repr=False)
    file: str
    agent: str
    length: int  # of the match, or 0
    games: list[AnalysedGame] = field(repr=False)

    @property
    def players(self) -> list[PlayerSummary]:
        """In the file's order."""
        return by_name(_summary(self.file, g, seat) for g in self.games for seat in range(2))

    def as_json(self) -> dict[str, Any]:
        return {
            "file": self.file,
            "agent": self.agent,
            "length": self.length,
            "games": len(self.games),
            "players": [player.as_json() for player in self.players],
        }


def by_name(summaries: Iterable[PlayerSummary]) -> list[PlayerSummary]:
    """Add up the summaries of each player."""
    totals: dict[str, PlayerSummary] = {}
    for summary in summaries:
        totals.setdefault(summary.name, PlayerSummary(summary.name)).add(summary)
    return list(totals.values())


def _summary(file: str, game: AnalysedGame, seat: int) -> PlayerSummary:
    record, move = game.record, 1
    points = record.outcome.points if record.outcome else 0
    summary = PlayerSummary(record.names[seat], max(-points if seat else points, 0))
    for place, ply in enumerate(record.plies):
        is_cube = isinstance(ply, CubeAction)
        if ply.decision.yours != bool(seat) and (verdict := game.review.verdicts.get(place)):
            summary.checker_loss += verdict.loss * (not is_cube)
            summary.cube_loss += verdict.loss * is_cube
            summary.luck += game.luck.get(place, 0)
            summary.decisions += verdict.is_choice and verdict.spread > _IRRELEVANT
            if verdict.is_error:
                names = str(ply.decision), ply.name, verdict.best.ply.name
                cost = round(verdict.loss, 4), verdict.grade
                summary.worst.append(Error(file, record.number, move, *names, *cost))
        move += not is_cube
    return summary
