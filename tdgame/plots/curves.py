"""A training run's learning curve."""

import os
from pathlib import Path

import numpy as np

from tdgame.core.arrays import Floats
from tdgame.core.run import Curve, Run, write_duration
from tdgame.plots.chart import Chart, Line, cropped
from tdgame.storage.model import Model


def draw_run(model: Model, file: str | os.PathLike[str]) -> None:
    from tdgame.plots.panels import draw  # the chart itself needs no matplotlib

    assert model.run
    title = f"{Path(model.agent).name} learning {model.task} in {write_duration(model.run.seconds)}"
    draw(file, title, run_charts(model.run))


def run_charts(run: Run | None) -> list[Chart]:
    """Return the curve, and the win rate if there was an opponent. A solution has neither."""
    if run is None or not run.curve:
        return []
    curve = Curve.of(run)
    charts = [_chart(run, curve.strength, curve.interval, curve.measure)]
    if run.matches:
        measure = f"% of games won against {run.opponent}"
        charts.append(_chart(run, 100 * curve.win_rate, 100 * curve.win_rate_interval, measure))
        charts[-1].limits = (0, 100)
    return charts


def _chart(run: Run, y: Floats, band: Floats, measure: str) -> Chart:
    # A continuing task has no episodes to count.
    unit = "episodes" if run.episodes >= len(run.curve) else "steps"
    x = np.array([getattr(point, unit) for point in run.curve], np.int64)
    title = "While learning" + ", with a 95% band" * bool(run.matches)
    chart = Chart(title, unit, measure, [Line("", x, y, band=(band[:, 0], band[:, 1]))])
    # Self-play gains most of its strength at the very start.
    chart.log_x = ("against" in measure or "Elo" in measure) and x.min(initial=1) > 0
    chart.levels = {"": 0.0} if measure.startswith("points") else {}
    chart.limits = cropped(y[np.newaxis]) if measure == "return" else chart.limits
    return chart
