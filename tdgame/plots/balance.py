"""The variants of a game side by side: the seats as skill grows, then length, draws and luck."""

import os
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from tdgame.evaluation.balance import SKILLS, Balance, Variant
from tdgame.evaluation.statistics import Estimate
from tdgame.plots.figure import figure
from tdgame.plots.labels import skill_label, variant_labels

_COLUMNS = 4
_SEAT_COLOURS = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"  # Okabe and Ito's


def draw_balance(result: Balance, file: str | os.PathLike[str]) -> None:
    variants = result.variants
    labels = variant_labels([variant.options for variant in variants])
    columns = min(len(variants), _COLUMNS)
    rows = -(-len(variants) // columns)
    heights = 2.9 * rows, 1.1 + 0.3 * len(variants)
    with figure(file, (max(8, 2.8 * columns), sum(heights)), font=11) as drawing:
        drawing.suptitle(f"{result.game}, with 95% intervals", x=0.01, ha="left")
        upper, lower = drawing.subfigures(2, height_ratios=heights, squeeze=False).ravel()
        is_alike = len({variant.best.score is None for variant in variants}) == 1
        panels = upper.subplots(rows, columns, sharey=is_alike, squeeze=False).ravel()
        for axes, label, variant in zip(panels, labels, variants, strict=False):
            _draw_seats(axes, variant)
            axes.set_title(f"{label} ({'solved' if variant.solved else 'trained'})", size=10)
        for axes in panels[len(variants) :]:
            axes.remove()
        panels[np.argmax([len(variant.best.seats) for variant in variants])].legend(fontsize=9)
        length, draws, luck = lower.subplots(1, 3, sharey=True)
        _draw_bars(length, "moves in a game", [variant.best.length for variant in variants])
        _draw_bars(draws, "draws", [variant.best.draws for variant in variants])
        _draw_bars(luck, "luck", [variant.luck for variant in variants])
        for axes in draws, luck:
            axes.set_xlim(0, 1)
            axes.xaxis.set_major_formatter(PercentFormatter(1))
        length.set_yticks(range(len(variants)), labels)
        length.invert_yaxis()


def _draw_seats(axes: Axes, variant: Variant) -> None:
    places, players = np.arange(len(SKILLS)), len(variant.best.seats)
    by_skill = [[level.score] if level.score else level.seats for level in variant.levels]
    for seat, line in enumerate(zip(*by_skill, strict=True)):
        label = f"seat {seat + 1}" if players > 1 else "score"
        means, colour = [found.mean for found in line], _SEAT_COLOURS[seat]
        axes.errorbar(places, means, _errors(line), fmt="o-", ms=4, color=colour, label=label)
    axes.set_xticks(places, map(skill_label, SKILLS))
    axes.set_xlabel("the players' skill")
    if players > 1:
        axes.axhline(1 / players, color="grey", linewidth=1, linestyle="--")
        axes.yaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
        if axes.get_subplotspec().is_first_col():  # type: ignore[union-attr]
            axes.set_ylabel("share of the wins")


def _draw_bars(axes: Axes, title: str, estimates: Sequence[Estimate]) -> None:
    means = [found.mean for found in estimates]
    axes.barh(range(len(means)), means, 0.6, xerr=_errors(estimates), color="#8aa9c4")
    axes.set_title(title, size=10)
    axes.grid(False, axis="y")


def _errors(estimates: Sequence[Estimate]) -> np.ndarray:
    """Return how far the intervals reach below and above their means, as matplotlib wants it."""
    ends = [np.subtract(e.interval or (e.mean, e.mean), e.mean) for e in estimates]
    return np.abs(ends).T
