"""Several learners or settings, each over many seeds."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from tdgame.core.paths import check_distinct
from tdgame.core.run import Budget
from tdgame.core.settings import checked, whole
from tdgame.core.sweep import SweepLike, read_sweep
from tdgame.lookup.agents import AgentLike
from tdgame.lookup.tasks import find_task
from tdgame.training import comparison_csv
from tdgame.training.comparing import run_comparison
from tdgame.training.comparison import Comparison
from tdgame.training.learners import LearnerLike
from tdgame.training.metrics import Opponent
from tdgame.training.repeats import Repeats
from tdgame.training.variants import canonical_sweep, plan_variants


def compare(
    task: Any,
    *learners: LearnerLike | Iterable[LearnerLike],
    sweep: SweepLike = None,
    against: AgentLike | None = None,
    runs: int | str = 10,
    episodes: int | str | None = None,
    steps: int | str | None = None,
    time: float | str | None = None,
    seed: int | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    options: Mapping[str, Any] | None = None,
    plot: str | os.PathLike[str] | None = None,
    smooth: int | str | None = None,
    csv: str | os.PathLike[str] | None = None,
    on_progress: Callable[[float], None] | None = None,
    **settings: Any,
) -> Comparison:
    """Train each learner with the same seeds, and return their curves and final strengths.

    `settings` apply to every learner that does not set its own, as "sarsa:alpha=0.5" does. So does
    each combination of the values in `sweep`, such as {"alpha": [0.1, 0.5], "n": [1, 4]}.
    Without a budget, a run has a tenth of the one that `train` would give the first learner.
    The same call goes on from the runs that an interrupted one finished.
    """
    task, swept = find_task(task, options), canonical_sweep(read_sweep(sweep))
    named = [one for item in learners for one in _several(item)] or [task.default_learner]
    repeats, budget = Repeats.of(runs, seed, workers, cluster), Budget.of(episodes, steps, time)
    variants, budget = plan_variants(task, named, settings, swept, budget)
    opponent = None if against is None else Opponent(task, against)
    window = None if smooth is None else checked("smooth", smooth, whole(1, 500))
    check_distinct(plot=plot, csv=csv)
    if csv is not None:
        comparison_csv.check_file(csv)
    if plot is not None:
        from tdgame.plots.figure import check_file

        check_file(plot)

    result = run_comparison(task, variants, budget, repeats, opponent, seed is None, on_progress)
    result.sweep = swept
    if csv is not None:
        comparison_csv.write(result, csv)
    if plot is not None:
        from tdgame.plots.comparison import draw_comparison

        draw_comparison(result, plot, window)
    return result


def _several(item: Any) -> Iterable[LearnerLike]:
    return [item] if isinstance(item, str | os.PathLike | type) else item
