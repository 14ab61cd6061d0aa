"""Finds perfect play."""

import os
from collections.abc import Mapping
from typing import Any

from tdgame.adapters.adapter import adapter_for
from tdgame.evaluation.results import Solution
from tdgame.lookup.tasks import find_task
from tdgame.storage.destination import Destination


def solve(
    task: Any,
    *,
    out: str | os.PathLike[str] | None = None,
    force: bool = False,
    save: bool = False,
    options: Mapping[str, Any] | None = None,
) -> Solution:
    """Solve a game, or a Gymnasium task whose model is known.

    The solution is written to `out`, or with `save` to the user's folder, where the agent
    `perfect` finds it. Otherwise nothing is written.
    """
    found = find_task(task, options)
    destination = Destination(out, force=force) if save or out is not None else None
    solution = adapter_for(found).solve()
    if destination and solution.agent.model:
        solution.file = solution.agent.file = destination.save(solution.agent.model)
    return solution
