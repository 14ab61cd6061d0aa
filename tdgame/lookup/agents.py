"""Turns an AGENT argument, a name or a model file, into an agent."""

import logging
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from tdgame.core.agent import Agent, Learner
from tdgame.core.errors import InputError, unknown
from tdgame.core.game import Game
from tdgame.core.paths import typed_path
from tdgame.core.settings import Spec
from tdgame.core.task import Task
from tdgame.lookup.models import check_fit, find_task_for, model_file, no_model, task_of
from tdgame.lookup.tasks import find_task
from tdgame.lookup.twins import twin_game, twin_name
from tdgame.plugins import registry
from tdgame.plugins.act import from_function, seated
from tdgame.plugins.guard import guarded
from tdgame.plugins.program import Program, is_program, may_be_model, require_executable
from tdgame.storage import store
from tdgame.storage.model import Model

AgentLike = Agent | str | os.PathLike[str] | Callable[..., Any]
_LOG = logging.getLogger("tdgame")


def load(agent: AgentLike, task: Any = None, **options: Any) -> Agent:
    """Return the agent in a model file, or the one of that name for `task`.

    `options` are those that may follow the name, so these are the same:
    `load("pretrained:depth=1", "backgammon")` and `load("pretrained", "backgammon", depth=1)`.
    """
    task = None if task is None else find_task_for(task, None, agent)
    if isinstance(agent, Agent):
        if task and task is not (own := agent.task) and not _are_twins(task, own):
            check_fit(agent.name, own.name, own.options, own.fingerprint, task)
        return seated(guarded(agent), task or agent.task)
    if callable(agent):
        if task is None or isinstance(agent, type):
            raise InputError("Give an agent, or a function act(observation) and what it plays.")
        return from_function(task, agent)
    typed = os.fspath(agent).strip()
    spec = _spec(typed)
    found = _find(spec.name, task, spec.settings | options)
    found.name = typed
    return seated(guarded(found), task or found.task)


def is_third_party(agent: AgentLike) -> bool:
    """Say whether this names somebody else's code: a file, or an installed plugin."""
    if not isinstance(agent, str | os.PathLike):
        return False
    name, settings = _spec(os.fspath(agent).strip())
    if "learner" in settings:
        return True
    if point := registry.installed(registry.AGENTS).get(name.lower()):
        return not point.module.startswith("tdgame.")
    if name.lower() != "trained" and is_program(path := typed_path(name)):
        require_executable(path)
        return True
    return registry.is_file(name) and typed_path(name).is_file()


def default_agent(task: Task, *, advice: bool = False) -> str:
    """Name the agent for when none is given. Advice prefers `pretrained` to `trained`.

    An unfinished run, or a model that needs its learner named, is chosen only as a last resort.
    """
    if advice and has_pretrained(task):
        return "pretrained"
    models = store.trained_models(task)
    finished = next((p for p, model in models if model.is_finished and _is_installed(model)), None)
    other = finished.stem if finished else "pretrained" if has_pretrained(task) else None
    if other is None or (models and models[0][0] == finished):
        return "trained"  # if there is none, loading it says how to make one
    if models:
        _LOG.info("Using %s, since trained is %s.", other, describe_file(*models[0]))
    return other


def describe_file(path: Path, model: Model) -> str:
    """Say which file a trained model is, and how long it learned."""
    assert model.run
    run = model.run
    state = "" if run.finished else f", unfinished at {run.fraction:.0%}"
    state += "" if _is_installed(model) else f", by {Path(model.agent).name}"
    return f"{path.name} ({run.episodes:,} episodes in {run.seconds:,.1f} s{state})"


def has_pretrained(task: Task) -> bool:
    try:
        load("pretrained", task)
    except InputError:
        return False
    return True


def from_model(model: Model, task: Task | None, options: Mapping[str, Any]) -> Agent:
    is_for_twin = task is not None and model.task != task.name and model.task == twin_name(task)
    own = task_of(model, None if is_for_twin else task)
    agent = maker_of(model, own).load(own, model, options)
    agent.model, agent.name = model, model.agent
    return seated(guarded(agent), task or own)


