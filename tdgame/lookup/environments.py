"""Decides what kind of task an environment, or its id, is."""

from collections.abc import Mapping
from typing import Any

import pettingzoo
from pettingzoo import AECEnv, ParallelEnv

import tdgame.envs  # noqa: F401 - registers our own ids
from tdgame.aec.external import ExternalGame
from tdgame.aec.game_env import GameEnv, is_plain
from tdgame.core.errors import InputError, unknown
from tdgame.core.task import Task
from tdgame.gym.task import GymTask, import_module
from tdgame.plugins import registry


def find_environment(task: Any, options: Mapping[str, Any]) -> Task:
    if isinstance(task, str):
        return _from_id(task.strip(), options)
    if isinstance(task, ParallelEnv):
        raise InputError(
            "The players of a ParallelEnv move at the same time. tdgame needs an AEC environment "
            "in which two players take turns."
        )
    if not isinstance(task, AECEnv):
        return GymTask.find(task, options)
    if options:
        raise InputError("An environment object takes no options. Pass them when you make it.")
    if isinstance(task, GameEnv) and is_plain(task):
        return task.game
    return ExternalGame.from_object(task)


def _from_id(typed: str, options: Mapping[str, Any]) -> Task:
    module, _, name = typed.rpartition(":")
    if module:
        import_module(module)
    if (spec := _find_spec(name)) is None:
        return GymTask.find(typed, options)
    if spec.entry_point is GameEnv:
        return registry.find_game(spec.kwargs["game"], options)
    return ExternalGame.from_id(spec.id, options, module)


def _find_spec(typed: str) -> pettingzoo.EnvSpec | None:
    """Find an id in any letter case, with - or _. A version and a namespace are optional."""
    specs = sorted(pettingzoo.aec_registry.values(), key=lambda spec: spec.version or 0)
    ids = {spec.id: spec for spec in specs}
    names = {spec.id.removesuffix(f"-v{spec.version}"): spec for spec in specs}
    for known in ids, names:
        for name, spec in reversed(known.items()):
            if _folded(typed) in (_folded(name), _folded(name.rpartition("/")[2])):
                return spec
    theirs = {_folded(spec.namespace or "") for spec in specs} - {"tdgame", ""}
    if "/" in typed and _folded(typed.partition("/")[0]) in theirs:
        raise unknown("PettingZoo id", typed, ids)
    return None


def _folded(name: str) -> str:
    return name.lower().replace("_", "-")
