"""What can be set, and how step sizes and ε are written."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from tdgame.core.errors import InputError
from tdgame.core.settings import Settings, number, one_of, setting, whole
from tdgame.gym.tiles import read_tiles, read_tilings

from .forward_view import LONGEST_RETURN
from .rules import Schedule

_NUMBER = r"(\d+(?:\.\d+)?(?:e-?\d+)?|\.\d+)"
_SCHEDULE = re.compile(rf"{_NUMBER}(?:\.\.{_NUMBER})?(/n(?:\^{_NUMBER})?)?")


def read_schedule(value: Any) -> Schedule:
    """Read 0.1, 0.5..0.01, 1/n or 1/n^0.7."""
    text = "".join(str(value).lower().split()).replace("**", "^")
    if not (match := _SCHEDULE.fullmatch(text)):
        raise ValueError(value)
    first, last, by_count, omega = match.groups()
    schedule = Schedule(float(first), float(last or first), float(omega or bool(by_count)))
    if max(schedule) > 1:
        raise ValueError(value)
    return schedule


def _schedule(what: str, *, zero: bool) -> Callable[[Any], Any]:
    def read(value: Any) -> float | str:
        try:
            first, last, omega = read_schedule(value)
            if first == 0 and not zero:
                raise ValueError(value)
        except ValueError:
            raise ValueError(f"{what}, or a schedule such as 0.5..0.01, 1/n or 1/n^0.7") from None
        return first if first == last and not omega else "".join(str(value).lower().split())

    return read


_gain = number(0, 10)


@dataclass(frozen=True)
class OneStep(Settings):
    alpha: float | str = setting(
        "0.2..0",
        _schedule("a step size above 0 and at most 1", zero=False),
        "the step size: 0.1, 0.5..0.01 over the budget, or 1/n or 1/n^0.7 in the visits",
    )
    epsilon: float | str = setting(
        "1..0",
        _schedule("a probability from 0 to 1", zero=True),
        "the chance of a random action: 0.1, 1..0 over the budget, or 1/n in the episodes",
    )
    gamma: float = setting(0.995, number(0, 1), "the discount")
    initial: float = setting(0.0, number(-1e12, 1e12), "the value that every estimate starts at")
    positive: float = setting(1.0, _gain, "a factor on positive TD errors")
    negative: float = setting(1.0, _gain, "a factor on negative TD errors")
    tiles: int | None = setting(None, read_tiles, "tiles along each axis of a Box")
    tilings: int | None = setting(None, read_tilings, "grids laid over a Box")


@dataclass(frozen=True)
class NStep(OneStep):
    n: int = setting(3, whole(1, LONGEST_RETURN), "steps of reward before bootstrapping")


@dataclass(frozen=True)
class Lambda(OneStep):
    lambda_: float = setting(0.5, number(0, 1), "from one step (0) to the whole episode (1)")


@dataclass(frozen=True)
class OnPolicyLambda(Lambda):
    traces: str = setting(
        "none",
        one_of("none", "accumulating", "replacing", "dutch"),
        "accumulating, replacing or dutch eligibility traces; with none, it learns λ-returns",
    )
    updates: str = setting(
        "online", one_of("online", "offline"), "offline learns the λ-returns after each episode"
    )

    def __post_init__(self) -> None:
        if self.traces != "none" and self.updates == "offline":
            raise InputError("Eligibility traces update online. Leave out updates=offline.")


@dataclass(frozen=True)
class Dyna(OneStep):
    planning: int = setting(5, whole(0, 10_000), "updates from the model after each real step")


@dataclass(frozen=True)
class OffPolicyLambda(Lambda):
    variant: str = setting(
        "peng", one_of("peng", "watkins"), "watkins stops a return at an exploratory action"
    )
