"""A task's environment."""

from typing import Any

from tdgame.adapters.adapter import adapter_for
from tdgame.lookup.tasks import find_task


def env(game: Any, render_mode: str | None = None, **options: Any) -> Any:
    """Return a new PettingZoo AEC environment for a game's name, its file, or a PettingZoo id.

    `render_mode` is "ansi", "human" or "rgb_array". `options` are the game's own.
    """
    return adapter_for(find_task(game, options)).make_env(render_mode)
