"""The mean of independent samples, and how sure it is."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

Z = 1.96  # standard errors to each side of a 95% interval
Bounds = tuple[float, float]  # the least and the most that is possible
UNBOUNDED = (-math.inf, math.inf)


def margin(samples: ArrayLike) -> Any:
    """Return half the 95% interval of the mean along the first axis, by Student's t, or None."""
    from scipy.special import stdtrit

    numbers = np.asarray(samples)
    if len(numbers) < 2:
        return None
    error = numbers.std(axis=0, ddof=1, dtype=np.float64) / np.sqrt(len(numbers))
    return stdtrit(len(numbers) - 1, 0.975) * error


def wilson_interval(share: float, trials: int) -> tuple[float, float]:
    """Return the 95% interval of a proportion. It has some width even at 0 and at 1."""
    weight = Z**2 / trials
    centre = (share + weight / 2) / (1 + weight)
    half = math.sqrt(share * (1 - share) * weight + weight**2 / 4) / (1 + weight)
    return max(0.0, min(share, centre - half)), min(1.0, max(share, centre + half))


def interval(samples: ArrayLike, bounds: Bounds = UNBOUNDED) -> tuple[Any, Any] | None:
    """Return the 95% interval of the mean along the first axis, cut to what is possible."""
    if (half := margin(samples)) is None:
        return None
    mean, (low, high) = np.mean(np.asarray(samples), axis=0, dtype=np.float64), bounds
    # A bound on an expected value need not hold for the mean of a sample.
    return np.clip(low, mean - half, mean), np.clip(high, mean, mean + half)


@dataclass(frozen=True)
class Estimate:
    mean: float
    interval: tuple[float, float] | None  # 95%; a single run has none

    @classmethod
    def of(cls, samples: ArrayLike, bounds: Bounds = UNBOUNDED) -> Estimate:
        mean = float(np.mean(np.asarray(samples), dtype=np.float64))
        found = interval(samples, bounds)
        return cls(mean, found and (float(found[0]), float(found[1])))

    def __str__(self) -> str:
        low, high = self.interval or (self.mean, self.mean)
        if (half := max(self.mean - low, high - self.mean)) < 1e-9:
            return f"{self.mean:z.4g}" if abs(self.mean) < 1000 else f"{self.mean:,.0f}"
        places = max(0, 1 - int(np.floor(np.log10(max(half, abs(self.mean) * 1e-3, 1e-2)))))
        return f"{self.mean:z,.{places}f} ± {half:,.{places}f}"
