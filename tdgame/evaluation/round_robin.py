"""Plays the matches of a round robin, in jobs whose results do not depend on who runs them."""

from __future__ import annotations

import time
from collections.abc import Generator, Iterator, Sequence
from functools import cache, partial
from itertools import combinations, pairwise
from operator import methodcaller
from typing import Any, NamedTuple

import numpy as np

from tdgame.core.agent import Agent
from tdgame.core.arrays import Ints
from tdgame.core.game import Game
from tdgame.core.player import Player
from tdgame.core.run import choose_seed
from tdgame.core.settings import checked, whole
from tdgame.core.task import Task
from tdgame.cube.players import cubeful
from tdgame.cube.rules import Cube
from tdgame.evaluation.cube_match import play_with_cube
from tdgame.evaluation.entrants import Entrant
from tdgame.evaluation.match import BATCH, Match, play_match
from tdgame.evaluation.openings import is_mixed, needs_openings, openings_for
from tdgame.evaluation.record import record_lines
from tdgame.evaluation.referee import Discipline
from tdgame.evaluation.timed import Timed
from tdgame.lookup.agents import AgentLike
from tdgame.lookup.twins import twin_game
from tdgame.parallel.pool import count_workers, parallel_map
from tdgame.plugins.tracebacks import blame
from tdgame.search.effort import looks_ahead
from tdgame.search.evaluator import Evaluator

DEFAULT_GAMES = 1000
_JOBS = 8  # at least, so that a short tournament of slow agents also keeps the workers busy
_QUICK_JOB = 256  # pairs of games at least, if so quick that fewer would wait on Python
_SERIAL_JOB = 50  # pairs at most for an entry that moves one game at a time, so that some end soon
_WORTH_PROCESSES = 6.0  # seconds of work
_TRIALS = 2, 10, 40, 200  # games, to time a sample by; the first may be slowed by compiling
_SAMPLE_SECONDS = 6.0  # so that a bare `train`, which ends with a sample, takes under a minute


class Part(NamedTuple):
    """Some of the games between two agents."""

    pairing: tuple[int, int]
    match: Match
    record: str  # a line of JSON for each game, if asked for


class _Job(NamedTuple):
    pairing: tuple[int, int]
    a: Entrant
    b: Entrant
    openings: Ints  # a row for each pair of games, which may be empty
    seed: tuple[int, ...]
    task: Task
    record: bool
    on_twin: bool
    discipline: Discipline | None
    solo: bool
    cube: Cube | None


class RoundRobin:
    """Checks its arguments when made, so that `play` starts only on work that can finish."""

    solo = False  # see `seating`

    def __init__(
        self,
        task: Task,
        agents: Sequence[AgentLike],
        games: Any,
        seed: Any,
        workers: int | None,
        cluster: str | None = None,
        discipline: Discipline | None = None,
        cube: Cube | None = None,
    ) -> None:
        """With `discipline`, faults are forfeits, and others' agents get processes of their own.

        `cube` is that of a first game. If it has a length, `games` counts matches.
        """
        games = DEFAULT_GAMES if games is None else checked("games", games, whole(1, 10**7))
        self.name, self.games = task.name, games + games % 2
        self.task = twin_game(task) or task  # whose rules are faster, and can be searched
        self._on_twin, self._discipline = self.task is not task, discipline
        self.seed = choose_seed(seed)
        self.workers, self.cluster = count_workers(workers, cluster), cluster
        processes = -(-2 * self.workers // len(agents)) if discipline else 0
        quiet = discipline is None or discipline.quiet
        self._entrants = [Entrant.of(agent, task, self.task, processes, quiet) for agent in agents]
        self.agents = [entrant.agent for entrant in self._entrants]
        self.cube = cube
        for agent in self.agents:
            if cube and isinstance(agent, Player):
                cubeful(agent).check(cube)
        self._isolated = [agent for agent in self.agents if isinstance(agent, Timed)]
        self.pairings = list(combinations(range(len(agents)), 2))

    def play(self, *, record: bool = False) -> Generator[Part, None, None]:
        try:
            if self._isolated:
                starters = min(self.workers, count_workers(None))
                list(parallel_map(methodcaller("start"), self._isolated, starters))
            yield from self._run(list(self._jobs(record)))
        finally:
            for agent in self._isolated:
                agent.close()

    def _run(self, jobs: list[_Job]) -> Iterator[Part]:
        task = self.task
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
        most, quick = self.games, all(map(is_quick, self.agents))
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
        return self.task.can_be_sent() and all(entrant.can_be_sent for entrant in self._entrants)

    def _round(self, pairing: tuple[int, int]) -> int:
        """An agent has at most one match in a round. The matches of a round share openings."""
        return sum(pairing) % len(self.agents)

    def _jobs(self, record: bool) -> Iterator[_Job]:
        pairs, pairings = self.games // 2, self.pairings
        size = min(-(-pairs * len(pairings) // _JOBS), BATCH)
        if all(map(is_quick, self.agents)):
            size = max(size, _QUICK_JOB)
        if self._isolated:
            pairings = sorted(pairings, key=self._round)  # so that jobs seldom wait for an entry
        openings = cache(lambda number: openings_for(self.task, pairs, (self.seed, 0, number)))
        job = partial(
            _Job,
            task=self.task,
            record=record,
            on_twin=self._on_twin,
            discipline=self._discipline,
            solo=self.solo,
            cube=self.cube,
        )
        unvarying = [needs_openings(agent) for agent in self.agents]
        for a, b in pairings:
            book: Ints = np.empty((pairs, 0), int)
            if unvarying[a] and unvarying[b]:
                book = openings(self._round((a, b)))
            entrants = self._entrants[a], self._entrants[b]
            is_serial = any(not getattr(e.agent, "takes_batches", True) for e in entrants)
            step = min(size, _SERIAL_JOB) if is_serial else size
            for at in range(0, pairs, step):
                seed, lines = (self.seed, a, b, 1 + at), book[at : at + step]
                yield job((a, b), entrants[0], entrants[1], lines, seed)


def is_quick(agent: Agent) -> bool:
    if not isinstance(agent, Player) or agent.holds_gil or not agent.game.rules.compiled:
        return False
    return not looks_ahead(agent.options) if isinstance(agent, Evaluator) else is_mixed(agent)


def _play(job: _Job) -> Part:
    task, a, b, games = job.task, job.a.agent, job.b.agent, 2 * len(job.openings)
    play: Any = partial(play_match, openings=job.openings, solo=job.solo)
    if job.cube:
        play = partial(play_with_cube, cube=job.cube)
    elif not isinstance(task, Game):
        from tdgame.evaluation.external_match import play_pairs  # Gymnasium imports slowly

        play = partial(play_pairs, openings=job.openings)
    try:
        match: Match = play(
            task, a, b, games, job.seed, record=job.record, discipline=job.discipline
        )
        lines = record_lines(task, (a.name, b.name), match, job.on_twin)
    except Exception as error:  # its traceback would not leave a worker's process
        if fault := blame(error):
            raise fault from error
        raise
    for agent in a, b:
        if isinstance(agent, Timed) and len(match.forfeits) < games:
            agent.finished_a_game()
    match.plays, match.forfeits = [], {}
    return Part(job.pairing, match, lines)
