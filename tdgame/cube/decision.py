"""A cube decision: to double or not, and to take or pass."""

from dataclasses import astuple, dataclass
from typing import Any, NamedTuple

import numpy as np

from tdgame.core.arrays import Bools, Floats

# A double that costs nothing is made at once, as by the trailer after the Crawford game.
_TIE = 1e-5


class CubeDecision(NamedTuple):
    """Normalised equities for the player on roll. If it may not double, it has only the first."""

    no_double: float
    double_take: float
    double_pass: float
    may_double: bool = True

    @property
    def takes(self) -> bool:
        return self.double_take <= self.double_pass

    @property
    def doubles(self) -> bool:
        return self.may_double and self.if_doubled > self.no_double - _TIE

    @property
    def if_doubled(self) -> float:
        return min(self.double_take, self.double_pass)

    @property
    def value(self) -> float:
        return max(self.if_doubled, self.no_double) if self.may_double else self.no_double

    @property
    def action(self) -> str:
        if self.doubles:
            return "double, take" if self.takes else "double, pass"
        is_too_good = self.may_double and not self.takes and self.no_double > self.double_pass
        return "too good" if is_too_good else "no double"

    def doubler_loss(self, doubled: bool) -> float:
        return self.value - (self.if_doubled if doubled else self.no_double)

    def taker_loss(self, took: bool) -> float:
        return (self.double_take if took else self.double_pass) - self.if_doubled

    def as_json(self) -> dict[str, Any]:
        names = ("no_double", "double_take", "double_pass")[: 3 if self.may_double else 1]
        known = {name: round(getattr(self, name), 5) + 0.0 for name in names}
        unknown = {"no_double": None, "double_take": None, "double_pass": None}
        return unknown | known | {"action": self.action}


@dataclass(frozen=True)
class CubeDecisions:
    """Many decisions, with an entry for each in every array."""

    no_double: Floats
    double_take: Floats  # as `no_double` where there may be no double
    may_double: Bools
    chances: Floats | None = None  # of each outcome without a cube, for the player on roll

    @classmethod
    def of(
        cls, no_double: Floats, double_take: Floats, may_double: Bools, chances: Floats | None
    ) -> "CubeDecisions":
        return cls(no_double, np.where(may_double, double_take, no_double), may_double, chances)

    @classmethod
    def joined(cls, parts: "list[CubeDecisions]") -> "CubeDecisions":
        return cls(*map(np.concatenate, zip(*map(astuple, parts), strict=True)))

    @property
    def double_pass(self) -> Floats:
        """Equities are normalised so that a pass is worth 1."""
        return np.ones_like(self.no_double)

    @property
    def takes(self) -> Bools:
        return self.double_take <= 1

    @property
    def values(self) -> Floats:
        """The equities after the best action of each side."""
        return np.maximum(self.no_double, np.minimum(self.double_take, 1))

    @property
    def doubles(self) -> Bools:
        return self.may_double & (np.minimum(self.double_take, 1) > self.no_double - _TIE)

    def __len__(self) -> int:
        return len(self.no_double)

    def __getitem__(self, i: int) -> CubeDecision:
        equities = float(self.no_double[i]), float(self.double_take[i])
        return CubeDecision(*equities, 1.0, bool(self.may_double[i]))
