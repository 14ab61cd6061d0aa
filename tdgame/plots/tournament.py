"""A tournament's ratings beside its cross table."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes

from tdgame.plots.figure import figure

if TYPE_CHECKING:
    from tdgame.evaluation.tournament import Standing, Tournament

_LONGEST_NAME = 36


def draw_tournament(result: Tournament, file: str | os.PathLike[str]) -> None:
    count = len(result.agents)
    table_width = max(2.4, 0.55 * count)
    with figure(file, (6.5 + table_width, 1.5 + 0.45 * count)) as drawing:
        ratings, table = drawing.subplots(1, 2, sharey=True, width_ratios=[4.5, table_width])
        _draw_cross_table(table, result)
        _draw_ratings(ratings, result.agents)
        ratings.set_title(result.heading)


def _draw_ratings(axes: Axes, agents: list[Standing]) -> None:
    rows = range(len(agents))
    axes.hlines(rows, *zip(*(agent.rating_interval for agent in agents), strict=True), linewidth=2)
    axes.plot([agent.rating for agent in agents], rows, "o")
    names = [
        a.name if len(a.name) <= _LONGEST_NAME else "…" + a.name[-_LONGEST_NAME:] for a in agents
    ]
    axes.set_yticks(rows, [f"{place}. {name}" for place, name in enumerate(names, 1)])
    axes.set_xlabel("rating, with its 95% interval")


def _draw_cross_table(axes: Axes, result: Tournament) -> None:
    agents = result.agents
    points = np.array([agent.against for agent in agents], float)
    reach = max(np.nanmax(points), 0.1)
    axes.imshow(points, cmap="RdBu", vmin=-reach, vmax=reach, aspect="auto")
    for (row, column), value in np.ndenumerate(points):
        if row != column:
            ink = "white" if abs(value) > 0.6 * reach else "black"
            text = result.written(value, 2)
            axes.text(column, row, text, ha="center", va="center", color=ink, size=9)
    axes.set_xticks(range(len(agents)), map(str, range(1, len(agents) + 1)))
    axes.set(xlabel="opponent", title=result.measure)
    axes.grid(False)
