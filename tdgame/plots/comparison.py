"""The charts of a comparison of learners."""

import numpy as np

from tdgame.evaluation.statistics import margin
from tdgame.plots.chart import Chart, Line
from tdgame.training.comparison import Comparison


def curves_chart(found: Comparison) -> Chart:
    lines = [
        Line(entry.name, found.x, entry.curves.mean(axis=0), margin(entry.curves))
        for entry in found.learners
    ]
    title = f"Mean of {found.runs:,} runs, with 95% bands" if found.runs > 1 else "One run"
    chart = Chart(title, found.budget.unit, found.measure, lines)
    # The first episodes can be so bad that they would flatten all that follows.
    means = np.array([line.y for line in lines])
    low, high = means[:, len(found.x) // 8 :].min(), means.max()
    if means.min() < low - 3 * (high - low) < low:
        chart.limits = (low - (high - low), high + 0.15 * (high - low))
    return chart
