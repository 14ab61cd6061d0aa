"""One variant's runs over a range of seeds, as curves on a grid that all variants share."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import partial
from threading import Event
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np

from tdgame.core.agent import Agent, Learner
from tdgame.core.arrays import Floats, Ints
from tdgame.core.errors import DivergedError, TdgameError
from tdgame.core.run import Budget, Run
from tdgame.core.task import Task
from tdgame.gym import planning
from tdgame.gym.episodes import sample_returns
from tdgame.gym.learner import TaskLearner
from tdgame.gym.policy import Greedy, action_odds
from tdgame.plugins.tracebacks import blame
from tdgame.training.learners import find_learner
from tdgame.training.loop import run_learner, snapshot
from tdgame.training.metrics import Metric, OnlineReturn
from tdgame.training.repeats import Work, marks
from tdgame.training.variants import Variant

RETURN, REWARD, LENGTH = "return", "reward a step", "steps an episode"
_POINTS = 100  # on a curve, unless it can have one for each episode of a short run
_SHORT = 500


class Batch(NamedTuple):
    seeds: range
    curves: dict[str, Floats]  # by measure, the most telling first; none if a run diverged
    finals: Floats
    matches: Floats  # each run's last MatchResult, if the metric has an opponent
    seconds: float
    route: str


def grid(budget: Budget) -> Any:
    """Return the budget spent at each point of a curve."""
    if budget.unit == "seconds":
        return np.linspace(0, budget.amount, _POINTS + 1)[1:]
    return marks(budget, _SHORT if budget.amount <= _SHORT else _POINTS)


def can_restart(variant: Variant, budget: Budget, metric: Metric) -> bool:
    is_counted = isinstance(metric, OnlineReturn) and budget.unit != "seconds"
    return is_counted and issubclass(variant.choice.kind, TaskLearner)


def work(task: Task, variant: Variant, budget: Budget, metric: Metric) -> Work[Batch]:
    """Return the function that makes a variant's batches, in this process or in another."""
    make = partial(_new_learner, task, variant.choice.source, variant.choice.given, budget)
    if can_restart(variant, budget, metric):
        return partial(_unless_diverged, partial(_restart, make))
    return partial(_unless_diverged, partial(_train, make, variant.choice.name, metric))


def untrained_agents(task: Task, variants: Sequence[Variant], budget: Budget) -> Iterator[Agent]:
    """Yield an agent of each class of learner."""
    for choice in {variant.choice.kind: variant.choice for variant in variants}.values():
        with closing(_new_learner(task, choice.source, choice.given, budget, 0)) as learner:
            yield snapshot(learner, choice.name)


def _new_learner(task: Task, source: Any, given: Any, budget: Budget, seed: int) -> Learner:
    kind = find_learner(source, task)
    return kind(task, kind.plan(task, given, budget, 1)[0], Run(seed, budget), None)


def _unless_diverged(run: Work[Batch], stop: Event | None, seeds: range) -> Batch:
    """A step size that is too large is a result of a sweep, and must not end it."""
    try:
        return run(stop, seeds)
    except DivergedError:
        return Batch(seeds, {}, np.full(len(seeds), np.nan), np.empty(0), 0.0, "")
    except Exception as error:  # its traceback would not leave a worker's process
        if fault := blame(error):
            raise fault from error
        raise


def _restart(make: Any, stop: Event | None, seeds: range) -> Batch:
    """Run one learner again and again, without making it anew."""
    totals, finals, seconds = [], [], 0.0
    with closing(make(seeds[0])) as learner:
        task, budget, learner.stop = learner.task, learner.run.budget, stop or learner.stop
        points = grid(budget)
        for seed in seeds:
            began = perf_counter()
            learner.restart(seed)
            totals.append(learner.advance(points).totals)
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
    return Batch(seeds, curves, np.array(finals), np.empty(0), seconds, learner.route)


def _per_episode(amounts: Floats, episodes: Ints) -> Floats:
    """Divide, and bridge the points at which no episode ended."""
    means = amounts / np.maximum(episodes, 1)
    for run in np.flatnonzero(~episodes.all(axis=1)):
        known = np.flatnonzero(episodes[run])
        means[run] = np.interp(np.arange(means.shape[1]), known, means[run, known])
    return means


def _train(make: Any, name: str, metric: Metric, stop: Event | None, seeds: range) -> Batch:
    """Train any learner, and read its run's own curve."""
    runs, finals = [], []
    for seed in seeds:
        with closing(make(seed)) as learner:
            agent, task = run_learner(learner, name, metric), learner.task
        runs.append(run := learner.run)
        if not run.curve:
            raise TdgameError(f"{name} has no learning curve on {task.name} to compare.")
        is_online = isinstance(metric, OnlineReturn)
        finals.append(_greedy_return(task, agent, run, seed) if is_online else run.curve[-1][-1])
    curves = np.array([_on_grid(run, is_online) for run in runs])
    measure = run.measure if len({run.measure for run in runs}) == 1 else ""
    matches = np.array([run.matches[-1] for run in runs if run.matches], float)
    seconds = sum(run.seconds for run in runs)
    return Batch(seeds, {measure: curves}, np.array(finals), matches, seconds, learner.route)


def _on_grid(run: Run, is_online: bool) -> Floats:
    points = grid(run.budget)
    spent = np.array([getattr(point, run.budget.unit) for point in run.curve])
    strength = np.array([point.strength for point in run.curve])
    if not is_online:
        return np.asarray(np.interp(points, spent, strength))
    # Each point is the mean since the one before, so it is the area that is shared out.
    edges = np.r_[0, spent[:-1], max(spent[-1], points[-1])]
    area = np.interp(points, edges, np.r_[0, np.cumsum(strength * np.diff(edges))])
    return np.asarray(np.diff(area, prepend=0) / np.diff(points, prepend=0))


def _greedy_return(task: Any, agent: Agent, run: Run, seed: int) -> float:
    if (odds := action_odds(task, agent)) is not None:
        return planning.expected_return(task.transitions, odds)
    # The interval over the runs takes in this sample's noise.
    returns, _ = sample_returns(task, agent, seed + 1, 3, min(run.steps // 10, 20_000))
    return float(np.mean(returns))
