"""Tests a game's rules, or an agent."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tdgame.board.source import AuthorError
from tdgame.core.errors import InputError
from tdgame.core.settings import checked, whole
from tdgame.lookup.agents import AgentLike
from tdgame.lookup.models import find_task_for
from tdgame.lookup.tasks import find_game
from tdgame.plugins import registry
from tdgame.plugins.check import Report, check_game


def check(
    game: Any,
    agent: AgentLike | None = None,
    *,
    games: int = 200,
    move_time: str | float | None = None,
    options: Mapping[str, Any] | None = None,
) -> Report:
    """Play up to `games` random games, and report the first fault of each kind.

    With an agent, test that instead: as a tournament would run it, against `random`.
    """
    games = checked("games", games, whole(1, 10**6))
    if agent is not None:
        from tdgame.evaluation.check import check_agent

        return check_agent(find_task_for(game, options, agent), agent, games, move_time)
    if move_time is not None:
        raise InputError("--move-time is for an agent. Name one: tdgame check GAME AGENT")
    name = game.strip().lower() if isinstance(game, str) else ""
    try:
        if registry.is_file(name) or name in registry.installed(registry.GAMES):
            found = registry.find_game(game, options, validated=False)
        else:
            found = find_game(game, "check", options)
    except AuthorError as fault:  # a Board plays a few games as it loads
        return Report(Path(name).stem or "The game", [str(fault)], stopped="fault")
    return check_game(found, games)
