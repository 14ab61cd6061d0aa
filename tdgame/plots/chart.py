"""What a line chart shows. This needs no matplotlib, so that results can carry their charts."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike


@dataclass
class Line:
    label: str
    x: ArrayLike
    y: ArrayLike
    margin: ArrayLike | None = None  # half the width of a 95% band
    dashed: bool = False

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


def as_list(numbers: ArrayLike | None) -> Any:
    """Return nested lists for JSON, which has no NaN."""
    if numbers is None:
        return None
    array = np.array(numbers, object)
    array[np.isnan(numbers)] = None
    return array.tolist()
