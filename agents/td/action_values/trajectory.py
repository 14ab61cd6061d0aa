"""Games as each seat saw them, and the targets that they give for action values.

A seat may not see what the other sees, so each learns from its own decisions alone:
Q(o, a) moves towards the rewards until its next decision, plus the best value there.
"""

from typing import NamedTuple

import numpy as np

from tdgame.agents.td.td_lambda import Trajectory, lambda_returns
from tdgame.core.arrays import Floats, Ints, States

from .pairs import EVEN, Pairs

_NONE = -1  # in place of a decision
_OWN_VIEW = np.zeros((1, 1), np.int64)  # a seat's returns never change perspective


class Trajectories(NamedTuple):
    """Decisions in the order taken. They hold no values, so they can be learned from again."""

    pairs: States  # for each legal action of each decision
    first: Ints  # the row of each decision's first pair
    taken: Ints  # the row of its action
    seat: Ints  # games have two each: 2n and 2n + 1
    answers: Ints  # the other seat's latest decision
    following: Ints  # the same seat's next decision
    rewards: Floats  # until then; NaN if the game was cut off first

    def targets(self, estimates: Pairs, lam: float, gamma: float) -> tuple[States, Floats]:
        """Return the pairs taken, and their λ-returns under today's estimates.

        As in Watkins's Q(λ), a return stops where anyone explored. An action that the other seat
        answered by exploring gets none, because that is not what the action earns.
        """
        values = estimates.values(self.pairs)
        best = np.maximum.reduceat(values, self.first)
        explored = values[self.taken] < best
        spoiled = np.append(np.isnan(self.rewards), False)  # the spare cell stands for _NONE
        spoiled[self.answers[explored]] = True
        usable = ~spoiled[:-1]
        steps = Trajectory(
            game=self.seat,
            best=EVEN + np.append(best, np.float32(0))[self.following, np.newaxis],
            shift=np.zeros(len(best), np.int8),
            explored=(explored | ~usable)[self.following],
        )
        returns = lambda_returns(steps, self.rewards[:, np.newaxis], _OWN_VIEW, lam, gamma) - EVEN
        return self.pairs[self.taken[usable]], returns[usable]


class TrajectoryRecorder:
    """Collects `Trajectories` as the games are played."""

    def __init__(self) -> None:
        self._pairs: list[States] = []
        self._decisions: list[tuple[int, int, int]] = []
        self._following: list[int] = []
        self._rewards: list[float] = []
        self._latest: dict[int, int] = {}  # each seat's decision

    def pay(self, seat: int, reward: float) -> None:
        if seat in self._latest:
            self._rewards[self._latest[seat]] = reward

    def decide(self, seat: int, pairs: States, chosen: int) -> None:
        number = len(self._decisions)
        if seat in self._latest:
            self._following[self._latest[seat]] = number
        self._latest[seat] = number
        self._pairs.append(pairs)
        self._decisions.append((chosen, seat, self._latest.get(seat ^ 1, _NONE)))
        self._following.append(_NONE)
        self._rewards.append(np.nan)

    def close(self) -> Trajectories | None:
        if not self._decisions:
            return None
        first = np.cumsum([0, *map(len, self._pairs[:-1])])
        chosen, seat, answers = np.array(self._decisions).T.copy()
        following, rewards = np.array(self._following), np.array(self._rewards, np.float32)
        pairs = np.concatenate(self._pairs)
        return Trajectories(pairs, first, first + chosen, seat, answers, following, rewards)
