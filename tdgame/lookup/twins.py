"""A built-in game and its twin in PettingZoo, which has the same rules, observations and actions.

The game's class names the twin's id in its attribute `twin`.
"""

from tdgame.core.game import Game
from tdgame.core.task import Task
from tdgame.plugins import registry


def twin_game(task: Task) -> Game | None:
    """Return our own game for a PettingZoo environment that is exactly as its id makes it."""
    if task.kind != "pettingzoo" or not task.known_by_name or task.options:
        return None
    for name, point in registry.installed(registry.GAMES).items():
        if point.module.startswith("tdgame.") and getattr(point.load(), "twin", "") == task.name:
            return registry.find_game(name)
    return None


def twin_name(task: Task) -> str | None:
    """Return the TASK argument for the twin, from either side."""
    if game := twin_game(task):
        return game.name
    is_ours = type(task).__module__.startswith("tdgame.") and not task.options
    return getattr(task, "twin", None) if is_ours else None
