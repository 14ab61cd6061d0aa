"""Runs a learner to the end of its budget: measuring, checkpointing, and stopping when asked."""

from __future__ import annotations

import copy
import logging
import os
import secrets
import tempfile
from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter
from typing import Any

from tdgame.core.agent import Agent, Learner
from tdgame.core.errors import InputError, TdgameError
from tdgame.core.paths import typed_path
from tdgame.core.run import Budget, Run, read_duration
from tdgame.core.settings import Spec, checked, whole
from tdgame.core.task import Task
from tdgame.lookup.agents import load, task_of
from tdgame.lookup.tasks import find_task
from tdgame.parallel.pool import count_workers
from tdgame.plugins import registry
from tdgame.storage.model import Model
from tdgame.storage.store import Destination, find_saved
from tdgame.training.periodic_evaluation import Gauge
from tdgame.training.stopping import stop_requests

FilePath = str | os.PathLike[str]


class Interrupted(KeyboardInterrupt):
    """Ctrl-C or SIGTERM stopped a run. `agent` has what was learned, and is saved if asked."""

    def __init__(self, agent: Agent) -> None:
        self.agent = agent


def train(
    task: Any,
    agent: str | None = None,
    *,
    episodes: int | str | None = None,
    steps: int | str | None = None,
    time: float | str | None = None,
    seed: int | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    options: Mapping[str, Any] | None = None,
    save: bool = False,
    out: FilePath | None = None,
    force: bool = False,
    resume: FilePath | None = None,
    checkpoint: float | str = 30,
    plot: FilePath | None = None,
    on_progress: Callable[[Learner], None] | None = None,
    **settings: Any,
) -> Agent:
    """Train an agent on a task, named or given as an environment, and return it.

    `agent` names the learner, and `settings` are its own: `alpha=0.1`, `lambda_=0.5`. Nothing is
    written unless `out` names a file or `save` asks for the user's folder; then there is a
    checkpoint every `checkpoint` seconds. `agent.model.run` has the counts and the curve.
    """
    task = find_task(task, options)
    budget, interval = Budget.of(episodes, steps, time), read_duration(checkpoint)
    resume = None if resume is None else _model_file(resume, task)
    earlier = None if resume is None else _resumable(resume, task)
    name, given = _learner_and_settings(task, agent, settings, earlier)
    kind, crew = find_learner(name, task), count_workers(workers, cluster)
    chosen, planned = kind.plan(task, given, budget, crew)

    if earlier and earlier.run:
        run = copy.deepcopy(earlier.run)
        if seed not in (None, run.seed):
            raise InputError(f"{resume} was trained with seed {run.seed}. Leave out the seed.")
        if budget or run.finished:
            run.extend(planned)
        elif out is None and save:
            out, force = resume, True  # the same run, so the same file
    else:
        seed = secrets.randbelow(10**6) if seed is None else seed
        run = Run(checked("seed", seed, whole(0, 2**63 - 1)), planned)
    run.workers = crew
    if plot is not None:
        from tdgame.plots.figure import check_file

        check_file(plot)
    destination = Destination(out, force=force) if save or out is not None else None

    with closing(kind(task, chosen, run, cluster)) as learner:
        run.route = learner.route
        if earlier:
            learner.restore(earlier)
        trained = _Training(learner, name, destination).run(interval, on_progress)
    if plot is not None and trained.model:
        from tdgame.plots.curves import draw_run

        draw_run(trained.model, plot)
    return trained


@dataclass
class _Training:
    learner: Learner
    name: str
    destination: Destination | None

    def run(self, interval: float, on_progress: Callable[[Learner], None] | None) -> Agent:
        learner, run = self.learner, self.learner.run
        gauge = Gauge(learner, self.snapshot)
        due = run.seconds + interval
        with stop_requests() as stop:
            while not (run.finished or stop.is_set()):
                if on_progress:
                    on_progress(learner)
                if self.destination and run.seconds >= due:
                    _checkpoint(self.destination, self.model())
                    due = run.seconds + interval
                began = perf_counter()
                learner.learn()
                run.seconds += perf_counter() - began
                if not stop.is_set():
                    gauge.measure_if_due(stop)
            trained = self.snapshot()
            if self.destination and trained.model:
                trained.file = _save_or_rescue(self.destination, trained.model)
        if not run.finished:
            raise Interrupted(trained)
        return trained

    def model(self) -> Model:
        learner = self.learner
        settings, run = learner.settings.as_dict(), copy.copy(learner.run)
        return Model.of(learner.task, self.name, settings, learner.tensors(), run)

    def snapshot(self) -> Agent:
        model = self.model()
        agent = self.learner.load(self.learner.task, model, {})
        agent.model, agent.name = model, self.name
        return agent


def _checkpoint(destination: Destination, model: Model) -> None:
    try:
        destination.save(model)
    except TdgameError as error:
        logging.getLogger("tdgame").warning("%s Training goes on, and will try again.", error)


def _save_or_rescue(destination: Destination, model: Model) -> Path:
    """If the last save fails, the temporary folder may be on a disk that still has room."""
    try:
        return destination.save(model)
    except TdgameError as error:
        spare = Path(tempfile.gettempdir(), f"tdgame-{secrets.token_hex(4)}.safetensors")
        try:
            model.write(spare, replace=False)
        except TdgameError:
            raise error from None
        raise TdgameError(f"{error} The new model is in {spare} instead. Move it.") from error


def _model_file(name: FilePath, task: Task) -> Path:
    if (path := typed_path(name)).is_file():
        return path
    is_agent = str(name).strip().lower() in ("trained", "pretrained")
    return (load(name, task).file if is_agent else find_saved(str(name))) or path


def _resumable(path: Path, task: Task) -> Model:
    model = Model.read(path)
    task_of(model, task)
    if model.run is None:
        raise InputError(f"{path} is an exact solution, so there is nothing to resume.")
    if model.options != task.options:
        raise InputError(f"{path} was trained with the options {model.options}. Give the same.")
    return model


def _learner_and_settings(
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
