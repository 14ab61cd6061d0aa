"""The λ-return: the target that TD(λ) moves each estimate towards."""

from typing import NamedTuple

import numpy as np

from tdgame.core.arrays import Bools, Floats, Ints
from tdgame.jit.compiler import kernel


class Steps(NamedTuple):
    """Decisions from many games, in the order played."""

    game: Ints  # which game each belongs to, counted from 0
    best: Floats  # the mover's chances after the best move: its estimate, or the game's result
    again: Bools  # the same player takes the game's next decision
    cut: Bools  # the move played was not the best one, so what followed says nothing about it


def lambda_returns(
    steps: Steps,
    lam: float,
    gamma: float = 1.0,
    rewards: Floats | None = None,
    luck: Floats | None = None,
) -> Floats:
    """Blend all n-step returns: G[t] = r[t] + γ ((1 − λ) v[t] + λ G[t + 1] − luck[t]).

    v is `steps.best`, and G[t + 1] is seen from the other side when the turn changes. At a cut,
    and at a game's last decision, v[t] stands in for it. A return is a distribution over the
    outcomes, so γ draws it towards the uniform one, which is worth 0. A `Game` has no rewards.
    Without its luck, a return can stray a little outside 0 to 1.
    """
    returns = np.zeros_like(steps.best)
    if rewards is not None:
        returns += rewards[:, np.newaxis]
    if luck is not None:
        returns -= gamma * luck
    following = np.full(steps.game.max(initial=0) + 1, -1)
    _sweep_backwards(steps, lam, gamma, following, returns)
    return returns


@kernel
def _sweep_backwards(steps: Steps, lam: float, gamma: float, following: Ints, G: Floats) -> None:
    outcomes = G.shape[1]
    for t in range(len(G) - 1, -1, -1):
        later, following[steps.game[t]] = following[steps.game[t]], t
        for k in range(outcomes):
            target = steps.best[t, k]
            if later >= 0 and not steps.cut[t]:
                onward = G[later, k if steps.again[t] else outcomes - 1 - k]
                target = (1 - lam) * target + lam * onward
            G[t, k] += gamma * target + (1 - gamma) / outcomes
