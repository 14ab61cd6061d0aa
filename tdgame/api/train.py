"""Trains one agent. The loop that calls its learner is in training/loop.py."""

from __future__ import annotations

import copy
import dataclasses
import os
from collections.abc import Callable, Mapping
from contextlib import closing
from typing import Any

from tdgame.api.evaluate import evaluate
from tdgame.core.agent import Agent, Learner
from tdgame.core.errors import InputError
from tdgame.core.paths import check_distinct
from tdgame.core.run import Budget, Run, choose_seed, read_duration
from tdgame.evaluation.results import Evaluation
from tdgame.lookup.agents import AgentLike, has_pretrained
from tdgame.lookup.models import find_task_for
from tdgame.parallel.pool import count_workers
from tdgame.storage.destination import Destination
from tdgame.training.learners import LearnerLike, choose_learner, file_to_resume, resumable
from tdgame.training.loop import run_learner
from tdgame.training.metrics import Opponent

FilePath = str | os.PathLike[str]


def train(
    task: Any,
    agent: LearnerLike | None = None,
    *,
    episodes: int | str | None = None,
    steps: int | str | None = None,
    time: float | str | None = None,
    against: AgentLike | None = None,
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
    on_saved: Callable[[Agent], None] | None = None,
    **settings: Any,
) -> Agent:
    """Train an agent on a task, named or given as an environment, and return it.

    `agent` names the learner, and `settings` are its own: `alpha=0.1`, `lambda_=0.5`. Nothing is
    written unless `out` names a file or `save` asks for the user's folder; then there is a
    checkpoint every `checkpoint` seconds. `agent.curve` is measured against `against`, if given.
    `on_progress` is given the learner before each slice of learning, and at the end.
    """
    task = find_task_for(task, options, *filter(None, [resume]))
    budget, interval = Budget.of(episodes, steps, time), read_duration(checkpoint)
    resume = None if resume is None else file_to_resume(resume, task)
    earlier = None if resume is None else resumable(resume, task)
    name, _, kind, given = choose_learner(task, agent, settings, earlier)
    workers = count_workers(workers, cluster)
    metric = None if against is None else Opponent(task, against)
    chosen, planned = kind.plan(task, given, budget, workers)

    in_place = False
    if earlier and earlier.run:
        run = copy.deepcopy(earlier.run)
        if seed not in (None, run.seed):
            raise InputError(f"{resume} was trained with seed {run.seed}. Leave out the seed.")
        if budget or run.finished:
            run.extend(planned)
        elif out is None and save:
            out, in_place = resume, True  # the same run, so the same file
    else:
        run = Run(choose_seed(seed), planned)
    run.workers = workers
    if plot is not None:
        from tdgame.plots.figure import check_file

        check_distinct(out=out, plot=plot)
        check_file(plot)
    is_saved = save or out is not None
    destination = Destination(out, force=force, resumed=in_place) if is_saved else None

    with closing(kind(task, chosen, run, cluster)) as learner:
        run.route = learner.route
        if earlier:
            learner.restore(earlier)
        trained = run_learner(learner, name, metric, destination, interval, on_progress)
        if on_saved and is_saved:
            on_saved(trained)
    if plot is not None and trained.model:
        from tdgame.plots.curves import draw_run

        draw_run(trained.model, plot)
    return trained


def assess(agent: Agent, *, same_opponent: bool = False) -> list[Evaluation]:
    """Measure a new agent: against its curve's opponent, else exactly, else against baselines."""
    assert agent.model and agent.model.run
    task, seed = agent.task, agent.model.run.seed
    against = agent.model.run.opponent if same_opponent else None
    found = [evaluate(task, agent, against=against, seed=seed)]
    if against is None and task.players > 1 and not found[0].exact and has_pretrained(task):
        found.append(evaluate(task, agent, against="pretrained", seed=seed))
    return [dataclasses.replace(evaluation, agent="It") for evaluation in found]
