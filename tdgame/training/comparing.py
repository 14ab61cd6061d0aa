"""Runs a comparison: every variant with every seed, measured by one metric."""

import dataclasses
import math
from collections.abc import Callable, Sequence
from contextlib import closing

import numpy as np

from tdgame.core.arrays import Floats
from tdgame.core.errors import DivergedError, InputError
from tdgame.core.run import Budget
from tdgame.core.task import Task
from tdgame.evaluation.statistics import UNBOUNDED, Bounds
from tdgame.gym import planning
from tdgame.gym.task import GymTask
from tdgame.training import batches
from tdgame.training.batches import LENGTH, REWARD, Batch
from tdgame.training.comparison import Comparison, Entry
from tdgame.training.journal import Journal
from tdgame.training.metrics import Opponent, default_metric
from tdgame.training.repeats import Repeats
from tdgame.training.stopping import interrupt_on_signals
from tdgame.training.variants import Variant


def run_comparison(
    task: Task,
    variants: Sequence[Variant],
    budget: Budget,
    repeats: Repeats,
    opponent: Opponent | None,
    any_seed: bool,
    on_progress: Callable[[float], None] | None,
) -> Comparison:
    """With `any_seed`, the seeds of an interrupted comparison take the place of those given."""
    kinds = [variant.choice.kind for variant in variants]
    agents = batches.untrained_agents(task, variants, budget)
    metric = opponent or default_metric(task, kinds, agents)
    metric.sparseness, metric.is_brief = 1, False  # here the curves are the result
    works = [batches.work(task, variant, budget, metric) for variant in variants]
    compiled = isinstance(task, GymTask) and task.transitions is not None
    compiled = compiled and all(batches.can_restart(v, budget, metric) for v in variants)
    sources = [variant.choice.source for variant in variants]
    by_name = all(isinstance(one, str) for one in [*sources, opponent.against if opponent else ""])

    plan = None  # an object may differ next time in ways that nothing records
    if by_name and task.source:
        learners = [(variant.choice.name, variant.settings) for variant in variants]
        rules = task.source, dict(task.options), dict(task.fingerprint)
        seeds = len(repeats.seeds), None if any_seed else repeats.seeds[0]
        plan = [rules, learners, budget, seeds, metric.measure, opponent and opponent.version]
    total = len(variants) * len(repeats.seeds)
    with interrupt_on_signals(), Journal(plan, repeats.seeds, total) as journal:
        repeats = dataclasses.replace(repeats, seeds=journal.seeds)
        todo = repeats.do(
            works, task, budget, compiled=compiled, portable=by_name, done=journal.done
        )
        with closing(todo):
            for number, batch in todo:
                journal.add(number, batch)
                if on_progress:
                    on_progress(len(journal.done) / total)

    by_variant = [journal.batches(number) for number in range(len(variants))]
    measures = _common_measures(by_variant)
    bounds = _return_bounds(task) if isinstance(task, GymTask) else metric.bounds
    x = batches.grid(budget)
    entries = [
        _entry(variant, its, measures, bounds, len(x))
        for variant, its in zip(variants, by_variant, strict=True)
    ]
    return Comparison(task, len(repeats.seeds), repeats.seeds[0], budget, measures[0], x, entries)


def _common_measures(by_variant: list[list[Batch]]) -> list[str]:
    sound = [batch.curves for its in by_variant if all(b.curves for b in its) for batch in its]
    if not sound:
        raise DivergedError("The values of every learner diverged. Try a smaller step size.")
    if measures := [m for m in sound[0] if m and all(m in curves for curves in sound)]:
        return measures
    raise InputError("Some runs never finished an episode. Give them a larger budget.")


def _return_bounds(task: GymTask) -> Bounds:
    if (table := task.transitions) is None:
        return UNBOUNDED
    never_negative = (table.outcomes["reward"] >= 0).all() and not table.outcomes["noise"].any()
    best = planning.optimal_return(task)
    return 0.0 if never_negative else -math.inf, math.inf if best is None else best


def _entry(
    variant: Variant, its: list[Batch], measures: list[str], bounds: Bounds, points: int
) -> Entry:
    diverged = not all(batch.curves for batch in its)

    def joined(measure: str) -> Floats:
        if diverged:
            return np.full((len(finals), points), np.nan)
        return np.concatenate([batch.curves[measure] for batch in its])

    finals = np.concatenate([batch.finals for batch in its])
    has_matches = all(len(batch.matches) for batch in its)
    return Entry(
        name=variant.name,
        learner=variant.learner,
        swept=variant.swept,
        settings=variant.settings,
        curves=joined(measures[0]),
        lengths=joined(LENGTH) if LENGTH in measures else None,
        finals=finals,
        matches=np.concatenate([batch.matches for batch in its]) if has_matches else None,
        seconds=sum(batch.seconds for batch in its) / len(finals),
        route=its[0].route,
        bounds=UNBOUNDED if measures[0] == REWARD else bounds,
    )
