"""TD-Gammon of 1992 against pubeval, and what each of the changes in `td` adds to it."""

from typing import Any

import numpy as np

from tdgame.api.train import train
from tdgame.core.agent import Agent
from tdgame.experiments.finding import Finding
from tdgame.lookup.agents import load
from tdgame.parallel.pool import parallel_map
from tdgame.plots.chart import Chart, Line

SECONDS, SECONDS_IN_1992 = 15, 60  # of learning on one core
_SMALL = "td:layers=80,batch=1024,alpha=0.008"
# Each keeps the changes above it.
LEARNERS = {
    "TD-Gammon, 1992": "td-gammon",
    "+ batches, ReLU units and Adam": f"{_SMALL},optimiser=adam,features=no,pruning=no",
    "+ the SOAP optimiser": f"{_SMALL},features=no,pruning=no",
    "+ features": f"{_SMALL},pruning=no",
    "+ a pruning network": _SMALL,
    "+ three layers: td": "td:layers=128-64-32",
}
_SMOOTHING = 5  # measurements; each is a short match


def td_gammon(runs: int, seed: int, workers: int) -> Finding:
    load("pubeval", "backgammon")  # says at once if it is not installed
    jobs = [(learner, seed + run) for learner in LEARNERS.values() for run in range(runs)]
    curves = list(parallel_map(_win_rates, jobs, workers, processes=True))
    lines, figures = [], {}
    for number, label in enumerate(LEARNERS):
        own = curves[number * runs : (number + 1) * runs]
        seconds = own[0][0]
        rates = 100 * np.mean([np.interp(seconds, *curve[:2]) for curve in own], axis=0)
        rates = _smoothed(rates)
        lines.append(Line(label, seconds, rates))
        figures[label] = {
            "games a second": float(np.mean([curve[2] for curve in own])),
            "% won after 3 s": float(np.interp(3, seconds, rates)),
            f"after {SECONDS} s": float(np.interp(SECONDS, seconds, rates)),
        }
    first, last = (_time_to_win_half(line) for line in (lines[0], lines[-1]))
    chart = Chart("Games won against pubeval", "seconds of learning, on one core", "% won", lines)
    chart.limits, chart.levels, chart.log_x = (0, 75), {"level with pubeval": 50}, True
    return Finding(
        "From TD-Gammon to td (Section 16.1)",
        f"The learner of 1992 {first}, and td {last}.",
        figures,
        [chart],
    )


def _win_rates(job: tuple[str, int]) -> tuple[Any, Any, float]:
    """Return a run's seconds and win rates, and its games a second."""
    learner, seed = job
    seconds = SECONDS_IN_1992 if learner == "td-gammon" else SECONDS
    agent: Agent = train(
        "backgammon", learner, time=seconds, seed=seed, workers=1, against="pubeval"
    )
    curve = agent.curve
    return curve.seconds, curve.win_rate, curve.episodes[-1] / curve.seconds[-1]


def _smoothed(rates: Any) -> Any:
    """Average each measurement with its neighbours, but not the first few, which are far apart."""
    reach = np.minimum(np.maximum(np.arange(len(rates)) - 8, 0), _SMOOTHING // 2)
    return np.array([rates[i - r : i + r + 1].mean() for i, r in enumerate(reach)])


def _time_to_win_half(line: Line) -> str:
    seconds, level = np.asarray(line.x), np.flatnonzero(np.asarray(line.y) >= 50)
    if not len(level):
        return f"does not win half its games within {seconds[-1]:.0f} s"
    return f"wins half its games after {seconds[level[0]]:.2g} s"
