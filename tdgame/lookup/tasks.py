"""Turns a TASK argument, a name or an environment object, into a task."""

from collections.abc import Mapping
from typing import Any

from tdgame.board.board import Board
from tdgame.core.errors import InputError
from tdgame.core.game import Game
from tdgame.core.task import Task
from tdgame.plugins import registry


def find_task(task: Any, options: Mapping[str, Any] | None = None) -> Task:
    if isinstance(task, str) and (
        registry.is_file(task) or task.strip().lower() in registry.installed(registry.GAMES)
    ):
        return registry.find_game(task, options)
    if issubclass(task if isinstance(task, type) else type(task), Board):
        return registry.adopt_board(task, options)
    if isinstance(task, Game):
        registry.adopt_game(task)
    if isinstance(task, Task):
        if not options or options == task.options:
            return task
        if task.source is None:
            raise InputError(
                f"This {task.name} is already made. Pass the options when you make it."
            )
        return find_task(task.source, {**task.options, **options})
    # Only now are Gymnasium and PettingZoo worth their import time.
    from tdgame.lookup.environments import find_environment

    return find_environment(task, options or {})


def find_game(task: Any, purpose: str, options: Mapping[str, Any] | None = None) -> Game:
    """Find a task whose rules are known, or say that `purpose` needs them."""
    found = find_task(task, options)
    if not isinstance(found, Game):
        raise needs_rules(purpose, found)
    return found


def needs_rules(purpose: str, task: Task) -> InputError:
    return InputError(
        f"{purpose} needs a game's rules, and {task.name} is an environment that can only "
        "be stepped. See the games with: tdgame list"
    )
