"""A round robin, with its ratings."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from tdgame.core.errors import InputError, TdgameError
from tdgame.core.paths import typed_path
from tdgame.evaluation.match import Match
from tdgame.evaluation.ratings import rate
from tdgame.evaluation.round_robin import RoundRobin
from tdgame.lookup.agents import AgentLike
from tdgame.lookup.models import find_task_for

MAX_AGENTS = 50


@dataclass(frozen=True)
class Standing:
    name: str
    rating: float
    rating_interval: tuple[float, float]
    points_per_game: float  # over all its games
    against: list[float | None]  # points a game against each agent, best first; None for itself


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

    def as_json(self) -> dict[str, Any]:
        return asdict(self)


def tournament(
    game: Any,
    agents: Sequence[AgentLike],
    *,
    games: int | None = None,
    seed: int | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    plot: str | os.PathLike[str] | None = None,
    record: str | os.PathLike[str] | None = None,
    options: Mapping[str, Any] | None = None,
    on_progress: Callable[[int, int], None] | None = None,
) -> Tournament:
    """Play `games` (1,000) between every two agents, and rate them.

    The result depends on `seed`, and not on `workers` or `cluster`. `on_progress` hears how many
    games are done, and of how many.
    """
    task = find_task_for(game, options, *agents)
    if task.players == 1:
        raise InputError(f"{task.name} has one player. Compare learners on it with: tdgame compare")
    if isinstance(agents, str) or not 2 <= len(agents) <= MAX_AGENTS:
        raise InputError(f"A tournament needs from 2 to {MAX_AGENTS} agents, such as: mcts random")
    if plot is not None:
        from tdgame.plots.figure import check_file

        check_file(plot)
    event = RoundRobin(task, agents, games, seed, workers, cluster)
    matches = _hold(event, record, on_progress or (lambda done, total: None))
    names = [agent.name for agent in event.agents]
    pairs = [Pair.of(names[a], names[b], match) for (a, b), match in matches.items()]
    result = Tournament(task.name, event.seed, _standings(names, matches, event.seed), pairs)
    if plot is not None:
        from tdgame.plots.tournament import draw_tournament

        draw_tournament(result, plot)
    return result


def _hold(
    event: RoundRobin,
    record: str | os.PathLike[str] | None,
    on_progress: Callable[[int, int], None],
) -> dict[tuple[int, int], Match]:
    parts: dict[tuple[int, int], list[Match]] = {pairing: [] for pairing in event.pairings}
    done, total = 0, event.games * len(parts)
    with nullcontext() if record is None else _open_record(typed_path(record)) as file:
        on_progress(done, total)
        for part in event.play(record=file is not None):
            if file:
                _append(file, part.record, first=not done)
            parts[part.pairing].append(part.match)
            done += part.match.games
            on_progress(done, total)
    return {pairing: Match.join(matches) for pairing, matches in parts.items()}


def _open_record(path: Path) -> TextIO:
    try:
        if path.is_file():
            with path.open("rb") as old:
                if old.read(5) not in (b"", b'{"a":'):
                    raise InputError(f"{path} exists and is not a record. Choose another name.")
        return path.open("a", encoding="utf-8")
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another file.") from None


def _append(file: TextIO, lines: str, first: bool) -> None:
    try:
        if first and file.seekable() and file.tell():
            file.truncate(0)  # an earlier record lasts until there are games to replace it
        file.write(lines)
        file.flush()
    except OSError as error:
        raise TdgameError(f"Could not write {file.name}: {error.strerror}.") from error


def _standings(
    names: list[str], matches: Mapping[tuple[int, int], Match], seed: int
) -> list[Standing]:
    ratings, intervals = rate(matches, len(names), np.random.default_rng(seed))
    points = np.zeros((len(names), len(names)))
    for (a, b), match in matches.items():
        points[a, b], points[b, a] = match.points_per_game, 0 - match.points_per_game
    order = np.argsort(-ratings.round(6), kind="stable")
    return [
        Standing(
            names[a],
            float(ratings[a]),
            (float(intervals[a, 0]), float(intervals[a, 1])),
            float(points[a].sum() / (len(names) - 1)),
            [None if a == b else float(points[a, b]) for b in order],
        )
        for a in order
    ]
