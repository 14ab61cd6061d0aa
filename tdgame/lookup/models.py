"""Matches a model with the task that it was made for."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from tdgame.core.errors import InputError
from tdgame.core.options import write_options
from tdgame.core.paths import typed_path
from tdgame.core.settings import Spec
from tdgame.core.task import Task
from tdgame.lookup.tasks import find_task
from tdgame.plugins import registry
from tdgame.storage import store
from tdgame.storage.model import Model


def find_task_for(task: Any, options: Mapping[str, Any] | None, *agents: Any) -> Task:
    """Find a task by name, with the options of the first model in `agents`, then `options`.

    A first agent of None stands for the default one.
    """
    if not isinstance(task, str):
        return find_task(task, options)
    if (own := next((model for model in _models(agents) if model.options), None)) is None:
        return find_task(task, options) if options else _as_trained(task, agents)
    with suppress(InputError):  # it may be a model of another task, which loading it will say
        found = find_task(task, {**own.options, **(options or {})})
        if found.name == own.task or own.differs_from(found) is None:
            return found
    return find_task(task, options)


def task_of(model: Model, given: Task | None) -> Task:
    """Return the task that a model is for. The file alone never causes an import of user code."""
    if given is None:
        if not model.known_by_name or registry.is_file(model.task) or ":" in model.task:
            raise InputError(
                f"This model is for {model.task}, which came from your own code. "
                'Name that task again, as in tdgame.load(path, task="./game.py").'
            )
        given = find_task(model.task, model.options)
    check_fit("That model", model.task, model.options, model.fingerprint, given)
    return given


def check_fit(
    who: str, name: str, options: Mapping[str, Any], fingerprint: Mapping[str, str], task: Task
) -> None:
    """Refuse an agent that was made for another task.

    In an environment it may be tried under other options, since it gives no advice there.
    """
    difference = task.differs_from(name, options, fingerprint)
    if difference is None or (difference == "options" and task.kind != "game"):
        return
    fact = {
        "name": f"plays {name}, not {task.name}",
        "options": f"was made for {name} with {listed(options)}, not with {listed(task.options)}",
        "rules": f"was made for other rules than {task.argument} has now",
    }[difference]
    raise InputError(f"{who} {fact}. Make one with: {task.command('train')}")


def no_model(task: Task) -> InputError:
    """Return the error for a task with no trained model, and say why a near one does not count."""
    near, why = _latest_named(task), ""
    if near and near.differs_from(task) == "options":
        why = f" with {listed(task.options)}. Your latest has {listed(near.options)}"
    elif near:
        why = ": your latest was trained on other rules"
    return InputError(
        f"No model plays {task.name} yet{why}. Make one with: {task.command('train')}"
    )


def model_file(name: str) -> Path:
    """Find a model by its path, or by its name in the user's folder."""
    path = typed_path(name)
    return path if path.is_file() else store.find_saved(name) or path


def listed(options: Mapping[str, Any]) -> str:
    return write_options(options) or "the default options"


def _latest_named(task: Task) -> Model | None:
    return next((m for _, m in store.saved_models() if m.run and m.task == task.name), None)


def _as_trained(name: str, agents: Sequence[Any]) -> Task:
    """If `trained` is wanted, and has only been trained with options, take the latest of those."""
    task = find_task(name)
    is_named = any(isinstance(a, str) and a.partition(":")[0].lower() == "trained" for a in agents)
    is_default = bool(agents) and agents[0] is None and task.kind != "game"
    latest = _latest_named(task) if is_named or is_default else None
    if not (latest and latest.options) or store.trained_models(task):
        return task
    logging.getLogger("tdgame").info("Using your latest model's %s.", listed(latest.options))
    return find_task(name, latest.options)


def _models(agents: Iterable[Any]) -> Iterable[Model]:
    """Yield the headers of those that are models. Loading the others will report their faults."""
    for agent in filter(None, agents):
        if not isinstance(agent, str | Path):
            yield from filter(None, [getattr(agent, "model", None)])
            continue
        typed = str(agent).strip()
        with suppress(InputError):
            name = typed if typed_path(typed).is_file() else Spec.parse(typed).name
            if name.lower() not in registry.installed(registry.AGENTS):
                yield Model.read(model_file(name), tensors=False)
