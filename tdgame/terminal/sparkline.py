"""A curve in one line of text."""

import numpy as np
from numpy.typing import ArrayLike

_BARS = "▁▂▃▄▅▆▇█"


def sparkline(values: ArrayLike, width: int, span: tuple[float, float] | None = None) -> str:
    """Draw at most `width` bars, each the mean of its share of the values."""
    numbers = np.asarray(values, np.float64)
    means = np.array([part.mean() for part in np.array_split(numbers, min(width, len(numbers)))])
    return "".join(_BARS[eighth(mean, *(span or (means.min(), means.max())))] for mean in means)


def eighth(value: float, low: float, high: float) -> int:
    """Return the eighth of the range that a value lies in, from 0 to 7."""
    return int(np.clip((value - low) / (high - low) * 8, 0, 7)) if high > low else 3
