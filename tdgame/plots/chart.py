"""What a line chart shows. Describing one needs no matplotlib."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from tdgame.core.arrays import Floats, as_list


@dataclass
class Line:
    label: str
    x: ArrayLike
    y: ArrayLike
    margin: ArrayLike | None = None  # half the width of a 95% band
    dashed: bool = False
    band: tuple[ArrayLike, ArrayLike] | None = None  # its edges, if it is not symmetric

    def edges(self) -> tuple[ArrayLike, ArrayLike] | None:
        if self.band or self.margin is None:
            return self.band
        return np.subtract(self.y, self.margin), np.add(self.y, self.margin)

    def as_json(self) -> dict[str, Any]:
        numbers = {key: getattr(self, key) for key in ("x", "y", "margin")}
        return {"label": self.label} | {key: as_list(value) for key, value in numbers.items()}


@dataclass
class Chart:
    title: str
    x: str
    y: str
    lines: list[Line]
    limits: tuple[float | None, float | None] = (None, None)  # of y
    levels: dict[str, float] = field(default_factory=dict)  # labelled horizontal lines
    ordered: bool = False  # the lines are a sweep, and take colours from light to dark
    log_x: bool = False
    log_y: bool = False
    ticks: dict[float, str] = field(default_factory=dict)  # of x, if it has only a few values


def cropped(curves: Floats) -> tuple[float | None, float | None]:
    """Return limits for y, if the first episodes are so bad as to flatten all that follows."""
    low, high = float(curves[:, curves.shape[1] // 8 :].min()), float(curves.max())
    if curves.min() < low - 3 * (high - low) < low:
        return low - (high - low), high + 0.15 * (high - low)
    return None, None
