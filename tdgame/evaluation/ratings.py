"""Elo-scale ratings, fitted to a whole round robin at once by the Bradley–Terry model."""

from collections.abc import Mapping

import numpy as np

from tdgame.core.arrays import Floats
from tdgame.evaluation.match import Match

MEAN = 1500
_ELO = 400 / np.log(10)  # 400 points are odds of 10 to 1
_SCORES = np.linspace(0, 1, 5)  # of a pair of games, a win being 1 and a draw ½
_PRIOR = np.array([0.5, 0, 0, 0, 0.5])  # Jeffreys's; it keeps an unbeaten agent's rating finite
_RESAMPLES = 2000


def rate(
    matches: Mapping[tuple[int, int], Match], players: int, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Return each player's rating, and its 95% interval by a Bayesian bootstrap over the pairs."""
    scores = np.zeros((1 + _RESAMPLES, players, players))  # the estimate, then the resamples
    for (a, b), match in matches.items():
        halves = (np.sign(match.points) + 1).sum(axis=1).astype(int)
        counts = np.bincount(halves, minlength=5) / len(halves) * match.distinct_pairs + _PRIOR
        shares = np.vstack([counts, rng.gamma(counts, size=(_RESAMPLES, 5))])
        scores[:, a, b] = np.clip(shares @ _SCORES / shares.sum(axis=1), 1e-9, 1 - 1e-9)
        scores[:, b, a] = 1 - scores[:, a, b]
    ratings = MEAN + _ELO * _fit(scores)
    return ratings[0], np.quantile(ratings[1:], [0.025, 0.975], axis=0).T


def _fit(scores: Floats) -> Floats:
    """Find the strengths, of mean 0, at which everyone's expected score is the score they got."""
    strengths, itself = np.zeros(scores.shape[:2]), np.eye(scores.shape[1])
    for _ in range(100):  # Newton's method
        expected = 1 / (1 + np.exp(strengths[:, np.newaxis, :] - strengths[:, :, np.newaxis]))
        surplus = (scores - expected + itself / 2).sum(axis=2, keepdims=True)
        spread = expected * (1 - expected)
        curvature = spread.sum(axis=2, keepdims=True) * itself - spread
        step = np.linalg.solve(curvature + 1, surplus)[..., 0]  # + 1 pins the mean
        strengths += step / np.abs(step).max(axis=1, keepdims=True, initial=1)
        if np.abs(step).max() < 1e-4:
            break
    return strengths
