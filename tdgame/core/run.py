"""A training run: what it may spend, what it has spent, and how strong it was on the way."""

from __future__ import annotations

import re
import secrets
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np

from tdgame.core.arrays import Floats, Ints
from tdgame.core.errors import InputError
from tdgame.core.settings import checked, ungrouped, whole

Unit = Literal["episodes", "steps", "seconds"]
_SECONDS_IN = {"": 1, "s": 1, "sec": 1, "second": 1, "m": 60, "min": 60, "minute": 60}
_SECONDS_IN |= {"h": 3600, "hr": 3600, "hour": 3600, "d": 86400, "day": 86400}
_LONGEST = 365 * 86400


class Budget(NamedTuple):
    amount: float
    unit: Unit

    @classmethod
    def of(cls, episodes: Any = None, steps: Any = None, time: Any = None) -> Budget | None:
        """Return the one budget given, if any."""
        if sum(given is not None for given in (episodes, steps, time)) > 1:
            raise InputError("Give one budget: episodes, steps or time.")
        if episodes is not None:
            return cls(checked("episodes", episodes, whole(1, 10**15)), "episodes")
        if steps is not None:
            return cls(checked("steps", steps, whole(1, 10**15)), "steps")
        return None if time is None else cls(read_duration(time), "seconds")


def choose_seed(seed: Any, count: int = 1) -> int:
    """Check the first of `count` consecutive seeds, or draw one that is short enough to type."""
    return (
        secrets.randbelow(10**6) if seed is None else checked("seed", seed, whole(0, 2**63 - count))
    )


def write_duration(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{seconds * scale:.{int(seconds * scale < 10)}f} {unit}" if seconds else "-"


def read_duration(text: str | float) -> float:
    """Return the seconds in 90, "90s", "1.5 min" or "1h30m"."""
    part = r"(\d+(?:\.\d*)?|\.\d+)\s*([a-z]*)\s*"
    typed = ungrouped(str(text)[:101].strip().lower())
    parts = re.findall(part, typed) if len(str(text)) <= 100 else []
    units = [unit.removesuffix("s") if len(unit) > 2 else unit for _, unit in parts]
    if (
        parts
        and not re.sub(part, "", typed)
        and not re.search(r"(?<!\d)[1-9]\d{0,2}\.\d\d0(?!\d)", typed)  # is "1.500" 1,500?
        and all(unit in _SECONDS_IN for unit in units)
        and (len(units) == 1 or all(units))  # "1h30" could mean minutes or seconds
    ):
        seconds = sum(float(n) * _SECONDS_IN[u] for (n, _), u in zip(parts, units, strict=True))
        if 0 < seconds <= _LONGEST:
            return seconds
    raise InputError(
        f"{text!r} is not a time above zero and up to 365 days. Try 90s, 10m or 1h30m."
    )


def read_move_time(text: str | float) -> float:
    """Also read "50ms", which as the length of a run would more likely be a slip for minutes."""
    typed = f"{text:.9f}" if isinstance(text, float) else str(text).strip().lower()
    if found := re.fullmatch(r"([\d.,]+)\s*(ms|msecs?|milliseconds?)", typed[:101]):
        return read_duration(found[1]) / 1000
    return read_duration(typed)


class Point(NamedTuple):
    """One point of a learning curve."""

    episodes: int
    steps: int
    seconds: float
    strength: float


class MatchResult(NamedTuple):
    """The games behind one point of a curve. The bounds are those of 95% intervals."""

    games: int
    low: float  # of the point's strength
    high: float
    win_rate: float
    win_rate_low: float
    win_rate_high: float


class Curve(NamedTuple):
    """A learning curve, as arrays with a row for each point."""

    measure: str  # what `strength` is
    episodes: Ints
    steps: Ints
    seconds: Floats
    strength: Floats
    interval: Floats  # low and high; this and the rest are NaN for a point that is no match
    win_rate: Floats
    win_rate_interval: Floats

    @classmethod
    def of(cls, run: Run) -> Curve:
        episodes, steps, seconds, strength = np.array(run.curve, float).reshape(-1, 4).T
        matches = np.full((len(run.curve), len(MatchResult._fields)), np.nan)
        if run.matches:
            matches[-len(run.matches) :] = run.matches
        counts = episodes.astype(np.int64), steps.astype(np.int64)
        results = matches[:, 1:3], matches[:, 3], matches[:, 4:]
        return cls(run.measure, *counts, seconds, strength, *results)


@dataclass
class Run:
    """The counts are totals. After a finished run is extended, `begun` is where this leg began."""

    seed: int
    budget: Budget  # in total
    workers: int = 1
    begun: float = 0
    episodes: int = 0
    steps: int = 0
    seconds: float = 0  # of learning, without start-up and measuring
    route: str = ""  # how the learner ran the task
    measure: str = ""  # what the curve's strength is
    curve: list[Point] = field(default_factory=list)
    matches: list[MatchResult] = field(default_factory=list)  # of the curve's last points, if any

    @property
    def left(self) -> float:
        """What remains of the budget, in its unit."""
        return max(0.0, self.budget.amount - float(getattr(self, self.budget.unit)))

    @property
    def fraction(self) -> float:
        """How far this leg has come, from 0 to 1. Schedules decay by it."""
        return 1 - self.left / (self.budget.amount - self.begun)

    @property
    def finished(self) -> bool:
        return not self.left

    @property
    def opponent(self) -> str:
        """Whom the curve is measured against, if anyone."""
        return self.measure.partition(" against ")[2]

    def extend(self, more: Budget) -> None:
        self.begun = getattr(self, more.unit)
        self.budget = Budget(self.begun + more.amount, more.unit)
