"""An agent's episodes, by `env.step`."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from tdgame.core.agent import Agent
from tdgame.gym.task import GymTask


class Step(NamedTuple):
    observation: Any  # before the action
    action: int
    reward: float
    terminated: bool
    truncated: bool

    @property
    def over(self) -> bool:
        return self.terminated or self.truncated


def episode(task: GymTask, agent: Agent, seed: int | None) -> Iterator[Step]:
    """Yield the steps of one episode. If the last is not `over`, it reached the task's horizon."""
    observation, _ = task.env.reset(seed=seed)
    for _ in range(task.horizon):
        action = agent.act(observation)
        after, reward, terminated, truncated, _ = task.env.step(action)
        yield Step(observation, action, float(reward), bool(terminated), bool(truncated))
        if terminated or truncated:
            return
        observation = after


def sample_returns(
    task: GymTask, agent: Agent, seed: int | None, episodes: int, steps: int
) -> tuple[list[float], int]:
    """Return the returns of at least so many episodes and steps, and how many met the horizon."""
    seed_agent(agent, seed)
    returns: list[float] = []
    capped = 0
    while len(returns) < episodes or steps > 0:
        taken = list(episode(task, agent, None if returns else seed))
        returns.append(sum(step.reward for step in taken))
        steps, capped = steps - len(taken), capped + (not taken[-1].over)
    if not np.isfinite(returns).all():
        raise task.bad_reward()
    return returns, capped


def seed_agent(agent: Agent, seed: int | None) -> None:
    """Make an agent that draws from its own `rng` repeat itself."""
    if seed is not None and hasattr(agent, "rng"):
        agent.rng = np.random.default_rng([seed, 1])  # not the environment's numbers
