"""A policy's maps, drawn in text."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from rich.columns import Columns
from rich.text import Text

from tdgame.cli.output import results
from tdgame.terminal.sparkline import eighth

if TYPE_CHECKING:
    from tdgame.gym.maps import Map

_HEAT = (53, 60, 24, 30, 36, 71, 149, 220)  # the terminal's colours nearest to viridis


def print_maps(maps: Sequence[Map]) -> None:
    """Print actions on the colours of their values, and the values too where they fit."""
    known = np.array([v for chart in maps for v in chart.values.flat if not np.isnan(v)])
    if not known.size:
        return
    span = known.min(), known.max()
    blocks = [_block(chart, *span) for chart in maps]
    results.print()
    results.print(Columns(blocks, padding=(1, 4)), soft_wrap=False)
    if maps[0].strategy:
        results.print("S: stick, H: hit. Rows: the player's total. Columns: the dealer's card.")
    elif results.color_system:
        scale = [(" ", f"on color({colour})") for colour in _HEAT]
        results.print(Text.assemble(f"value {span[0]:.3g} ", *scale, f" {span[1]:.3g}"))
    if len(maps) == 1 and 7 * maps[0].values.shape[1] <= results.width and not maps[0].rows:
        results.print()
        for values, symbols in zip(maps[0].values, maps[0].symbols, strict=True):
            cells = zip(values, symbols, strict=True)
            results.print(
                "".join(f"{s or '·':>7}" if np.isnan(v) else f"{v:7.3g}" for v, s in cells)
            )


def _block(chart: Map, low: float, high: float) -> Text:
    margin = max(map(len, chart.rows), default=0)
    lines = [Text(chart.title, "bold")] if chart.title else []
    for r, symbols in enumerate(chart.symbols):
        lines.append(Text(f"{chart.rows[r]:>{margin}} " if chart.rows else ""))
        for c, symbol in enumerate(symbols):
            style = "dim"
            if not np.isnan(value := chart.values[r, c]):
                heat = (7 if symbol == "S" else 2) if chart.strategy else eighth(value, low, high)
                style = f"color({16 if heat > 4 else 231}) on color({_HEAT[heat]})"
            lines[-1].append(f" {symbol or '·'}{'│' if (r, c) in chart.walls else ' '}", style)
    if chart.columns:
        labels = "".join(f"{label:>2} " if label else "   " for label in chart.columns)
        lines.append(Text(" " * (margin + 1) + labels.rstrip()))
    if chart.columns and not chart.rows:
        lines.append(Text(f" {chart.axes[0]}", "dim"))
    return Text("\n").join(lines)
