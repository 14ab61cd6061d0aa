"""Tries an agent as a tournament would, so that its author learns of a forfeit beforehand."""

import time

import numpy as np

from tdgame.core.errors import InputError
from tdgame.core.run import write_duration
from tdgame.core.task import Task
from tdgame.evaluation.match import Match
from tdgame.evaluation.referee import Discipline
from tdgame.evaluation.round_robin import RoundRobin
from tdgame.evaluation.tournament import reasons
from tdgame.lookup.agents import AgentLike
from tdgame.plugins.check import Report

_ROUNDS = 2, 20  # games, before all of them: a hang is found soon, and a slow agent plays fewer
_SECONDS = 20


def check_agent(task: Task, agent: AgentLike, games: int, move_time: str | float | None) -> Report:
    if task.players == 1:
        raise InputError(f"{task.name} has one player. Try the agent with: tdgame evaluate")
    discipline = Discipline.of(move_time)._replace(quiet=False)
    sizes = [size for size in _ROUNDS if size < games] + [games]
    for size, more in zip(sizes, [*sizes[1:], 0], strict=True):
        event = RoundRobin(task, [agent, "random"], size, 0, 1, discipline=discipline)
        began, match = time.perf_counter(), event.match()
        conduct = match.conduct[0]
        seconds = min(time.perf_counter() - began, 2 * conduct.seconds)  # without loading it
        if conduct.forfeits or seconds * more / size > _SECONDS:
            break
    report = Report(task.name, agent=event.agents[0].name, games=match.games, turns=conduct.moves)
    report.faults = [
        f"{reason.cause.capitalize()}, in {reason.games} of {match.games} games. {reason.example}"
        for reason in reasons(conduct)
    ]
    if report.ok:
        report.notes = [
            _score(match),
            f"A move takes it {write_duration(conduct.seconds / max(conduct.moves, 1))}.",
        ]
    return report


def _score(match: Match) -> str:
    won, drew, lost = (int((np.sign(match.points) == sign).sum()) for sign in (1, 0, -1))
    return f"Against random it won {won}, drew {drew} and lost {lost}."
