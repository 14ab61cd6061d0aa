"""One game in a PettingZoo environment, played through its public API."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from tdgame.aec.seats import Seats
from tdgame.core.errors import InputError

MAX_STEPS = 10_000  # a game that lasts longer is cut off
MAX_REWARD = 1e32  # models hold single-precision numbers


class TimeStep(NamedTuple):
    """What `env.last()` shows one seat."""

    observation: Any
    info: Mapping[str, Any]
    legal: list[int]
    seat: int = 0
    reward: float = 0.0  # since the seat's last action
    terminated: bool = False
    truncated: bool = False

    @property
    def over(self) -> bool:
        return self.terminated or self.truncated


# Takes a seat. It is shown each of the seat's timesteps, the last too, and returns the actions.
Chooser = Callable[[TimeStep], int | None]


class Episode(NamedTuple):
    points: float  # for the first seat
    actions: list[tuple[int, int]]  # each with its seat
    cut_off: bool  # by the environment's truncation, or at MAX_STEPS


class UnfitError(Exception):
    """The environment is not a game that we can learn. The text completes "The environment…"."""


def play_episode(env: Any, seats: Seats, choosers: Sequence[Chooser], seed: int | None) -> Episode:
    """Play one game. Without a seed, the environment chooses its random numbers."""
    env.reset(seed=seed)
    ledger, actions, playing, cut_off = _Ledger(), list[tuple[int, int]](), set[str](), False
    unstepped: Mapping[str, float] = {}  # the rewards of the last step, if a player only left
    for name in env.agent_iter():
        observation, reward, terminated, truncated, info = env.last()
        seat, capped = seats.names.index(name), len(actions) >= MAX_STEPS
        reward = ledger.add(seat, float(reward), float(unstepped.get(name, 0)))
        legal = [] if terminated else seats.legal(seat, observation, info)
        step = TimeStep(observation, info, legal, seat, reward, terminated, truncated or capped)
        if not (step.over or legal):
            raise UnfitError(f"allows {name} no action, and goes on")
        action = choosers[seat](step)
        if capped:
            return Episode(ledger.totals[0], actions, True)
        if step.over:
            playing.discard(name)
            cut_off |= not terminated
            env.step(None)
            unstepped = env.rewards
        elif action is not None and action in legal:
            playing.add(name)
            actions.append((seat, int(action)))
            env.step(action)
        else:
            raise InputError(f"{name} chose {action!r}, not one of {legal}.")
    if playing:
        raise UnfitError(
            f"ends a game without showing {' and '.join(sorted(playing))} the result: a finished "
            "player must stay in env.agents until its step(None), as PettingZoo's api_test checks"
        )
    if not ledger.balances():
        raise UnfitError("is not zero-sum: a game paid {:g} and {:g}".format(*ledger.totals))
    return Episode(ledger.totals[0], actions, cut_off)


class _Ledger:
    """Each seat's rewards so far."""

    def __init__(self) -> None:
        self.totals, self._turnover = [0.0, 0.0], 0.0

    def add(self, seat: int, reward: float, repeated: float) -> float:
        """Count a reward, and return what was counted.

        Some environments, such as Shimmy's, pay the last reward again as the first player leaves.
        That part, `repeated`, is left out if the game is zero-sum without it.
        """
        if not abs(reward) <= MAX_REWARD:
            raise UnfitError(f"pays {reward:g}, and rewards must lie within ±{MAX_REWARD:g}")
        self._turnover += abs(reward)
        if repeated and self.balances(reward - repeated):
            reward -= repeated
        self.totals[seat] += reward
        return reward

    def balances(self, more: float = 0.0) -> bool:
        return math.isclose(sum(self.totals) + more, 0, abs_tol=5e-5 * self._turnover)


def moves_are_simultaneous(env: Any, seats: Seats) -> bool:
    """Whether the environment says so, and the first player's actions indeed change nothing.

    Games of turns often have `is_parallelizable` too, copied from PettingZoo's template.
    """
    if not getattr(env, "metadata", {}).get("is_parallelizable"):
        return False
    env.reset(seed=0)
    first, views, has_effect = seats.names.index(env.agent_selection), list[bytes](), False

    def choose(step: TimeStep) -> int | None:
        nonlocal has_effect
        if step.over:
            return None
        second = 1 - first
        views.append(seats.flatten(env.observe(seats.names[second]), second).tobytes())
        has_effect |= step.seat == second and views[-1] != views[-2]
        return step.legal[len(views) % len(step.legal)]

    play_episode(env, seats, [choose, choose], 0)
    return len(views) > 1 and not has_effect
