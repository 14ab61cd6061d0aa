"""The small equations that the methods share. From Python, they are plain Python functions."""

from typing import NamedTuple

from tdgame.core.arrays import Floats
from tdgame.jit.compiler import inlined


class Schedule(NamedTuple):
    """A step size or an ε. It goes from `first` to `last` over the budget, and falls as 1/n^ω."""

    first: float
    last: float
    omega: float


@inlined
def maximum(q: Floats) -> float:
    """max Q(s′, ·)"""
    best = q[0]
    for action in range(1, len(q)):
        best = max(best, q[action])
    return float(best)


@inlined
def expectation(q: Floats, epsilon: float) -> float:
    """Σ π(b | s′) Q(s′, b), where π is ε-greedy."""
    total = 0.0
    for value in q:
        total += value
    return (1 - epsilon) * maximum(q) + epsilon * total / len(q)


@inlined
def lambda_return(reward: float, bootstrap: float, later: float, gamma: float, lam: float) -> float:
    """G = r + γ [(1 − λ) B(s′) + λ G′], where B is the bootstrap and G′ the next step's return.

    Where G′ is not known, B(s′) stands for it. So n steps of this with λ = 1 give the n-step
    return, and a whole episode gives Monte Carlo's.
    """
    return reward + gamma * ((1 - lam) * bootstrap + lam * later)


@inlined
def td_error(target: float, estimate: float, positive: float, negative: float) -> float:
    """δ = target − estimate. The update is estimate += α δ.

    A gain is multiplied by `positive` and a loss by `negative`. In the book both are 1.
    """
    delta = target - estimate
    return delta * (positive if delta > 0 else negative)


@inlined
def rate(schedule: Schedule, progress: float, n: float) -> float:
    """(last + (first − last) (1 − progress)³) / n^ω"""
    # A cube, and not a straight line, leaves a long calm end in which the noise averages out.
    level = schedule.last + (schedule.first - schedule.last) * (1 - progress) ** 3
    return float(level / n**schedule.omega) if schedule.omega else level


@inlined
def greedy(q: Floats, uniform: float) -> int:
    """argmax Q(s, ·), with ties broken by a random number from [0, 1)."""
    best, ties, choice = maximum(q), 0, 0
    for action in range(len(q)):
        ties += q[action] == best
        choice = action if q[action] == best else choice
    if ties > 1:
        skip = int(uniform * ties)
        for action in range(len(q)):
            skip -= q[action] == best
            if skip < 0:
                return action
    return choice


@inlined
def epsilon_greedy(q: Floats, epsilon: float, coin: float, uniform: float) -> int:
    """Any action with probability ε, and otherwise a greedy one."""
    return int(uniform * len(q)) if coin < epsilon else greedy(q, uniform)
