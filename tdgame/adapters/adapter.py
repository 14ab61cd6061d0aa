"""The protocol of an adapter, and the one place that chooses it by a task's kind."""

from __future__ import annotations

import pkgutil
from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any

from tdgame.core.agent import Agent
from tdgame.core.errors import InputError
from tdgame.core.task import Task
from tdgame.evaluation.results import Evaluation, Solution
from tdgame.lookup.agents import AgentLike

if TYPE_CHECKING:
    from tdgame.gym.maps import Map

# By name, because Gymnasium and PettingZoo are slow to import, and a game needs neither.
_ADAPTERS = {
    "game": "tdgame.adapters.game:GameAdapter",
    "gymnasium": "tdgame.adapters.gymnasium:GymnasiumAdapter",
    "pettingzoo": "tdgame.adapters.pettingzoo:PettingZooAdapter",
}


def adapter_for(task: Task) -> Adapter:
    adapter: Adapter = pkgutil.resolve_name(_ADAPTERS[task.kind])(task)
    return adapter


class Adapter(ABC):
    def __init__(self, task: Task) -> None:
        self.task = task

    @abstractmethod
    def evaluate(
        self,
        agent: AgentLike,
        *,
        against: AgentLike | None = None,
        games: int | None = None,
        seed: int | None = None,
        workers: int | None = None,
    ) -> Evaluation:
        """Measure an agent: exactly where that is possible, and otherwise by sampling."""

    @abstractmethod
    def solve(self) -> Solution:
        """Find the best play, or raise InputError."""

    def make_env(self, render_mode: str | None) -> Any:
        """Return a new PettingZoo environment."""
        raise InputError(
            f"{self.task.name} is not a game's name. Make a Gymnasium task with gymnasium.make."
        )

    def maps(self, agent: Agent) -> list[Map]:
        """Return the agent's policy and values on a grid, if the task has that shape."""
        return []
