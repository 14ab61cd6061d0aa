"""Prediction on the random walks."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tdgame.api.predict import predict
from tdgame.core.errors import DivergedError
from tdgame.evaluation.statistics import margin
from tdgame.experiments.finding import Finding
from tdgame.lookup.tasks import find_task
from tdgame.plots.chart import Chart, Line

# Close together at the low end, where the long returns do best.
_ALPHAS = (0.005, 0.01, 0.02, 0.04, 0.07, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.8, 1.0)
_LAMBDAS = (0, 0.4, 0.8, 0.9, 0.95, 0.975, 0.99, 1)
_OFFLINE = "td-lambda:updates=offline"
_UNLEARNED = 0.3**0.5  # the error of the 19-state walk's initial values
_AGAINST_ALPHA = "Error against the step size"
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
    lengths = [2**k for k in range(10)]
    return _middling(title, _sweep(_AGAINST_ALPHA, "n-step", "n", lengths, repeats))


def lambda_return(**repeats: Any) -> Finding:
    title = "The offline λ-return algorithm on the 19-state random walk (Figure 12.3)"
    return _middling(title, _sweep(_AGAINST_ALPHA, _OFFLINE, "lambda", _LAMBDAS, repeats))


def true_online_td(**repeats: Any) -> Finding:
    methods = {
        "TD(λ) with accumulating traces": "td-lambda:traces=accumulating",
        "The offline λ-return algorithm": _OFFLINE,
        "True online TD(λ)": "true-online-td",
    }
    charts = [_sweep(name, method, "lambda", _LAMBDAS, repeats) for name, method in methods.items()]
    figures = {}
    for chart in charts:
        errors = np.array([line.y for line in chart.lines])
        row, column = np.unravel_index(np.nanargmin(errors), errors.shape)
        figures[chart.title] = {
            "best λ": _LAMBDAS[row],
            "best α": _ALPHAS[column],
            "error": errors[row, column],
            "% of settings that do harm": 100 * np.mean(~(errors < _UNLEARNED)),
        }
    traces, offline, online = figures.values()
    harm = [row["% of settings that do harm"] for row in (online, traces)]
    return Finding(
        "True online TD(λ) on the 19-state random walk (Figures 12.6 and 12.8)",
        f"At its best settings true online TD(λ) has an error of {online['error']:.3f}, against "
        f"{offline['error']:.3f} for the offline λ-return algorithm and {traces['error']:.3f} for "
        f"accumulating traces. It does worse than not learning at all at {harm[0]:.0f}% of the "
        f"settings tried, and accumulating traces do so at {harm[1]:.0f}%.",
        figures,
        charts,
    )


def _sweep(
    title: str, method: str, key: str, values: Sequence[float], repeats: dict[str, Any]
) -> Chart:
    """Draw the error against α, with a line for each value of one setting."""
    task, lines = find_task("tdgame/RandomWalk19-v0"), []

    def errors(value: float, alpha: float) -> Any:
        """Return each run's mean over its first 10 episodes, or NaN if any run diverges."""
        given = {"method": method, key: value, "alpha": alpha, "episodes": 10, **repeats}
        try:
            found = predict(task, **given)
        except DivergedError:
            return np.full(repeats["runs"], np.nan)
        return np.asarray(found.errors)[:, 1:].mean(axis=1)

    for value in values:
        by_run = np.array([errors(value, alpha) for alpha in _ALPHAS]).T
        name = f"{'λ' if key == 'lambda' else key} = {value}"
        lines.append(Line(name, _ALPHAS, by_run.mean(axis=0), margin(by_run)))
    axis = f"{_RMS}\nand the first 10 episodes"
    return Chart(title, "α", axis, lines, (0.24, 0.56), ordered=True)


def _middling(title: str, chart: Chart) -> Finding:
    """Say whether the best line lies between the extremes."""
    figures = {
        line.label: {"best α": _ALPHAS[np.nanargmin(line.y)], "error": np.nanmin(line.y)}
        for line in chart.lines
    }
    best, (shortest, *_, longest) = min(figures, key=lambda name: figures[name]["error"]), figures
    verdict = "An extreme" if best in (shortest, longest) else "A return of middling length"
    return Finding(
        title,
        f"{verdict} does best: {best} has an error of {figures[best]['error']:.3f}, against "
        f"{figures[shortest]['error']:.3f} for {shortest} and {figures[longest]['error']:.3f} "
        f"for {longest}.",
        figures,
        [chart],
    )
