"""The agents of a round robin: where each one runs, and how it reaches another process."""

from __future__ import annotations

import os
from dataclasses import dataclass
from typing import Any

from tdgame.core.agent import Agent
from tdgame.core.task import Task
from tdgame.evaluation.timed import Timed
from tdgame.lookup.agents import AgentLike, from_model, is_third_party, load


@dataclass
class Entrant:
    """An agent, which reaches another process as its model or its name."""

    agent: Agent
    by_name: bool

    @classmethod
    def of(
        cls, agent: AgentLike, named: Task, played: Task, processes: int, quiet: bool
    ) -> Entrant:
        """The two tasks differ if the game is played on its twin's rules.

        With `processes`, somebody else's agent runs in up to that many processes of its own.
        """
        if processes and is_third_party(agent):
            from tdgame.evaluation.isolation import Isolated

            return cls(Isolated(played, str(agent).strip(), processes, quiet), False)
        by_name = isinstance(agent, str | os.PathLike)
        if named is not played and str(agent).strip().lower().partition(":")[0] == "trained":
            agent = load(agent, named)
        return cls(load(agent, played), by_name)

    @property
    def can_be_sent(self) -> bool:
        return self.by_name or self.agent.model is not None or isinstance(self.agent, Timed)

    def __reduce__(self) -> tuple[Any, ...]:
        agent = self.agent
        if agent.model:
            return _rebuilt, (agent.name, agent.task, agent.model, agent.options.as_dict())
        return (_rebuilt, (agent.name, agent.task)) if self.by_name else (Entrant, (agent, False))


def _rebuilt(name: str, task: Task, model: Any = None, options: Any = None) -> Entrant:
    agent = from_model(model, task, options) if model else load(name, task)
    agent.name = name
    return Entrant(agent, True)
