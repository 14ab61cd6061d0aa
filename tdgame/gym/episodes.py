"""An agent's episodes, by `env.step`."""

import inspect
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from tdgame.core.agent import Agent
from tdgame.gym.task import GymTask


class Step(NamedTuple):
    observation: Any  # before the action
    action: Any
    reward: float
    terminated: bool
    truncated: bool

    @property
    def over(self) -> bool:
        return self.terminated or self.truncated


def episode(task: GymTask, agent: Agent, seed: int | None) -> Iterator[Step]:
    """Yield the steps of one episode. If the last is not `over`, it reached the task's horizon."""
    act = act_with_info(agent)
    observation, info = task.env.reset(seed=seed)
    for _ in range(task.horizon):
        action = act(observation, info)
        after, reward, terminated, truncated, info = task.env.step(action)
        yield Step(observation, action, task.reward(reward), bool(terminated), bool(truncated))
        if terminated or truncated:
            return
        observation = after


def act_with_info(agent: Agent) -> Callable[[Any, Any], Any]:
    """Return `act(observation, info)`. An agent whose `act` has no `info` is not given it."""
    act: Any = agent.act
    if _takes_info(getattr(act, "__func__", act)):
        return lambda observation, info: act(observation, info=info)
    return lambda observation, info: act(observation)


@lru_cache(16)  # reading a signature takes longer than a short episode
def _takes_info(act: Callable[..., Any]) -> bool:
    return "info" in inspect.signature(act).parameters


def random_observations(task: GymTask, steps: int) -> Iterator[Any]:
    """Yield what seeded random play sees, apart from the ends of its episodes."""
    observation, info = task.env.reset(seed=0)
    yield observation
    for number in np.random.default_rng(0).integers(task.actions, size=steps).tolist():
        allowed = task.allowed(observation, info)
        action = task.action(number if allowed is None else int(allowed[number % len(allowed)]))
        observation, _, terminated, truncated, info = task.env.step(action)
        if terminated or truncated:
            observation, info = task.env.reset()
        yield observation


def sample_returns(
    task: GymTask, agent: Agent, seed: int | None, episodes: int, steps: int
) -> tuple[list[float], int]:
    """Return the returns of at least so many episodes and steps, and how many met the horizon."""
    seed_agent(agent, seed)
    returns: list[float] = []
    capped = 0
    while len(returns) < episodes or steps > 0:
        total = 0.0
        for step in episode(task, agent, None if returns else seed):
            total, steps = total + step.reward, steps - 1
        returns.append(total)
        capped += not step.over
    if not np.isfinite(returns).all():
        raise task.bad_reward()
    return returns, capped


def seed_agent(agent: Agent, seed: int | None) -> None:
    """Make an agent that draws from its own `rng` repeat itself."""
    if seed is not None and hasattr(agent, "rng"):
        agent.rng = np.random.default_rng([seed, 1])  # not the environment's numbers
