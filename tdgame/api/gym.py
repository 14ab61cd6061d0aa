"""`evaluate` and `solve`, for single-agent tasks."""

import math
from time import perf_counter

import numpy as np

from tdgame.api.results import Evaluation, Solution
from tdgame.core.agent import Agent
from tdgame.core.gym import planning
from tdgame.core.gym.episodes import episode, seed_agent
from tdgame.core.gym.policy import action_odds
from tdgame.core.gym.task import CAP, GymTask
from tdgame.core.settings import checked, whole
from tdgame.core.task import Task

# Unless told how many episodes to sample, stop after this many steps, and enough for an interval.
_STEPS, _FEWEST = 100_000, 30


def evaluate_task(
    task: Task, agent: Agent, *, seed: int | None, episodes: int | None = None
) -> Evaluation:
    """Return the mean undiscounted return: exactly if the model is known, else by sampling."""
    assert isinstance(task, GymTask)
    episodes = None if episodes is None else checked("episodes", episodes, whole(2, 10**9))
    table, odds = task.transitions, action_odds(task, agent)
    optimal = planning.expected_return(table) if table else None
    if table and odds is not None:
        capped = 0 if task.limit else planning.unfinished(table, odds)
        value = planning.expected_return(table, odds)
        return Evaluation(value, optimal, True, agent=agent.name, note=_cap_note(capped))

    seed_agent(agent, seed)
    returns: list[float] = []
    steps = capped = 0
    while len(returns) < (episodes or _FEWEST) or (episodes is None and steps < _STEPS):
        taken = list(episode(task, agent, None if returns else seed))
        returns.append(sum(step.reward for step in taken))
        steps, capped = steps + len(taken), capped + (not taken[-1].over)
    mean, interval = mean_and_interval(returns)
    note = _cap_note(capped / len(returns))
    return Evaluation(mean, optimal, False, interval, agent.name, games=len(returns), note=note)


def solve_task(task: Task) -> Solution:
    """Return the best possible return, with the policy that comes closest without a clock."""
    assert isinstance(task, GymTask)
    began = perf_counter()
    value, agent = planning.optimum(task)
    return Solution(value, len(agent.weights), perf_counter() - began, agent)


def mean_and_interval(sample: list[float]) -> tuple[float, tuple[float, float]]:
    """Return the mean of two or more numbers, and its 95% interval by Student's t."""
    from scipy.special import stdtrit

    mean, error = float(np.mean(sample)), np.std(sample, ddof=1) / math.sqrt(len(sample))
    half = float(stdtrit(len(sample) - 1, 0.975) * error)
    return mean, (mean - half, mean + half)


def _cap_note(share: float) -> str | None:
    if share < 1e-6:
        return None
    return f"The task has no time limit, and {100 * share:.3g}% of episodes stop at the cap of {CAP:,} steps."
