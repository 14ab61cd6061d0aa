"""Finds the learner that a run names, and the model that it resumes."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tdgame.core.agent import Learner
from tdgame.core.errors import InputError
from tdgame.core.paths import typed_path
from tdgame.core.settings import Spec
from tdgame.core.task import Task
from tdgame.lookup.agents import load
from tdgame.lookup.models import listed, task_of
from tdgame.plugins import registry
from tdgame.storage.model import Model
from tdgame.storage.store import find_saved


def model_file(name: str | os.PathLike[str], task: Task) -> Path:
    if (path := typed_path(name)).is_file():
        return path
    is_agent = str(name).strip().lower() in ("trained", "pretrained")
    return (load(name, task).file if is_agent else find_saved(str(name))) or path


def resumable(path: Path, task: Task) -> Model:
    model = Model.read(path)
    task_of(model, task)
    if model.run is None:
        raise InputError(f"{path} is an exact solution, so there is nothing to resume.")
    if model.differs_from(task):
        raise InputError(f"{path} was trained with {listed(model.options)}. Give the same.")
    return model


def learner_and_settings(
    task: Task, agent: str | None, settings: Mapping[str, Any], earlier: Model | None
) -> tuple[str, dict[str, Any]]:
    name, given = Spec.parse(agent or (earlier.agent if earlier else task.default_learner))
    name = name if registry.is_file(name) else name.lower()
    given |= {key.rstrip("_"): value for key, value in settings.items() if value is not None}
    if earlier is None:
        return name, given
    if name != earlier.agent or (registry.is_file(name) and not agent):
        raise InputError(f"That model was trained by {earlier.agent}. Resume with that --agent.")
    return name, earlier.settings | given


def find_learner(name: str, task: Task) -> type[Learner]:
    kind = registry.find_agent(name)
    if not issubclass(kind, Learner):
        raise InputError(f"{name} plays but does not learn. Try --agent {task.default_learner}.")
    return kind.for_task(task)
