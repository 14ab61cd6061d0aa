"""The charts of a comparison: its learning curves, and the score against a swept setting."""

import os
from typing import Any

import numpy as np

from tdgame.core.arrays import Floats
from tdgame.core.settings import LETTERS
from tdgame.evaluation.statistics import Estimate, margin
from tdgame.plots.chart import Chart, Line, cropped
from tdgame.training.comparison import Comparison, Entry

_MOST_CURVES = 12  # beside a sweep's own chart
_VISIBLE_NOISE = 0.005  # of a chart's height


def draw_comparison(found: Comparison, file: str | os.PathLike[str], window: int | None) -> None:
    from tdgame.plots.panels import draw  # the charts themselves need no matplotlib

    charts = [sweep_chart(found)] if found.sweep else []
    if not found.sweep or (len(found.sweep) == 1 and len(found.learners) <= _MOST_CURVES):
        charts.append(curves_chart(found, window))
    budget = f"{found.budget.amount:,.10g} {found.budget.unit}"
    runs = f"mean of {found.runs:,} runs" if found.runs > 1 else "one run"
    names = dict.fromkeys(entry.learner for entry in found.learners)
    who = f"{next(iter(names))} on " if len(names) == 1 else ""
    draw(file, f"{who}{found.task.name}: {runs} of {budget}", charts)


def curves_chart(found: Comparison, window: int | None = 1) -> Chart:
    """Smooth the curves over `window` points, or if it is None over as many as the noise needs."""
    entries = [entry for entry in found.learners if not entry.diverged]
    means = np.array([entry.curves.mean(axis=0) for entry in entries])
    limits = cropped(moving_average(means, window or 9))
    bottom, high = means.min() if limits[0] is None else limits[0], means.max()
    window = window or _window(means, high - bottom)
    lines = []
    for entry in entries:
        curves = moving_average(entry.curves, window)
        band = found.band(entry, curves)
        label, mean = _label(found, entry), curves.mean(axis=0)
        lines.append(Line(label, found.x, mean, margin(curves), band=band))
    title = "Learning curves" + ", with 95% bands" * (found.runs > 1)
    title += f", smoothed over {window // 2 * 2 + 1} points" * (window > 1)
    chart = Chart(title, found.budget.unit, found.measure, lines, limits)
    chart.ordered = len(found.sweep) == 1 and len({entry.learner for entry in entries}) == 1
    return chart


def sweep_chart(found: Comparison) -> Chart:
    """Draw the score against the first swept setting, with a line for each value of the rest."""
    key, values = next(iter(found.sweep.items()))
    x = _positions(values)
    is_game = found.task.kind != "gymnasium"
    groups: dict[tuple[str, str], list[Entry]] = {}
    for entry in found.learners:
        groups.setdefault((entry.learner, _label(found, entry, key)), []).append(entry)
    lines, order = [], np.argsort(x)
    for (_, label), entries in groups.items():
        scores = [
            Estimate.of(entry.finals if is_game else entry.whole_runs, found.band_bounds(entry))
            for entry in entries
        ]
        rows = np.array([[score.mean, *(score.interval or [np.nan] * 2)] for score in scores])
        # A learner that lacks the setting has one score, and so a level line.
        y, low, high = np.broadcast_to(rows, (len(x), 3))[order].T
        lines.append(Line(label, x[order], y, dashed=key not in entries[0].swept, band=(low, high)))
    title = "At the end" if is_game else "Over the whole run"
    title += ", with 95% bands" * (found.runs > 1)
    title += "; a gap is a divergence" * any(entry.diverged for entry in found.learners)
    chart = Chart(title, LETTERS.get(key, key), found.measure, lines)
    chart.ordered = len(found.sweep) == 2 and len({name for name, _ in groups}) == 1
    chart.log_x = bool(x.min() > 0 and np.median(x) < x.max() / 4 and x.max() >= 16 * x.min())
    if chart.log_x or not _are_numbers(values):
        chart.ticks = dict(zip(x.tolist(), map(str, values), strict=True))
    return chart


def moving_average(curves: Floats, window: int) -> Floats:
    """Centre a window on each point. It is narrower at the start, where curves are steep."""
    if window == 1:
        return curves
    at = np.arange(curves.shape[1])
    reach = np.minimum(window // 2, at // 3)
    first, end = at - reach, np.minimum(at + reach + 1, len(at))
    sums = np.pad(curves.cumsum(axis=1, dtype=np.float64), ((0, 0), (1, 0)))
    return np.asarray((sums[:, end] - sums[:, first]) / (end - first))


def _window(means: Floats, height: float) -> int:
    points = means.shape[1]
    if points < 30 or not height:
        return 1
    # Second differences ignore the trend, and have six times the variance of the noise.
    noise = np.diff(means[:, points // 4 :], 2).std(axis=1).max() / np.sqrt(6)
    window = min((noise / height / _VISIBLE_NOISE) ** 2, max(points / 16, min(9, points / 10)))
    return int(window) // 2 * 2 + 1


def _label(found: Comparison, entry: Entry, without: str | None = None) -> str:
    swept = [f"{LETTERS.get(k, k)} = {value}" for k, value in entry.swept.items() if k != without]
    is_alone = found.sweep and len({other.learner for other in found.learners}) == 1
    return ", ".join(swept if is_alone else [entry.learner, *swept])


def _are_numbers(values: list[Any]) -> bool:
    try:
        return bool(np.isfinite(np.array(values, float)).all())
    except (TypeError, ValueError):
        return False


def _positions(values: list[Any]) -> Floats:
    return np.array(values if _are_numbers(values) else range(len(values)), float)
