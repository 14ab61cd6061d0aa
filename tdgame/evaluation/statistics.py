"""The mean of independent samples, and how sure it is."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike


def margin(samples: ArrayLike) -> Any:
    """Return half the 95% interval of the mean along the first axis, by Student's t, or None."""
    from scipy.special import stdtrit

    numbers = np.asarray(samples)
    if len(numbers) < 2:
        return None
    error = numbers.std(axis=0, ddof=1, dtype=np.float64) / np.sqrt(len(numbers))
    return stdtrit(len(numbers) - 1, 0.975) * error


@dataclass(frozen=True)
class Estimate:
    mean: float
    interval: tuple[float, float] | None  # 95%; a single run has none

    @classmethod
    def of(cls, samples: ArrayLike) -> Estimate:
        mean, half = float(np.mean(np.asarray(samples), dtype=np.float64)), margin(samples)
        return cls(mean, None if half is None else (mean - float(half), mean + float(half)))

    def __str__(self) -> str:
        if not self.interval or self.interval[1] - self.mean < 1e-9:
            return f"{self.mean:.4g}"
        half = self.interval[1] - self.mean
        places = max(0, 1 - int(np.floor(np.log10(max(half, abs(self.mean) * 1e-3, 1e-2)))))
        return f"{self.mean:,.{places}f} ± {half:,.{places}f}"
