"""Finds perfect play."""

import os
import time
from collections.abc import Mapping
from typing import Any

import numpy as np

from tdgame.core.game import Game
from tdgame.evaluation.results import DIGITS, Solution
from tdgame.lookup.agents import from_model
from tdgame.lookup.tasks import find_game, find_task
from tdgame.solver import solver
from tdgame.solver.limits import LARGE
from tdgame.storage.store import Destination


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
    if found.two_player:
        solution = _solve_game(find_game(found, "solve"))
    else:
        from tdgame.api.gym import solve_task

        solution = solve_task(found)
    if destination and solution.agent.model:
        solution.file = solution.agent.file = destination.save(solution.agent.model)
    return solution


def _solve_game(game: Game) -> Solution:
    began = time.perf_counter()
    solved = solver.solve(game, LARGE)
    (value,) = solved.opening_value(game.start[np.newaxis])
    seconds = time.perf_counter() - began
    positions, model = solved.count_positions(), solved.to_model()
    del solved  # the agent builds its own table, and the largest are worth freeing first
    return Solution(
        round(float(value), DIGITS) + 0.0, positions, seconds, from_model(model, game, {})
    )
