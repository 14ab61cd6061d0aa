"""Several learners or settings, each over many seeds."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from functools import partial
from threading import Event
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np

from tdgame.api.train import train
from tdgame.core.agent import Agent, Learner
from tdgame.core.arrays import Floats, Ints
from tdgame.core.errors import InputError, TdgameError
from tdgame.core.run import Budget, Run
from tdgame.core.settings import Settings, Spec
from tdgame.core.task import Task
from tdgame.gym import planning
from tdgame.gym.episodes import sample_returns
from tdgame.gym.learner import TaskLearner
from tdgame.gym.policy import Greedy, action_odds
from tdgame.gym.task import GymTask
from tdgame.lookup.tasks import find_task
from tdgame.training.comparison import Comparison, Entry
from tdgame.training.learners import find_learner
from tdgame.training.repeats import Repeats, Work, marks

RETURN, REWARD, LENGTH = "return", "reward a step", "steps an episode"
_POINTS = 100  # on a curve, unless it can have one for each episode of a short run
_SHORT = 500


class _Plan(NamedTuple):
    label: str  # as it was typed
    name: str
    kind: type[Learner]
    given: dict[str, Any]
    settings: Settings  # with the defaults filled in

    def can_restart(self, budget: Budget) -> bool:
        return issubclass(self.kind, TaskLearner) and budget.unit != "seconds"

    def work(self, task: Task, budget: Budget) -> Work[_Batch]:
        if self.can_restart(budget):
            return partial(_study, task, self.kind, self.settings, budget)
        return partial(_train, task, self.name, self.given, budget)


class _Batch(NamedTuple):
    curves: dict[str, Floats]  # by measure, the most telling first
    finals: list[float]
    seconds: float
    route: str


def compare(
    task: Any,
    *learners: str | Iterable[str],
    runs: int | str = 10,
    episodes: int | str | None = None,
    steps: int | str | None = None,
    time: float | str | None = None,
    seed: int | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    options: Mapping[str, Any] | None = None,
    plot: str | os.PathLike[str] | None = None,
    on_progress: Callable[[float], None] | None = None,
    **settings: Any,
) -> Comparison:
    """Train each learner with the same seeds, and return their curves and final strengths.

    `settings` apply to every learner that does not set its own, as "sarsa:alpha=0.5" does.
    Without a budget, a run has a tenth of the one that `train` would give the first learner.
    """
    task = find_task(task, options)
    names = [name for item in learners for name in ([item] if isinstance(item, str) else item)]
    if not names:
        raise InputError(f"Name the learners to compare, such as {task.default_learner}.")
    repeats, budget = Repeats.of(runs, seed, workers, cluster), Budget.of(episodes, steps, time)
    plans, budget = _plan(task, names, settings, budget)
    works = [plan.work(task, budget) for plan in plans]
    compiled = isinstance(task, GymTask) and task.transitions is not None
    compiled = compiled and all(plan.can_restart(budget) for plan in plans)
    if plot is not None:
        from tdgame.plots.figure import check_file

        check_file(plot)

    batches: list[list[_Batch]] = [[] for _ in names]
    done = 0
    for number, batch in repeats.do(works, task, budget, compiled=compiled):
        batches[number].append(batch)
        done += len(batch.finals)
        if on_progress:
            on_progress(done / len(names) / len(repeats.seeds))
    everywhere = [m for m in batches[0][0].curves if all(m in b.curves for e in batches for b in e)]
    if not everywhere:
        raise InputError("These runs have no measure in common. Give them a larger budget.")
    entries = [_entry(plan, its, everywhere) for plan, its in zip(plans, batches, strict=True)]
    seeds = repeats.seeds
    result = Comparison(task, len(seeds), seeds[0], budget, everywhere[0], _grid(budget), entries)
    if plot is not None:
        from tdgame.plots.comparison import curves_chart
        from tdgame.plots.panels import draw

        draw(plot, task.name, [curves_chart(result)])
    return result


def _plan(
    task: Task, names: list[str], shared: Mapping[str, Any], budget: Budget | None
) -> tuple[list[_Plan], Budget]:
    """Check every learner and its settings before any runs, and settle the budget."""
    shared = {key.rstrip("_"): value for key, value in shared.items() if value is not None}
    specs = [Spec.parse(name) for name in names]
    kinds = [find_learner(spec.name, task) for spec in specs]
    known = {key for kind in kinds for key in kind.Options().as_dict()}
    plans = []
    for name, spec, kind in zip(names, specs, kinds, strict=True):
        # λ goes to the learners that have one. A setting that none has is left in, to be refused.
        skipped = known - kind.Options().as_dict().keys()
        given = {key: value for key, value in shared.items() if key not in skipped} | spec.settings
        settings, usual = kind.plan(task, given, budget, 1)
        tenth = usual.amount / 10 if usual.unit == "seconds" else max(1, int(usual.amount) // 10)
        budget = budget or Budget(tenth, usual.unit)
        plans.append(_Plan(name, spec.name, kind, given, settings))
    assert budget is not None
    return plans, budget


def _entry(plan: _Plan, batches: list[_Batch], measures: list[str]) -> Entry:
    def joined(measure: str) -> Floats:
        return np.concatenate([batch.curves[measure] for batch in batches])

    finals = np.concatenate([batch.finals for batch in batches])
    lengths = joined(LENGTH) if LENGTH in measures else None
    seconds = sum(batch.seconds for batch in batches) / len(finals)
    settings, route = plan.settings.as_dict(), batches[0].route
    return Entry(plan.label, settings, joined(measures[0]), lengths, finals, seconds, route)


def _grid(budget: Budget) -> Any:
    if budget.unit == "seconds":
        return np.linspace(0, budget.amount, _POINTS + 1)[1:]
    return marks(budget, _SHORT if budget.amount <= _SHORT else _POINTS)


def _study(
    task: Any, kind: Any, settings: Settings, budget: Budget, stop: Event | None, seeds: range
) -> _Batch:
    """Run one learner again and again, without making it anew."""
    grid, totals, finals, seconds = _grid(budget), [], [], 0.0
    with closing(kind(task, settings, Run(seeds[0], budget))) as learner:
        learner.stop = stop or learner.stop
        for seed in seeds:
            began = perf_counter()
            learner.restart(seed)
            totals.append(learner.advance(grid).totals)
            seconds += perf_counter() - began
            agent = Greedy(task, learner.features, learner.weights())
            finals.append(_greedy_return(task, agent, learner.run, seed))
    rows = np.array(totals)
    gained = {key: np.diff(rows[key], prepend=0) for key in rows.dtype.names or ()}
    curves: dict[str, Floats] = {REWARD: gained["reward"] / gained["steps"]}
    if rows["episodes"][:, -1].all():
        curves = {RETURN: _per_episode(gained["returns"], gained["episodes"])} | curves
    if budget.unit == "episodes":
        curves[LENGTH] = gained["steps"] / gained["episodes"]
    curves = {key: curve.astype(np.float32) for key, curve in curves.items()}
    return _Batch(curves, finals, seconds, learner.route)


def _per_episode(amounts: Floats, episodes: Ints) -> Floats:
    """Divide, and bridge the points at which no episode ended."""
    means = amounts / np.maximum(episodes, 1)
    for run in np.flatnonzero(~episodes.all(axis=1)):
        known = np.flatnonzero(episodes[run])
        means[run] = np.interp(np.arange(means.shape[1]), known, means[run, known])
    return means


def _train(
    task: Task, name: str, given: dict[str, Any], budget: Budget, stop: Event | None, seeds: range
) -> _Batch:
    """Train any learner, and read its run's own curve."""
    spend: Any = {"time" if budget.unit == "seconds" else budget.unit: budget.amount}
    curves, finals, seconds, measures = [], [], 0.0, set()
    for seed in seeds:
        agent = train(task, name, seed=seed, workers=1, **spend, **given)
        assert agent.model and agent.model.run
        if not (run := agent.model.run).curve:
            raise TdgameError(f"{name} has no learning curve on {task.name} to compare.")
        spent = [getattr(point, budget.unit) for point in run.curve]
        curves.append(np.interp(_grid(budget), spent, [point.strength for point in run.curve]))
        single = isinstance(task, GymTask)
        finals.append(_greedy_return(task, agent, run, seed) if single else run.curve[-1].strength)
        seconds += run.seconds
        measures.add(run.measure)
    by_measure = {run.measure: np.array(curves)} if len(measures) == 1 else {}
    return _Batch(by_measure, finals, seconds, run.route)


def _greedy_return(task: Any, agent: Agent, run: Run, seed: int) -> float:
    if (odds := action_odds(task, agent)) is not None:
        return planning.expected_return(task.transitions, odds)
    # The interval over the runs takes in this sample's noise.
    returns, _ = sample_returns(task, agent, seed + 1, 3, min(run.steps // 10, 20_000))
    return float(np.mean(returns))
