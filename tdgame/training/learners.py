"""Finds the learner that a run names, and the model that it resumes."""

import inspect
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from tdgame.core.agent import Learner
from tdgame.core.errors import InputError
from tdgame.core.paths import typed_path
from tdgame.core.settings import Spec, canonical_key
from tdgame.core.task import Task
from tdgame.lookup.agents import load
from tdgame.lookup.models import listed, task_of
from tdgame.plugins import registry
from tdgame.storage.model import Model
from tdgame.storage.store import find_saved

LearnerLike = str | os.PathLike[str] | type[Learner]


class Choice(NamedTuple):
    name: str  # what its models call it
    source: str | type[Learner]  # what finds it again
    kind: type[Learner]
    given: dict[str, Any]  # the settings that were asked for


def file_to_resume(name: str | os.PathLike[str], task: Task) -> Path:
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


def choose_learner(
    task: Task,
    learner: LearnerLike | None,
    settings: Mapping[str, Any] | None = None,
    earlier: Model | None = None,
) -> Choice:
    """Find the learner that is named, or else that of the model to resume, or the task's usual."""
    if isinstance(learner, type):
        source: Any = learner
        name, given = Spec(f"{learner.__module__}.{learner.__name__}", {})
    else:
        usual = earlier.agent if earlier else task.default_learner
        name, given = Spec.parse(os.fspath(learner or usual))
        name = source = str(typed_path(name).resolve()) if registry.is_file(name) else name.lower()
    given |= given_settings(settings or {})
    if earlier:
        # The user's own code runs only if they name it, and it may have moved.
        installed = registry.installed(registry.AGENTS)
        if (
            name != earlier.agent
            if earlier.agent in installed
            else not learner or name in installed
        ):
            raise InputError(
                f"That model was trained by {earlier.agent}. Resume with that --agent."
            )
        given = earlier.settings | given
    return Choice(name, source, find_learner(source, task), given)


def given_settings(keywords: Mapping[str, Any]) -> dict[str, Any]:
    return {canonical_key(key): value for key, value in keywords.items() if value is not None}


def find_learner(name: str | type[Learner], task: Task) -> type[Learner]:
    kind: type = registry.find_agent(name) if isinstance(name, str) else name
    if not issubclass(kind, Learner):
        raise InputError(f"{name} plays but does not learn. Try --agent {task.default_learner}.")
    if inspect.isabstract(kind := kind.for_task(task)):
        raise InputError(f"{name} must define {' and '.join(sorted(kind.__abstractmethods__))}.")
    return kind
