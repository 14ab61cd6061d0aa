"""Draws what `predict` found: how its error fell, and the values on the task's map."""

import os

from tdgame.evaluation.statistics import margin
from tdgame.plots.chart import Chart, Line
from tdgame.plots.panels import draw
from tdgame.training.prediction import Prediction


def draw_prediction(found: Prediction, file: str | os.PathLike[str]) -> None:
    charts = []
    if found.errors is not None:
        line = Line("", found.x, found.errors.mean(axis=0), margin(found.errors))
        title = "Error against the exact values"
        charts.append(Chart(title, found.unit, "RMS error", [line], (0, None)))
    title = f"{found.method}: the values of {found.policy} on {found.task.name}"
    draw(file, title, charts, found.maps())
