"""Turns an AGENT argument, a name or a model file, into an agent."""

import logging
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tdgame.core.agent import Agent, Learner
from tdgame.core.errors import InputError, unknown
from tdgame.core.paths import typed_path
from tdgame.core.settings import Spec
from tdgame.core.task import Task
from tdgame.lookup.models import check_fit, find_task_for, model_file, no_model, task_of
from tdgame.plugins import registry
from tdgame.storage import store
from tdgame.storage.model import Model

AgentLike = Agent | str | os.PathLike[str]
_LOG = logging.getLogger("tdgame")


def load(agent: AgentLike, task: Any = None, **options: Any) -> Agent:
    """Return the agent in a model file, or the one of that name for `task`.

    `options` are those that may follow the name, so these are the same:
    `load("pretrained:depth=1", "backgammon")` and `load("pretrained", "backgammon", depth=1)`.
    """
    task = None if task is None else find_task_for(task, None, agent)
    if isinstance(agent, Agent):
        if task and task is not (own := agent.task):
            check_fit(agent.name, own.name, own.options, own.fingerprint, task)
        return agent
    typed = os.fspath(agent).strip()
    spec = Spec(typed, {}) if typed_path(typed).is_file() else Spec.parse(typed)
    found = _find(spec.name, task, spec.settings | options)
    found.name = typed
    return found


def default_agent(task: Task, *, advice: bool = False) -> str:
    """Name the agent for when none is given. Advice prefers `pretrained` to `trained`.

    An unfinished run is chosen only if there is nothing else.
    """
    if advice and has_pretrained(task):
        return "pretrained"
    models = store.trained_models(task)
    finished = next((path for path, model in models if model.is_finished), None)
    other = finished.stem if finished else "pretrained" if has_pretrained(task) else None
    if other is None or (models and models[0][1].is_finished):
        return "trained"  # if there is none, loading it says how to make one
    if models:
        _LOG.info("Using %s, since trained is %s.", other, describe_file(*models[0]))
    return other


def describe_file(path: Path, model: Model) -> str:
    """Say which file a trained model is, and how long it learned."""
    assert model.run
    run = model.run
    state = "" if run.finished else f", unfinished at {run.fraction:.0%}"
    return f"{path.name} ({run.episodes:,} episodes in {run.seconds:,.1f} s{state})"


def has_pretrained(task: Task) -> bool:
    try:
        load("pretrained", task)
    except InputError:
        return False
    return True


def from_model(model: Model, task: Task | None, options: Mapping[str, Any]) -> Agent:
    task = task_of(model, task)
    agent = maker_of(model, task).load(task, model, options)
    agent.model, agent.name = model, model.agent
    return agent


def maker_of(model: Model, task: Task) -> type[Agent] | type[Learner]:
    if model.agent not in registry.installed(registry.AGENTS):
        raise InputError(f"This model was made by {model.agent!r}. Install that agent to use it.")
    kind = registry.find_agent(model.agent)
    return kind.for_task(task) if issubclass(kind, Learner) else kind


def _find(name: str, task: Task | None, options: Mapping[str, Any]) -> Agent:
    names = ["trained", *registry.installed(registry.AGENTS)]
    if name.lower() not in names and not registry.is_file(name):
        path = model_file(name)
        if not (path.suffix or path.parent.name or path.is_file()):
            raise unknown("agent", name, names)
        return _from_file(path, task, options)
    if task is None:
        raise InputError(f'Say what {name} should play, as in tdgame.load("{name}", "backgammon").')
    if name.lower() == "trained":
        if not (models := store.trained_models(task)):
            raise no_model(task)
        latest, header = models[0]
        agent = _from_file(latest, task, options)
        level = logging.INFO if header.is_finished else logging.WARNING
        _LOG.log(level, "trained is %s.", describe_file(latest, header))
        return agent
    kind = registry.find_agent(name)
    if issubclass(kind, Learner):
        raise InputError(
            f"{name} is a learner. Run `{task.command('train', '--agent', name)}`, "
            "then use the agent `trained`."
        )
    return kind.create(task, options)


def _from_file(path: Path, task: Task | None, options: Mapping[str, Any]) -> Agent:
    agent = from_model(Model.read(path), task, options)
    agent.file = path
    return agent
