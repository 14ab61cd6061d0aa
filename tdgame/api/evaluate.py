"""Measures one agent: exactly where that is possible, and otherwise by sampling."""

from collections.abc import Mapping
from typing import Any

from tdgame.adapters.adapter import adapter_for
from tdgame.evaluation.results import Evaluation
from tdgame.lookup.agents import AgentLike, default_agent
from tdgame.lookup.models import find_task_for


def evaluate(
    task: Any,
    agent: AgentLike | None = None,
    *,
    against: AgentLike | None = None,
    games: int | None = None,
    seed: int | None = None,
    workers: int | None = None,
    options: Mapping[str, Any] | None = None,
) -> Evaluation:
    """Return an agent's points a game over both seats, or its return in a Gymnasium task.

    In a small game the value is exact, against a best response, unless `against` names an
    opponent. `games` is the size of the sample, where one is needed: by default 1,000,
    or fewer if they are slow.
    """
    found = find_task_for(task, options, agent, against)
    agent = default_agent(found) if agent is None else agent
    return adapter_for(found).evaluate(
        agent, against=against, games=games, seed=seed, workers=workers
    )
