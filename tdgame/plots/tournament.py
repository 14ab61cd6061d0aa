"""A tournament's ratings beside its cross table."""

from __future__ import annotations

import os
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes

from tdgame.plots.figure import figure

if TYPE_CHECKING:
    from tdgame.evaluation.tournament import Standing, Tournament

_LONGEST_NAME = 30
_MOST_IN_FIGURES = 12  # agents; a larger cross table has only colours, so as to fit a slide


def draw_tournament(result: Tournament, file: str | os.PathLike[str]) -> None:
    count = len(result.agents)
    table_width = min(max(2.4, 0.6 * count), 7.2)
    height = 1.5 + max(min(0.45 * count, 6), 0.2 * count)
    with figure(file, (6.5 + table_width, height)) as drawing:
        ratings, table = drawing.subplots(1, 2, sharey=True, width_ratios=[4.5, table_width])
        _draw_cross_table(table, result)
        _draw_ratings(ratings, result.agents)
        ratings.set_title(textwrap.fill(result.heading, 44))


def _draw_ratings(axes: Axes, agents: list[Standing]) -> None:
    rows = range(len(agents))
    axes.hlines(rows, *zip(*(agent.rating_interval for agent in agents), strict=True), linewidth=2)
    axes.plot([agent.rating for agent in agents], rows, "o")
    names = [Path(agent.name).name for agent in agents]
    if len(set(names)) < len({agent.name for agent in agents}):  # the folders tell them apart
        names = [agent.name for agent in agents]
    names = [n if len(n) <= _LONGEST_NAME else "…" + n[-_LONGEST_NAME:] for n in names]
    axes.set_yticks(rows, [f"{place}. {name}" for place, name in enumerate(names, 1)])
    axes.locator_params("x", nbins=5)
    axes.set_xlabel("rating, with its 95% interval")


def _draw_cross_table(axes: Axes, result: Tournament) -> None:
    agents = result.agents
    points = np.array([agent.against for agent in agents], float)
    reach = max(np.nanmax(points), 0.1)
    image = axes.imshow(points, cmap="RdBu", vmin=-reach, vmax=reach, aspect="auto")
    step = 1 if len(agents) <= _MOST_IN_FIGURES else 5
    if step > 1:
        axes.figure.colorbar(image, ax=axes, shrink=0.6)
    for (row, column), value in np.ndenumerate(points):
        if row != column and step == 1:
            ink = "white" if abs(value) > 0.6 * reach else "black"
            text = result.written(value, 2)
            axes.text(column, row, text, ha="center", va="center", color=ink, size=11)
    places = np.arange(step, len(agents) + 1, step)
    axes.set_xticks(places - 1, map(str, places))
    axes.set(xlabel="opponent", title=result.measure)
    axes.grid(False)
