"""How much search a move gets: a depth, a number of evaluations, or a time."""

import math
import time
from dataclasses import dataclass
from typing import Any

from tdgame.core.errors import InputError
from tdgame.core.run import read_move_time
from tdgame.core.settings import Settings, setting, whole

MAX_DEPTH = 4  # backgammon then takes seconds a move
_OVERHEAD = 0.0015  # seconds of a move's time that go to setting up and reading the result


def _seconds(value: Any) -> float:
    try:
        return read_move_time(value) if value != 0 else 0.0
    except InputError:
        raise ValueError("a time above zero, such as 50ms, 0.5s or 2m") from None


@dataclass(frozen=True)
class SearchOptions(Settings):
    depth: int = setting(0, whole(0, MAX_DEPTH), "turns to look ahead")
    nodes: int = setting(0, whole(0, 10**15), "positions to evaluate for a move")
    time: float = setting(0.0, _seconds, "how long to think about a move")

    def __post_init__(self) -> None:
        if self.depth and (self.nodes or self.time):
            raise InputError("A search has a depth, or else nodes or a time. Leave one out.")


def has_budget(options: Any) -> bool:
    """Say whether they ask for nodes or a time. A plugin's own options may have neither."""
    return isinstance(options, SearchOptions) and bool(options.nodes or options.time)


def looks_ahead(options: Any) -> bool:
    return bool(getattr(options, "depth", 0)) or has_budget(options)


class Allowance:
    """What is left for one move. With both nodes and a time, the first to run out ends it."""

    def __init__(self, options: SearchOptions) -> None:
        self.nodes, self.used = options.nodes or math.inf, 0
        self._time, self._deadline = options.time or math.inf, math.inf

    def start_clock(self) -> None:
        """A search calls this after its first step, which may have had to compile."""
        self._deadline = time.perf_counter() + self._time - min(_OVERHEAD, self._time / 4)

    def spend(self, nodes: int) -> None:
        self.nodes, self.used = self.nodes - nodes, self.used + nodes

    def part(self, share: float, most_nodes: int) -> "Allowance":
        """Return a share of what is left, as an allowance of its own."""
        part = Allowance(SearchOptions())
        part.nodes = min(share * self.nodes, most_nodes)
        part._deadline = time.perf_counter() + share * self.seconds
        return part

    @property
    def seconds(self) -> float:
        return self._deadline - time.perf_counter()

    @property
    def is_spent(self) -> bool:
        return self.nodes <= 0 or self.seconds <= 0
