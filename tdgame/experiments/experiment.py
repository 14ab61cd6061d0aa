"""The textbook's experiments, each a few calls of `compare` or `predict`."""

import os
from collections.abc import Callable
from typing import Any

from tdgame.core.errors import InputError, unknown
from tdgame.experiments import control, dopamine, td_gammon, walks
from tdgame.experiments.finding import Finding
from tdgame.training.repeats import Repeats

# Each with its number of runs, which is at least the book's.
EXPERIMENTS: dict[str, tuple[Callable[..., Finding], int]] = {
    "random-walk": (walks.random_walk, 100),
    "n-step": (walks.n_step, 100),
    "lambda": (walks.lambda_return, 100),
    "true-online-td": (walks.true_online_td, 100),
    "windy-gridworld": (control.windy_gridworld, 100),
    "cliff": (control.cliff, 500),
    "maximization-bias": (control.maximization_bias, 10_000),
    "dyna-maze": (control.dyna_maze, 30),
    "dopamine": (dopamine.dopamine, 200),
    "td-gammon": (td_gammon.td_gammon, 1),
}


def experiment(
    name: str,
    *,
    runs: int | str | None = None,
    seed: int | None = 0,
    workers: int | None = None,
    positive: float | str | None = None,
    negative: float | str | None = None,
    plot: str | os.PathLike[str] | None = None,
) -> Finding:
    """Run an experiment, and return what it found.

    In `dopamine`, `positive` and `negative` scale the TD errors of that sign, as a drug might.
    """
    name = "-".join(name.lower().replace("_", " ").split())
    if name not in EXPERIMENTS:
        raise unknown("experiment", name, EXPERIMENTS)
    run, usual = EXPERIMENTS[name]
    gains = {"positive": positive, "negative": negative}
    drug: dict[str, Any] = {sign: gain for sign, gain in gains.items() if gain is not None}
    if drug and name != "dopamine":
        raise InputError(f"Only dopamine scales TD errors. Leave out --{next(iter(drug))}.")
    repeats = Repeats.of(usual if runs is None else runs, seed, workers, None)
    if plot is not None:
        from tdgame.plots.figure import check_file

        check_file(plot)
    finding = run(runs=len(repeats.seeds), seed=repeats.seeds[0], workers=repeats.workers, **drug)
    finding.name, finding.runs, finding.seed = name, len(repeats.seeds), repeats.seeds[0]
    if plot is not None:
        from tdgame.plots.panels import draw

        draw(plot, finding.heading, finding.charts, finding.maps)
    return finding
