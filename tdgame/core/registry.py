"""Finds games and agents: by entry point, built-in or not, and in Python files."""

import hashlib
import importlib.util
import inspect
import sys
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from types import ModuleType
from typing import Any

from tdgame.core.agent import Agent, Learner
from tdgame.core.errors import InputError, unknown
from tdgame.core.game import Game

GAMES, AGENTS = "tdgame.games", "tdgame.agents"


@cache
def installed(group: str) -> dict[str, EntryPoint]:
    """Name what is installed, without importing it: a broken plugin harms only its own users."""
    return {point.name.lower(): point for point in entry_points(group=group)}


def is_file(name: str) -> bool:
    return name.strip().lower().endswith(".py")


def find_game(name: str) -> Game:
    name = name.strip()
    kind = _find(name, GAMES, "game", (Game,))
    game: Game = _instance(kind)
    if is_file(name):
        game.source, game.known_by_name = name, False
        game.name = getattr(game, "name", Path(name).stem)
    else:
        game.name = name.lower()
    return game


def find_agent(name: str) -> type[Agent] | type[Learner]:
    kind: type[Agent] | type[Learner] = _find(name.strip(), AGENTS, "agent", (Agent, Learner))
    return kind


@cache
def _instance(kind: type[Game]) -> Game:
    return kind()


def _find(name: str, group: str, noun: str, bases: tuple[type, ...]) -> Any:
    if is_file(name) and not Path(name).expanduser().is_file():
        raise InputError(f"There is no file {name}.")
    if not is_file(name) and name.lower() not in installed(group):
        raise unknown(noun, name, installed(group))
    try:
        if is_file(name):
            module = _import_file(Path(name).expanduser().resolve())
            defined = inspect.getmembers(module, inspect.isclass)
            found = [kind for _, kind in defined if kind.__module__ == module.__name__]
        else:
            found = [installed(group)[name.lower()].load()]
    except Exception as error:  # a plugin can fail in any way
        raise InputError(
            f"The {noun} {name} does not load: {type(error).__name__}: {error}"
        ) from error
    found = [kind for kind in found if inspect.isclass(kind) and issubclass(kind, bases)]
    if len(found) != 1:
        raise InputError(
            f"{name} must define one subclass of tdgame.{bases[0].__name__}, not {len(found)}."
        )
    return found[0]


@cache
def _import_file(path: Path) -> ModuleType:
    # Numba's cache finds functions by their module's name, so it is the same in every run.
    name = f"tdgame_plugin_{hashlib.sha256(bytes(path)).hexdigest()[:12]}"
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec is not None and spec.loader is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
