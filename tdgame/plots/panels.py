"""Draws line charts side by side, and maps of values and actions below them."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.patches import Rectangle
from matplotlib.ticker import EngFormatter, LogLocator, NullFormatter

from tdgame.plots.chart import Chart
from tdgame.plots.figure import figure

if TYPE_CHECKING:
    from tdgame.gym.maps import Map

_ACROSS = 4  # maps in a row
_BY_COLOUR = 4  # lines; more also differ in their markers, and have their legend outside
_LEGEND_ROWS = 16
_TITLE_LETTER = 0.135  # inches
# The first six are Okabe and Ito's, which stay apart for the colour-blind.
_COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"]
_COLOURS += ["#000000", "#882255", "#999933", "#5e3c99", "#8c8c8c", "#8c510a"]
_MARKERS = "os^Dv*PX<>hpd"  # one more than the colours, so that no pair soon repeats
_SWEEP = colormaps["turbo"]
_HEAT = colormaps["viridis"].with_extremes(bad="0.88")
_ACTIONS = ListedColormap(["#f6c58f", "#a9d0ec"]).with_extremes(bad="0.88")


def draw(
    file: str | os.PathLike[str], title: str, charts: Sequence[Chart], maps: Sequence[Map] = ()
) -> None:
    across = min(len(maps), _ACROSS)
    # Charts of the same lines on the same scale share one axis and one legend.
    is_shared = len(charts) > 1 and all(_key(chart) == _key(charts[0]) for chart in charts)
    legends = sum(map(_legend_width, charts[:1] if is_shared else charts))
    width = max(8.0 - legends / 2, (4.2 if is_shared else 5.6) * len(charts)) + legends
    width = max(width, 4.5 * min(across, 2) + 1.5, _TITLE_LETTER * len(title))
    heights = [4.2] * bool(charts)
    if maps:
        rows, columns = maps[0].values.shape
        heights.append(1 + -(-len(maps) // across) * min(5, (width - 2) / across * rows / columns))
    layout: dict[str, Any] = {"nrows": len(heights), "height_ratios": heights}
    if len(charts) == len(maps) == 1 and rows > columns / 2:  # stacked, they would not fit a slide
        width, heights, layout = 12 + legends, [4.4], {"ncols": 2}
    with figure(file, (width, sum(heights) + 0.4)) as drawing:
        drawing.suptitle(title, x=0.01, ha="left", fontweight="bold")
        parts = drawing.subfigures(squeeze=False, **layout).ravel()
        for number, chart in enumerate(charts, 1):
            axes = parts[0].add_subplot(1, len(charts), number)
            _draw_chart(axes, chart)
            if is_shared:
                axes.label_outer()
            if is_shared and number < len(charts) and (legend := axes.get_legend()):
                legend.remove()
        if maps:
            _draw_maps(parts[-1], maps, across)


def _key(chart: Chart) -> object:
    scale = id(chart) if None in chart.limits else chart.limits
    return chart.y, scale, [line.label for line in chart.lines]


def _draw_chart(axes: Axes, chart: Chart) -> None:
    count = len(chart.lines)
    colours = _COLOURS
    if chart.ordered and count > 3:  # darkened, since a projector washes out yellow and green
        colours = list(0.85 * _SWEEP(np.linspace(0.1, 0.96, count))[:, :3])
    for number, line in enumerate(chart.lines):
        x, y, colour = np.asarray(line.x), np.asarray(line.y), colours[number % len(colours)]
        style: dict[str, Any] = {"linestyle": "--" if line.dashed else "-", "markersize": 5}
        if count > _BY_COLOUR or (len(x) < 30 and not line.dashed):
            style["marker"] = _MARKERS[number % len(_MARKERS)]
        if len(x) >= 30:  # each line has its markers in other places
            style["markevery"] = (0.2 * number / count, 0.2)
        axes.plot(x, y, label=line.label, color=colour, linewidth=1.8, **style)
        if band := line.edges():
            opacity = 0.2 if count <= _BY_COLOUR else 0.1
            axes.fill_between(x, *band, color=colour, alpha=opacity, linewidth=0)
    for label, level in chart.levels.items():
        axes.axhline(level, color="0.3", linewidth=0.9, linestyle=":", label=label)
    axes.set_yscale("log" if chart.log_y else "linear")
    axes.set(xlabel=chart.x, ylabel=chart.y, ylim=chart.limits)
    axes.set_title(chart.title, fontsize="medium")
    if chart.log_x:
        axes.set_xscale("log")
    elif np.issubdtype(x.dtype, np.integer):
        axes.locator_params("x", integer=True)
    if chart.ticks:
        axes.set_xticks(list(chart.ticks), list(chart.ticks.values()))
        axes.minorticks_off()
    elif chart.log_x or axes.get_xlim()[1] >= 10_000:
        _label_plainly(axes.xaxis)
    if chart.log_y:
        _label_plainly(axes.yaxis)
    if _legend_width(chart):
        columns = -(-count // _LEGEND_ROWS)
        axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), fontsize="small", ncols=columns)
    elif any(line.label for line in chart.lines):
        axes.legend(fontsize="small")


def _label_plainly(axis: Axis) -> None:
    """Write 0.1, 20 and 50k. A short logarithmic axis also gets the 2s and 5s."""
    low, high = axis.get_view_interval()
    if axis.get_scale() == "log" and high < 500 * low:
        axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    thousands = EngFormatter(sep="")
    axis.set_major_formatter(lambda x, _: thousands(x) if x >= 1 else f"{x:g}")
    axis.set_minor_formatter(NullFormatter())


def _legend_width(chart: Chart) -> float:
    """Return the inches that a legend needs beside the chart, or 0 if it fits inside."""
    if len(chart.lines) <= _BY_COLOUR:
        return 0
    longest = max(len(line.label) for line in chart.lines)
    return (0.8 + 0.09 * longest) * -(-len(chart.lines) // _LEGEND_ROWS)


def _draw_maps(part: Any, maps: Sequence[Map], across: int) -> None:
    known = np.concatenate([chart.values[~np.isnan(chart.values)] for chart in maps])
    scale = Normalize(known.min(), known.max()) if known.size else Normalize(0, 1)
    rows, columns = maps[0].values.shape
    places = 0 if abs(known).max(initial=0) >= 10 else 2
    grid = part.subplots(-(-len(maps) // across), across, squeeze=False).ravel()
    for axes, chart in zip(grid, maps, strict=True):
        letters = np.array(chart.symbols)
        by_action = chart.strategy and (letters != "").any()
        if by_action:
            first = np.where(letters == "", np.nan, letters == "S")
            axes.imshow(first, _ACTIONS, vmin=0, vmax=1)
        else:
            image = axes.imshow(chart.values, _HEAT, scale)
        size = min(16, 330 / across / max(rows, columns), 200 / rows)
        for (row, column), value in np.ndenumerate(chart.values):
            if letters[row, column] == "#":
                axes.add_patch(Rectangle((column - 0.5, row - 0.5), 1, 1, color="0.45", lw=0))
                continue
            dark = not by_action and np.less(scale(value), 0.55)
            text = letters[row, column] or ("" if np.isnan(value) else f"{value:z.{places}f}")
            colour, points = "white" if dark else "0.1", size * (1 if letters[row, column] else 0.6)
            axes.text(column, row, text, ha="center", va="center", color=colour, fontsize=points)
            if (row, column) == chart.start:
                axes.text(column - 0.42, row - 0.42, "S", va="top", color=colour, size=0.7 * size)
        for row, column in chart.walls:
            axes.vlines(column + 0.5, row - 0.5, row + 0.5, "white", linewidth=4)
        axes.set_xticks(range(len(chart.columns)), chart.columns)
        axes.set_yticks(range(len(chart.rows)), chart.rows)
        axes.set(xlabel=chart.axes[0], ylabel=chart.axes[1], ylim=(rows - 0.5, -0.5))
        axes.set_title(chart.title + " (S stick, H hit)" * bool(by_action), fontsize="medium")
        axes.grid(False)
        axes.spines[:].set_visible(False)
        # All maps have the first one's scale, so a shorter one needs its labels moved up.
        axes.spines.bottom.set_position(("data", len(chart.values) - 0.5))
    if not by_action:
        part.colorbar(image, ax=grid, label="value", shrink=0.8, aspect=14)
