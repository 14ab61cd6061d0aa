"""A task's environment."""

from typing import Any

from tdgame.aec.external import ExternalGame
from tdgame.aec.game_env import GameEnv
from tdgame.core.errors import InputError
from tdgame.core.game import Game
from tdgame.lookup.tasks import find_task


def env(game: Any, render_mode: str | None = None, **options: Any) -> Any:
    """Return a new PettingZoo AEC environment for a game's name, its file, or a PettingZoo id.

    `render_mode` is "ansi", "human" or "rgb_array". `options` are the game's own.
    """
    task = find_task(game, options)
    if isinstance(task, Game):
        return GameEnv(task, render_mode)
    if isinstance(task, ExternalGame) and isinstance(game, str):
        return ExternalGame.from_id(task.name, {**task.options, "render_mode": render_mode}).env
    raise InputError(
        f"{task.name} is not a game's name. Make a Gymnasium task with gymnasium.make."
    )
