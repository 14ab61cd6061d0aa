"""Turns a TASK argument, a name or an environment object, into a task."""

from collections.abc import Mapping
from typing import Any

from tdgame.core.errors import InputError
from tdgame.core.game import Game
from tdgame.core.task import Task
from tdgame.plugins import registry


def find_task(task: Any, options: Mapping[str, Any] | None = None) -> Task:
    if isinstance(task, str) and (
        registry.is_file(task) or task.strip().lower() in registry.installed(registry.GAMES)
    ):
        task = registry.find_game(task)
    elif isinstance(task, Game) and not type(task).__module__.startswith("tdgame."):
        from tdgame.plugins.validation import vet_game

        point = registry.installed(registry.GAMES).get(task.name)
        task.known_by_name = point is not None and point.module == type(task).__module__
        vet_game(task)
    if isinstance(task, Task):
        if options and options != task.options:
            raise InputError(f"{task.name} takes no options. Leave out {', '.join(options)}.")
        return task
    # Only now are Gymnasium and PettingZoo worth their import time.
    from tdgame.lookup.environments import find_environment

    return find_environment(task, options or {})


def find_game(task: Any, purpose: str) -> Game:
    """Find a task whose rules are known, or say that `purpose` needs them."""
    found = find_task(task)
    if not isinstance(found, Game):
        raise InputError(
            f"{purpose} needs a game's rules, and {found.name} is an environment that can only "
            "be stepped. See the games with: tdgame list"
        )
    return found
