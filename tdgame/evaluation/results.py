"""What `evaluate` and `solve` return, for games and for single-agent tasks alike."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tdgame.core.agent import Agent

BEST_RESPONSE = "a best response"
SCORE, SHARE = "score", "share of the wins"
DIGITS = 7  # the decimals of an exact value that the solver can vouch for


@dataclass(frozen=True)
class Evaluation:
    value: float  # points a game over both seats, an episode's return, or the `measure`
    optimal: float | None
    exact: bool
    interval: tuple[float, float] | None = None  # 95%, if sampled
    agent: str = "The agent"
    against: str | None = None  # the opponent, in a game
    games: int | None = None  # or episodes, if sampled
    note: str | None = None  # a sentence, such as that a cap was reached
    win_rate: float | None = None  # these three are of a sampled match
    win_rate_interval: tuple[float, float] | None = None
    draw_rate: float | None = None
    measure: str | None = None  # SCORE or SHARE, for a game of one player or of more than two

    def as_json(self) -> dict[str, Any]:
        return {key: list(v) if isinstance(v, tuple) else v for key, v in vars(self).items()}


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
