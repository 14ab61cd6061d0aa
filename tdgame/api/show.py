"""Describes a model: what made it, how it learned, and where it can be drawn, what it does."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tdgame.adapters.adapter import adapter_for
from tdgame.core.agent import Agent
from tdgame.core.arrays import as_list
from tdgame.core.errors import InputError
from tdgame.core.paths import typed_path
from tdgame.core.task import Task
from tdgame.lookup.agents import default_agent, from_model, load
from tdgame.lookup.models import find_task_for
from tdgame.plugins import registry
from tdgame.storage import store
from tdgame.storage.model import Model

if TYPE_CHECKING:
    from tdgame.gym.maps import Map


@dataclass
class Description:
    model: Model
    file: Path | None
    maps: list[Map]  # the policy and its values, for a task that has a shape
    note: str | None = None  # why the agent could not be loaded here

    def as_json(self) -> dict[str, Any]:
        model, run = self.model, self.model.run
        return summary(self.file, model) | {
            "settings": model.settings,
            "tensors": {name: list(tensor.shape) for name, tensor in model.tensors.items()},
            "route": run and run.route,
            "measure": run and run.measure,
            "curve": [point._asdict() for point in run.curve] if run else [],
            "maps": [
                {"title": chart.title, "policy": chart.symbols, "values": as_list(chart.values)}
                for chart in self.maps
            ],
            "note": self.note,
        }


def summary(file: Path | None, model: Model) -> dict[str, Any]:
    """Return what a model's header says, in brief."""
    counts = ("seed", "episodes", "steps", "seconds", "finished")
    return {
        "file": file and str(file),
        "task": model.task,
        "options": model.options,
        "agent": model.agent,
        **{key: getattr(model.run, key, None) for key in counts},
    }


def show(
    file: Agent | str | os.PathLike[str],
    task: Any = None,
    *,
    options: Mapping[str, Any] | None = None,
    plot: str | os.PathLike[str] | None = None,
) -> Description:
    """Describe a model file or an agent. `plot` draws its policy and its learning curve.

    A task's name stands for the model that `play` would use there.
    `task` is needed only for a name such as `pretrained`, or to draw a task of your own code.
    """
    if task is None and not isinstance(file, Agent) and (task := _task_named(file, options)):
        file = default_agent(task)
    if options and task is None:
        raise InputError("A model has its options already. Give --task too, or leave them out.")
    task = None if task is None else find_task_for(task, options, file)
    if isinstance(file, Agent) or (task is not None and _is_name(file)):
        agent = load(file, task)
        if agent.model is None:
            raise InputError(f"{agent.name} has no model to show. See the agents with: tdgame list")
        found = Description(agent.model, agent.file, _maps(agent))
    else:
        path = _find_file(file)
        found = Description(Model.read(path), path, [])
        if task is None and not found.model.known_by_name:
            found.note = "Its task comes from your own code. To load it too, add --task."
        elif found.model.agent not in registry.installed(registry.AGENTS):
            found.note = f"To play it, name its learner: {path}:learner={found.model.agent}"
        elif task is not None or found.model.task not in registry.installed(registry.GAMES):
            found.maps = _maps(from_model(found.model, task, {}))
    if plot is not None:
        from tdgame.plots.curves import run_charts
        from tdgame.plots.panels import draw

        charts = run_charts(found.model.run)
        if not (found.maps or charts):
            raise InputError("That model has no learning curve and no map. Leave out --plot.")
        draw(plot, f"{Path(found.model.agent).name} on {found.model.task}", charts, found.maps)
    return found


def _is_name(file: str | os.PathLike[str]) -> bool:
    name = str(file).strip().lower()
    return name in ["trained", *registry.installed(registry.AGENTS)] or registry.is_file(name)


def _task_named(file: str | os.PathLike[str], options: Mapping[str, Any] | None) -> Task | None:
    """Find the built-in game of this name, or the task of a saved model."""
    name = str(file).strip().lower()
    saved = (model.task.lower() for _, model in store.saved_models() if model.known_by_name)
    if typed_path(file).is_file() or ":" in name or registry.is_file(name):
        return None
    known = name in registry.installed(registry.GAMES) or name in saved
    return find_task_for(name, options, None) if known else None


def _find_file(file: str | os.PathLike[str]) -> Path:
    """Also find a file by the name that `list` gives it, and take `trained` for the latest."""
    if registry.is_file(str(file)):
        raise InputError(f"Say which task's model, as in: tdgame show {file} --task Taxi-v4")
    if (path := typed_path(file)).is_file():
        return path
    name = str(file).strip().lower()
    if saved := store.find_saved(name):
        return saved
    if name == "trained":
        if latest := next((saved for saved, model in store.saved_models() if model.run), None):
            return latest
        raise InputError("You have no model yet. Make one with: tdgame train tictactoe")
    if name == "pretrained":
        raise InputError("Say which game's, as in: tdgame show pretrained --task backgammon")
    if name in registry.installed(registry.AGENTS):
        raise InputError(f"{name} is not a model file. See what it is with: tdgame list --settings")
    return path


def _maps(agent: Agent) -> list[Map]:
    return adapter_for(agent.task).maps(agent)
