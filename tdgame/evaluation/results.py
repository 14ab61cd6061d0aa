"""What `evaluate` and `solve` return, for games and for single-agent tasks alike."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tdgame.core.agent import Agent

BEST_RESPONSE = "a best response"
DIGITS = 7  # the decimals of an exact value that the solver can vouch for
_NEGLIGIBLE = 5e-6


@dataclass(frozen=True)
class Evaluation:
    value: float  # points a game over both seats, or the return of an episode
    optimal: float | None
    exact: bool
    interval: tuple[float, float] | None = None  # 95%, if sampled
    agent: str = "The agent"
    against: str | None = None  # the opponent, in a game
    games: int | None = None  # or episodes, if sampled
    note: str | None = None  # a sentence, such as that a cap was reached

    def as_json(self) -> dict[str, Any]:
        return vars(self) | {"interval": self.interval and list(self.interval)}

    def sentence(self) -> str:
        """Say it in plain words."""
        return " ".join(filter(None, [self._finding(), self.note]))

    def _finding(self) -> str:
        if self.against and self.exact:
            if self.value > -_NEGLIGIBLE:
                return f"{self.agent} is unbeatable: even {self.against} gains nothing (exact)."
            return f"{self.agent} loses {-self.value:.5f} points a game to {self.against} (exact)."
        shown = "{:+.3f}" if self.against else "{:.5g}"
        how = "exact"
        if self.interval:
            low, high = map(shown.format, self.interval)
            how = f"95% interval {low} to {high}"
            how += (
                f", {self.games:,} {'games' if self.against else 'episodes'}" if self.games else ""
            )
        value = shown.format(self.value)
        if self.against:
            return f"{self.agent} scores {value} points a game against {self.against} ({how})."
        best = "" if self.optimal is None else f" The best possible is {self.optimal:.5g}."
        return f"{self.agent} gets a return of {value} ({how}).{best}"


@dataclass
class Solution:
    value: float  # the first mover's expected points, or the optimal return
    states: int
    seconds: float
    agent: Agent  # plays the solution
    file: Path | None = None

    def as_json(self) -> dict[str, Any]:
        return {
            "task": self.agent.task.name,
            "value": self.value,
            "states": self.states,
            "seconds": self.seconds,
            "file": self.file and str(self.file),
        }
