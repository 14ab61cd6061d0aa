"""What is installed, and what the user has trained."""

import dataclasses
import inspect
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tdgame.api.show import summary
from tdgame.core.agent import Learner
from tdgame.core.errors import InputError
from tdgame.core.options import Options
from tdgame.plugins import registry
from tdgame.plugins.tracebacks import one_line
from tdgame.storage import store


@dataclass
class Item:
    name: str
    about: str = ""
    settings: dict[str, dict[str, Any]] = field(default_factory=dict)  # `default` and `meaning`
    options: dict[str, Any] = field(default_factory=dict)  # a game's, with their defaults
    learns: bool = False
    broken: str | None = None  # why it does not load


@dataclass
class Catalogue:
    games: list[Item]
    tasks: list[str]  # Gymnasium's ids for the textbook's tasks, and for any plugin's
    agents: list[Item]
    models: list[dict[str, Any]]  # the latest first
    folder: Path

    def as_json(self) -> dict[str, Any]:
        return dataclasses.asdict(self) | {"folder": str(self.folder)}


def catalogue() -> Catalogue:
    """List the games, the small tasks, the agents with their settings, and the user's models."""
    models, seen = [], set()
    for path, model in store.saved_models():
        key = model.task, repr(sorted(model.options.items()))
        models.append(summary(path, model) | {"trained": bool(model.run) and key not in seen})
        seen |= {key} if model.run else set()
    games, agents = _items(registry.GAMES, _game), _items(registry.AGENTS, _agent)
    return Catalogue(games, _tasks(), agents, models, store.home() / "models")


def _items(group: str, describe: Callable[[str], Item]) -> list[Item]:
    items = []
    for name in registry.installed(group):
        try:
            items.append(describe(name))
        except InputError as error:
            items.append(Item(name, broken=str(error)))
        except Exception as error:  # a plugin can fail in any way
            items.append(Item(name, broken=one_line(error)))
    return items


def _game(name: str) -> Item:
    kind = registry.game_class(name)  # building a Board would compile it
    return Item(name, _first_line(kind), options=Options.of_call(kind, (), {}).defaults_as_json())


def _agent(name: str) -> Item:
    kind = registry.find_agent(name)
    settings = {
        f.name.rstrip("_"): {"default": f.default, "meaning": f.metadata["meaning"]}
        for f in dataclasses.fields(kind.Options)
    }
    return Item(name, _first_line(kind), settings, learns=issubclass(kind, Learner))


def _tasks() -> list[str]:
    import gymnasium

    import tdgame.envs  # noqa: F401 - registers them

    return [
        name
        for name, spec in gymnasium.registry.items()
        if not str(spec.entry_point).startswith("gymnasium.") and spec.namespace
    ]


def _first_line(described: object) -> str:
    return inspect.cleandoc(described.__doc__ or "").partition("\n")[0]
