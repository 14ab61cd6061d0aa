"""Holds a round robin, and ranks its agents."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from tdgame.evaluation.match import Match
from tdgame.evaluation.ratings import rate
from tdgame.evaluation.record import RecordFile
from tdgame.evaluation.referee import Conduct
from tdgame.evaluation.round_robin import RoundRobin


@dataclass(frozen=True)
class Reason:
    """Why an agent forfeited some of its games."""

    cause: str
    games: int
    example: str


@dataclass(frozen=True)
class Standing:
    name: str
    rating: float
    rating_interval: tuple[float, float]
    points_per_game: float  # over all its games
    against: list[float | None]  # points a game against each agent, best first; None for itself
    seconds_a_move: float = field(compare=False)
    forfeits: int
    forfeit_reasons: list[Reason]


@dataclass(frozen=True)
class Pair:
    """The games between two agents, from a's side."""

    a: str
    b: str
    games: int
    distinct_games: int
    wins: int
    draws: int
    losses: int
    points_per_game: float
    interval: tuple[float, float]
    cut_off: int  # of the draws, those that reached the cap on a game's length

    @classmethod
    def of(cls, a: str, b: str, match: Match) -> Pair:
        results = [int((np.sign(match.points) == sign).sum()) for sign in (1, 0, -1)]
        wins, draws, losses = results
        return cls(
            *(a, b, match.games, match.distinct_games, wins, draws, losses),
            *(match.points_per_game, match.interval, match.cut_off),
        )


@dataclass(frozen=True)
class Tournament:
    game: str
    seed: int
    agents: list[Standing]  # best first
    pairs: list[Pair]  # in the order given
    cube: bool = False
    jacoby: bool = False
    match: int | None = None  # its length. Each match then counts as a game that is worth 1 or −1.

    @property
    def heading(self) -> str:
        played = (
            f"matches to {self.match}" if self.match else "money games" if self.cube else "games"
        )
        rule = ", with the Jacoby rule," * self.jacoby
        return f"{self.game}: {self.pairs[0].games:,} {played}{rule} for each pair"

    @property
    def measure(self) -> str:
        return "matches won" if self.match else "points a game"

    def written(self, points: float, digits: int = 3) -> str:
        """Write points a game, or the share of the matches that they stand for."""
        return f"{(1 + points) / 2:.{digits - 2}%}" if self.match else f"{points:+.{digits}f}"

    def as_json(self) -> dict[str, Any]:
        return asdict(self)


def hold(
    event: RoundRobin, record: RecordFile | None, on_progress: Callable[[int, int], None]
) -> Tournament:
    parts: dict[tuple[int, int], list[Match]] = {pairing: [] for pairing in event.pairings}
    done, total = 0, event.games * len(parts)
    on_progress(done, total)
    with closing(event.play(record=record is not None)) as played:
        for part in played:
            if record:
                record.write(part.record)
            parts[part.pairing].append(part.match)
            done += part.match.games
            on_progress(done, total)
    matches = {pairing: Match.join(matches) for pairing, matches in parts.items()}
    names = [agent.name for agent in event.agents]
    pairs = [Pair.of(names[a], names[b], match) for (a, b), match in matches.items()]
    if (cube := event.cube) is None:
        return Tournament(event.name, event.seed, _standings(names, matches, event.seed), pairs)
    # For money, a player who never passes wins more games, and loses by it.
    standings = _standings(names, matches, event.seed, by_points=not cube.length)
    stakes = True, cube.jacoby, cube.length or None
    return Tournament(event.name, event.seed, standings, pairs, *stakes)


def _standings(
    names: list[str], matches: Mapping[tuple[int, int], Match], seed: int, by_points: bool = False
) -> list[Standing]:
    ratings, intervals = rate(matches, len(names), np.random.default_rng(seed))
    points, conduct = np.zeros((len(names), len(names))), [Conduct() for _ in names]
    for (a, b), match in matches.items():
        points[a, b], points[b, a] = match.points_per_game, 0 - match.points_per_game
        conduct[a], conduct[b] = conduct[a] + match.conduct[0], conduct[b] + match.conduct[1]
    order = np.argsort(-(points.sum(axis=1) if by_points else ratings).round(6), kind="stable")
    return [
        Standing(
            names[a],
            float(ratings[a]),
            (float(intervals[a, 0]), float(intervals[a, 1])),
            float(points[a].sum() / (len(names) - 1)),
            [None if a == b else float(points[a, b]) for b in order],
            conduct[a].seconds / max(conduct[a].moves, 1),
            conduct[a].forfeits.total(),
            reasons(conduct[a]),
        )
        for a in order
    ]


def reasons(conduct: Conduct) -> list[Reason]:
    counts = conduct.forfeits.most_common()
    return [Reason(cause, games, conduct.examples[cause]) for cause, games in counts]
