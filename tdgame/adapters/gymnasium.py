"""A single-agent Gymnasium task, whose transition model may be known."""

from time import perf_counter

import numpy as np

from tdgame.adapters.adapter import Adapter
from tdgame.core.agent import Agent
from tdgame.core.errors import InputError
from tdgame.core.settings import checked, whole
from tdgame.evaluation.results import Evaluation, Solution
from tdgame.evaluation.statistics import Estimate, margin
from tdgame.gym import planning
from tdgame.gym.episodes import sample_returns
from tdgame.gym.maps import Map, maps
from tdgame.gym.policy import Greedy, action_odds
from tdgame.gym.task import GymTask
from tdgame.gym.tiles import Tiles
from tdgame.gym.transitions import CAP
from tdgame.lookup.agents import AgentLike, load

# Unless told how many episodes to sample, go on for this many steps, and enough for an interval.
# If the interval is still wide, go on for five times as long.
_STEPS, _FEWEST = 25_000, 30


class GymnasiumAdapter(Adapter):
    task: GymTask

    def evaluate(
        self,
        agent: AgentLike,
        *,
        against: AgentLike | None = None,
        games: int | None = None,
        seed: int | None = None,
        workers: int | None = None,
    ) -> Evaluation:
        """Return the mean undiscounted return: exactly if the model is known, else by sampling."""
        task = self.task
        if against is not None:
            raise InputError(f"{task.name} has one player. Leave out --against.")
        agent = load(agent, task)
        episodes = None if games is None else checked("episodes", games, whole(2, 10**9))
        table, odds = task.transitions, action_odds(task, agent)
        optimal = planning.optimal_return(task)
        if table and odds is not None:
            value, share = planning.policy_return(table, odds)
            return Evaluation(value, optimal, not share, agent=agent.name, note=_cap_note(share))
        returns, capped = sample_returns(
            task, agent, seed, episodes or _FEWEST, _STEPS * (not episodes)
        )
        if not episodes and margin(returns) > 0.02 * abs(np.mean(returns)):
            more, more_capped = sample_returns(task, agent, None, 1, 5 * _STEPS)
            returns, capped = returns + more, capped + more_capped
        mean, note = Estimate.of(returns), _cap_note(capped / len(returns))
        return Evaluation(
            mean.mean, optimal, False, mean.interval, agent.name, games=len(returns), note=note
        )

    def solve(self) -> Solution:
        """Return the best possible return, with the policy that comes closest without a clock."""
        task = self.task
        if task.transitions:
            planning.compile_for(task.transitions)  # compiling is not solving
        began = perf_counter()
        value, agent = planning.optimum(task)
        if value is None:
            raise InputError(
                f"The best return of {task.name} cannot be found exactly: its episodes may last "
                "too long, or for ever. Give a limit, such as --option max_episode_steps=1000."
            )
        return Solution(value, len(agent.weights), perf_counter() - began, agent)

    def maps(self, agent: Agent) -> list[Map]:
        if not callable(values := getattr(agent, "values", None)):
            return []
        is_tiled = not isinstance(agent, Greedy) or isinstance(agent.features, Tiles)
        return maps(self.task, values, tiled=is_tiled)


def _cap_note(share: float) -> str | None:
    if not share:
        return None
    return f"{100 * share:.3g}% of the episodes were stopped at the cap of {CAP:,} steps."
