"""Prediction on the random walks."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tdgame.api.predict import predict
from tdgame.evaluation.statistics import margin
from tdgame.experiments.finding import Finding
from tdgame.lookup.tasks import find_task
from tdgame.plots.chart import Chart, Line

# Close together at the low end, where the long returns do best.
_ALPHAS = (0.005, 0.01, 0.02, 0.04, 0.07, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.8, 1.0)
_RMS = "RMS error, averaged over the states"


def random_walk(**repeats: Any) -> Finding:
    task, given = find_task("tdgame/RandomWalk-v0"), {"initial": 0.5, **repeats}
    methods = {
        "TD": ("td0", (0.05, 0.1, 0.15)),
        "Monte Carlo": ("monte-carlo", (0.01, 0.02, 0.03, 0.04)),
    }
    best: dict[str, float] = {}
    lines, figures = [], {}
    for label, (method, alphas) in methods.items():
        for alpha in alphas:
            found = predict(task, method=method, alpha=alpha, episodes=100, **given)
            assert found.errors is not None
            name, errors = f"{label}, α = {alpha}", found.errors.mean(axis=0)
            lines.append(Line(name, found.x, errors, margin(found.errors), dashed=label != "TD"))
            figures[name] = {"mean error": errors[1:].mean(), "final error": errors[-1]}
            best[label] = min(best.get(label, np.inf), errors[1:].mean())

    one_run: dict[str, Any] = given | {"runs": 1, "alpha": 0.1}
    states, estimates = np.arange(1, 6), []
    for episodes in (1, 10, 100):
        found = predict(task, episodes=episodes, **one_run)
        estimates.append(Line(f"after episode {episodes}", states, np.asarray(found.values)))
    estimates.append(Line("true values", states, np.asarray(found.exact), dashed=True))
    winner, loser = sorted(best, key=best.__getitem__)
    return Finding(
        "TD against Monte Carlo on the five-state random walk (Example 6.2)",
        f"{winner} learns faster: at its best step size its error over 100 episodes averages "
        f"{best[winner]:.3f}, against {best[loser]:.3f} for {loser}.",
        figures,
        [
            Chart("One run of TD(0), α = 0.1", "state", "estimated value", estimates, (0, 1)),
            Chart("Learning curves", "episodes", _RMS, lines, (0, 0.25)),
        ],
    )


def n_step(**repeats: Any) -> Finding:
    title = "n-step TD on the 19-state random walk (Figure 7.2)"
    return _sweep(title, "n-step", "n", "n", [2**k for k in range(10)], repeats)


def lambda_return(**repeats: Any) -> Finding:
    title = "TD(λ) on the 19-state random walk (Figure 12.3)"
    lambdas = (0, 0.4, 0.8, 0.9, 0.95, 0.975, 0.99, 1)
    return _sweep(title, "td-lambda", "lambda", "λ", lambdas, repeats)


def _sweep(
    title: str, method: str, key: str, letter: str, values: Sequence[float], repeats: dict[str, Any]
) -> Finding:
    task, lines, figures = find_task("tdgame/RandomWalk19-v0"), [], {}
    for value in values:
        given = {"method": method, key: value, "episodes": 10, **repeats}
        errors: Any = [predict(task, alpha=alpha, **given).errors for alpha in _ALPHAS]
        by_run = np.array(errors)[:, :, 1:].mean(axis=2).T
        name, means = f"{letter} = {value}", by_run.mean(axis=0)
        lines.append(Line(name, _ALPHAS, means, margin(by_run)))
        figures[name] = {"best α": _ALPHAS[means.argmin()], "error": means.min()}
    best, (shortest, *_, longest) = min(figures, key=lambda name: figures[name]["error"]), figures
    verdict = "An extreme" if best in (shortest, longest) else "A return of middling length"
    axis = f"{_RMS}\nand the first 10 episodes"
    return Finding(
        title,
        f"{verdict} does best: {best} has an error of {figures[best]['error']:.3f}, against "
        f"{figures[shortest]['error']:.3f} for {shortest} and {figures[longest]['error']:.3f} "
        f"for {longest}.",
        figures,
        [Chart("Error against the step size", "α", axis, lines, (0.24, 0.56), ordered=True)],
    )
