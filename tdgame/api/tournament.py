"""A round robin, with its ratings."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, nullcontext
from typing import Any

from tdgame.core.errors import InputError
from tdgame.core.paths import check_distinct, typed_path
from tdgame.cube.rules import starting_cube
from tdgame.evaluation.record import RecordFile
from tdgame.evaluation.referee import Discipline
from tdgame.evaluation.round_robin import RoundRobin
from tdgame.evaluation.tournament import Tournament, hold
from tdgame.lookup.agents import AgentLike
from tdgame.lookup.models import find_task_for

MAX_AGENTS = 50


def tournament(
    game: Any,
    agents: Sequence[AgentLike],
    *,
    games: int | None = None,
    cube: bool = False,
    jacoby: bool = False,
    match: int | str | None = None,
    move_time: str | float | None = None,
    seed: int | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    plot: str | os.PathLike[str] | None = None,
    record: str | os.PathLike[str] | None = None,
    options: Mapping[str, Any] | None = None,
    on_progress: Callable[[int, int], None] | None = None,
) -> Tournament:
    """Play `games` (1,000) between every two agents, and rate them.

    With `cube` they play for money, and with `match` each of the `games` is a match of that length.
    An agent forfeits a game if it fails, or takes longer than `move_time` for a move.
    The result depends on `seed`, and not on `workers` or `cluster`. `on_progress` hears how many
    games are done, and of how many.
    """
    task = find_task_for(game, options, *agents)
    if task.kind == "gymnasium":
        raise InputError(f"{task.name} has one player. Compare learners on it with: tdgame compare")
    if isinstance(agents, str) or not 2 <= len(agents) <= MAX_AGENTS:
        raise InputError(f"A tournament needs from 2 to {MAX_AGENTS} agents, such as: mcts random")
    if plot is not None:
        from tdgame.plots.figure import check_file

        check_file(plot)
    check_distinct(record=record, plot=plot)
    discipline = Discipline.of(move_time)
    stakes = starting_cube(task, cube, jacoby, match)
    event = RoundRobin(task, agents, games, seed, workers, cluster, discipline, stakes)
    with nullcontext() if record is None else closing(RecordFile(typed_path(record))) as file:
        result = hold(event, file, on_progress or (lambda done, total: None))
    if plot is not None:
        from tdgame.plots.tournament import draw_tournament

        draw_tournament(result, plot)
    return result
