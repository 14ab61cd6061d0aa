"""Grades the games in files."""

import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from tdgame.analysis.files import analyse_files, list_files
from tdgame.analysis.report import Analysis
from tdgame.api.hint import find_adviser
from tdgame.core.agent import Agent
from tdgame.core.errors import InputError
from tdgame.lookup.agents import AgentLike
from tdgame.lookup.models import find_task_for
from tdgame.lookup.tasks import find_game
from tdgame.parallel.pool import count_workers

File = str | os.PathLike[str]


def analyse(
    game: Any,
    files: File | Iterable[File],
    agent: AgentLike | None = None,
    *,
    workers: int | None = None,
    options: Mapping[str, Any] | None = None,
) -> list[Analysis | InputError]:
    """Grade every move and cube action in match files, records or lists of moves.

    A folder stands for its files. A bad file gives an InputError in its place.
    """
    return list(analyses(game, files, agent, workers=workers, options=options))


def analyses(
    game: Any,
    files: File | Iterable[File],
    agent: AgentLike | None = None,
    *,
    workers: int | None = None,
    options: Mapping[str, Any] | None = None,
) -> Iterator[Analysis | InputError]:
    """Yield what `analyse` returns, each file as soon as it is done."""
    rules = find_game(find_task_for(game, options, agent), "analyse")
    if rules.players != 2:
        raise InputError(f"analyse reads games for two players, and {rules.name} is not one.")
    given = [files] if isinstance(files, str | os.PathLike) else files
    names = list_files(os.fspath(file) for file in given)
    if not names:
        raise InputError("Name a file to analyse.")
    player, by_name = find_adviser(rules, agent), not isinstance(agent, Agent)
    return analyse_files(player, names, count_workers(workers), by_name=by_name)