def maker_of(model: Model, task: Task) -> type[Agent] | type[Learner]:
    if model.learner is None and not _is_installed(model):
        raise InputError(f"This model was made by {model.agent!r}. Install that agent to use it.")
    named = model.learner or model.agent
    kind: type[Agent] | type[Learner]
    kind = named if isinstance(named, type) else registry.find_agent(os.fspath(named))
    return kind.for_task(task) if issubclass(kind, Learner) else kind


def _is_installed(model: Model) -> bool:
    return model.agent in registry.installed(registry.AGENTS)


def _spec(typed: str) -> Spec:
    return Spec(typed, {}) if typed_path(typed).is_file() else Spec.parse(typed)


def _are_twins(a: Task, b: Task) -> bool:
    return a.kind != b.kind and twin_name(a) == b.name and twin_name(b) == a.name


def _program(path: Path, task: Task | None, options: Mapping[str, Any]) -> Agent:
    game = task and (twin_game(task) or task)
    if not isinstance(game, Game):
        raise InputError(
            f"{path} is a program, which needs a game whose positions have a notation."
        )
    if options:
        raise InputError(f"A program takes no settings. Leave out {', '.join(options)}.")
    return Program(game, path)


def _trained_models(task: Task) -> list[tuple[Path, Model]]:
    """A task with no model of its own has those of its twin."""
    models, twin = store.trained_models(task), twin_name(task)
    if models or not twin or not any(model.task == twin for _, model in store.saved_models()):
        return models
    return store.trained_models(find_task(twin))


def _find(name: str, task: Task | None, options: Mapping[str, Any]) -> Agent:
    names = ["trained", *registry.installed(registry.AGENTS)]
    if name.lower() not in names and is_program(typed_path(name)):
        return _program(typed_path(name), task, options)
    if name.lower() not in names and not registry.is_file(name):
        path = model_file(name)
        if not (path.suffix or path.parent.name or path.is_file()):
            raise unknown("agent", name, names)
        if path.is_dir() or (path.is_file() and not may_be_model(path)):
            raise InputError(
                f"{path} is {'a folder' if path.is_dir() else 'no agent'}. An agent's file is a "
                "model, a Python file or an executable program. Name only those."
            )
        return _from_file(path, task, options)
    if task is None:
        raise InputError(f'Say what {name} should play, as in tdgame.load("{name}", "backgammon").')
    if name.lower() == "trained":
        if not (models := _trained_models(task)):
            raise no_model(task)
        latest, header = models[0]
        agent = _from_file(latest, task, options)
        level = logging.INFO if header.is_finished else logging.WARNING
        _LOG.log(level, "trained is %s.", describe_file(latest, header))
        return agent
    kind = registry.find_agent(name)
    if issubclass(kind, Learner):
        return _latest_by(name, task, options)
    try:
        return kind.create(task, options)
    except InputError:
        if (twin := twin_game(task)) is None:
            raise
    return kind.create(twin, options)


def _latest_by(learner: str, task: Task, options: Mapping[str, Any]) -> Agent:
    """A learner's file stands for the latest model that it made."""
    is_file = registry.is_file(learner)
    for path, header in _trained_models(task) if is_file else ():
        if header.agent == str(typed_path(learner).resolve()):
            _LOG.info("%s plays %s.", learner, describe_file(path, header))
            return _from_file(path, task, {**options, "learner": learner})
    then = "" if is_file else ", then use the agent `trained`"
    raise InputError(
        f"{learner} is a learner. Run `{task.command('train', '--agent', learner)}`{then}."
    )


def _from_file(path: Path, task: Task | None, options: Mapping[str, Any]) -> Agent:
    model, options = Model.read(path), dict(options)
    if not _is_installed(model):
        model.learner = options.pop("learner", None)
        if model.learner is None:
            raise InputError(
                f"This model was made by {model.agent}, which is not installed. If you trust that "
                f"code, name it: {path}:learner={model.agent}"
            )
    agent = from_model(model, task, options)
    agent.file = path
    return agent
