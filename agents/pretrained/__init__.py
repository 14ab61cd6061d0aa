"""The models that ship with the package. docs/training.md has the command that made each."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from tdgame.core.agent import Agent
from tdgame.core.errors import InputError
from tdgame.core.game import Game
from tdgame.core.player import Player
from tdgame.core.task import Task
from tdgame.plugins.registry import find_agent
from tdgame.search.evaluator import SearchOptions
from tdgame.storage.model import Model

_read = cache(Model.read)


class Pretrained(Player):
    """A strong self-taught player for each built-in game."""

    Options = SearchOptions

    @classmethod
    def create(cls, task: Task, options: Mapping[str, Any]) -> Agent:
        is_usual = task.known_by_name and not task.options
        names = [task.name, task.relative] if isinstance(task, Game) and is_usual else []
        for name in filter(None, names):
            if (file := Path(__file__).with_name(f"{name}.safetensors")).is_file():
                model = _read(file)
                agent = find_agent(model.agent).load(task, model, options)
                agent.model, agent.file = model, file
                return agent
        name = task.name + " with these options" * bool(task.options)
        raise InputError(
            f"No pretrained agent plays {name}. Make your own: {task.command('train')}"
        )
