"""Plays the matches of a round robin, in jobs whose results do not depend on who runs them."""

from __future__ import annotations

import json
import secrets
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise
from typing import Any, NamedTuple

import numpy as np

from tdgame.core.agent import Agent
from tdgame.core.arrays import Ints
from tdgame.core.errors import InputError
from tdgame.core.game import Game
from tdgame.core.player import Player
from tdgame.core.settings import checked, whole
from tdgame.core.task import Task
from tdgame.evaluation.match import BATCH, Match, Play, play_match
from tdgame.evaluation.openings import fair_openings, is_mixed, needs_openings
from tdgame.lookup.agents import AgentLike, from_model, load
from tdgame.parallel.pool import count_workers, parallel_map
from tdgame.plugins.registry import blame
from tdgame.search.evaluator import Evaluator

DEFAULT_GAMES = 1000
_JOBS = 8  # at least, so that a short tournament of slow agents also keeps the workers busy
_QUICK_JOB = 256  # pairs of games at least, if so quick that fewer would wait on Python
_WORTH_PROCESSES = 6.0  # seconds of work
_TRIALS = 2, 10, 40, 200  # games, to time a sample by; the first may be slowed by compiling
_SAMPLE_SECONDS = 6.0  # so that a bare `train`, which ends with a sample, takes under a minute


class Part(NamedTuple):
    """Some of the games between two agents."""

    pairing: tuple[int, int]
    match: Match
    record: str  # a line of JSON for each game, if asked for


@dataclass
class _Entrant:
    """An agent, which reaches another process as its model or its name."""

    agent: Agent
    typed: bool

    def __reduce__(self) -> tuple[Any, ...]:
        agent = self.agent
        if agent.model:
            return _rebuilt, (agent.name, agent.task, agent.model, agent.options.as_dict())
        return (_rebuilt, (agent.name, agent.task)) if self.typed else (_Entrant, (agent, False))


def _rebuilt(name: str, task: Task, model: Any = None, options: Any = None) -> _Entrant:
    agent = from_model(model, task, options) if model else load(name, task)
    agent.name = name
    return _Entrant(agent, True)


class _Job(NamedTuple):
    pairing: tuple[int, int]
    a: _Entrant
    b: _Entrant
    openings: Ints  # a row for each pair of games, which may be empty
    seed: tuple[int, ...]
    record: bool


class RoundRobin:
    """Checks its arguments when made, so that `play` starts only on work that can finish."""

    def __init__(
        self,
        task: Task,
        agents: Sequence[AgentLike],
        games: Any,
        seed: Any,
        workers: int | None,
        cluster: str | None = None,
    ) -> None:
        games = DEFAULT_GAMES if games is None else checked("games", games, whole(1, 10**7))
        self.task, self.games = task, games + games % 2
        self.seed = checked("seed", secrets.randbits(32) if seed is None else seed, whole(0, 2**63))
        self._entrants = [_Entrant(load(a, task), not isinstance(a, Agent)) for a in agents]
        self.agents = [entrant.agent for entrant in self._entrants]
        self.workers, self.cluster = count_workers(workers, cluster), cluster
        self.pairings = list(combinations(range(len(agents)), 2))

    def play(self, *, record: bool = False) -> Iterator[Part]:
        task, jobs = self.task, list(self._jobs(record))
        compiled = isinstance(task, Game) and task.rules.compiled
        if self.cluster or (compiled and not any(agent.holds_gil for agent in self.agents)):
            yield from parallel_map(_play, jobs, self.workers, self.cluster)
            return
        # Python gains nothing from threads, and processes repay their start only in a long run.
        began = time.perf_counter()
        for done, job in enumerate(jobs, 1):
            yield _play(job)
            seconds_left = (time.perf_counter() - began) / done * (len(jobs) - done)
            if seconds_left > _WORTH_PROCESSES and self._can_be_sent():
                yield from parallel_map(_play, jobs[done:], self.workers, processes=True)
                return

    def sample(self) -> Match:
        """Play a single match of `games`, or of as many as take a few seconds if that is fewer."""
        most, quick = self.games, all(map(_is_quick, self.agents))
        trials = [] if quick else [games for games in _TRIALS if games < most]
        for self.games, more in pairwise([*trials, most, 0]):
            began = time.process_time()
            match = self.match()
            seconds_for_more = (time.process_time() - began) * more / self.games
            if seconds_for_more > _SAMPLE_SECONDS and self.games > _TRIALS[0]:
                break
        return match

    def match(self) -> Match:
        """Play the games between two agents."""
        return Match.join([part.match for part in self.play()])

    def _can_be_sent(self) -> bool:
        """Say whether another process can rebuild the task and the agents."""
        return self.task.can_be_sent() and all(e.typed or e.agent.model for e in self._entrants)

    def _jobs(self, record: bool) -> Iterator[_Job]:
        pairs = self.games // 2
        size = min(-(-pairs * len(self.pairings) // _JOBS), BATCH)
        if all(map(_is_quick, self.agents)):
            size = max(size, _QUICK_JOB)
        unvarying = [needs_openings(agent) for agent in self.agents]
        for a, b in self.pairings:
            book: Ints = np.empty((pairs, 0), int)
            if unvarying[a] and unvarying[b] and isinstance(self.task, Game):
                book = fair_openings(self.task, pairs, np.random.default_rng([self.seed, a, b]))
            for at in range(0, pairs, size):
                entrants, seed = (self._entrants[a], self._entrants[b]), (self.seed, a, b, 1 + at)
                yield _Job((a, b), *entrants, book[at : at + size], seed, record)


def _is_quick(agent: Agent) -> bool:
    if not isinstance(agent, Player) or agent.holds_gil or not agent.game.rules.compiled:
        return False
    return not agent.options.depth if isinstance(agent, Evaluator) else is_mixed(agent)


def _play(job: _Job) -> Part:
    a, b, games = job.a.agent, job.b.agent, 2 * len(job.openings)
    task: Any = a.task
    try:
        if isinstance(task, Game):
            players = _as_player(a), _as_player(b)
            match = play_match(
                task, *players, games, job.seed, openings=job.openings, record=job.record
            )
        else:
            from tdgame.aec.actors import play_pairs  # Gymnasium is slow to import

            match = play_pairs(task, a, b, games, job.seed, record=job.record)
        lines = "".join(_record(a, b, match, number) for number in range(len(match.plays)))
    except Exception as error:  # its traceback would not leave a worker's process
        if fault := blame(error):
            raise fault from error
        raise
    match.plays = []
    return Part(job.pairing, match, lines)


def _as_player(agent: Agent) -> Player:
    if not isinstance(agent, Player):
        raise InputError(f"{agent.name} must be a tdgame.Player to play {agent.task.name}.")
    return agent


def _record(a: Agent, b: Agent, match: Match, number: int) -> str:
    plays, points = match.plays[number], float(match.points.flat[number])
    moves = list(_written(a.task, plays)) if isinstance(a.task, Game) else plays
    line = {"a": a.name, "b": b.name, "first": "ab"[number % 2], "points": points + 0.0}
    return json.dumps(line | {"moves": moves}) + "\n"


def _written(game: Game, plays: Sequence[Play]) -> Iterator[dict[str, Any]]:
    state = game.start
    for by_a, roll, after in plays:
        yield {
            "player": "a" if by_a else "b",
            "roll": game.rolls[roll].name or None,
            "move": game.notation.write_move(state, roll, after),
            "after": game.notation.write_position(after),
        }
        state = after
