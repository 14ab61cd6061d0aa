"""Control on the gridworlds, and on the task that fools a maximum."""

from typing import Any

import numpy as np

from tdgame.api.compare import compare
from tdgame.api.train import train
from tdgame.evaluation.statistics import margin
from tdgame.experiments.finding import Finding
from tdgame.gym.maps import Map, maps
from tdgame.plots.chart import Chart, Line
from tdgame.plots.comparison import curves_chart
from tdgame.training.comparison import Comparison, Entry

_BOOK: dict[str, Any] = {"alpha": 0.5, "epsilon": 0.1, "gamma": 1}
_SHORT = 30  # steps: about twice the shortest path through the maze


def windy_gridworld(**repeats: Any) -> Finding:
    found = compare("tdgame/WindyGridworld-v0", "sarsa", episodes=500, **_BOOK, **repeats)
    (sarsa,) = found.learners
    lengths = -sarsa.curves.mean(axis=0)  # each step costs 1
    path, share = -sarsa.finals.max(), np.mean(sarsa.finals == sarsa.finals.max())
    figures = {
        "steps in the first episode": float(lengths[0]),
        "in the last 50": -sarsa.late.mean,
        "shortest greedy path": path,
    }
    line = Line("", np.append(0, lengths[:170].cumsum()), np.append(0, found.x[:170]))
    return Finding(
        "SARSA in the windy gridworld (Example 6.5)",
        f"Episodes shorten from {lengths[0]:,.0f} steps to {-sarsa.late.mean:.1f}, exploration "
        f"included. The shortest greedy path has {path:,.0f} steps, and {share:.0%} of the runs "
        "end with it.",
        {"sarsa": figures},
        [Chart("The slope rises as the episodes shorten", "steps", "episodes", [line])],
        [_typical(found, sarsa, "A median run, grey where it never went")],
    )


def cliff(**repeats: Any) -> Finding:
    found = compare("CliffWalking-v1", "sarsa", "q-learning", episodes=500, **_BOOK, **repeats)
    # With α this large a greedy policy now and then has a loop, which would swamp a mean.
    figures = {
        entry.name: {"return while exploring": entry.late.mean, "greedy return": _median(entry)}
        for entry in found.learners
    }
    (online, path), (q_online, q_path) = (row.values() for row in figures.values())
    chart = curves_chart(found, 11)
    chart.limits = (-100, 0)
    return Finding(
        "SARSA against Q-learning on the cliff (Example 6.6)",
        f"While exploring, {'SARSA' if online > q_online else 'Q-learning'} earns more: SARSA gets "
        f"{online:.1f} an episode and Q-learning {q_online:.1f}. Without exploring, the median "
        f"run of SARSA gets {path:,.0f} and that of Q-learning {q_path:,.0f}; the path along the "
        "edge is worth -13.",
        figures,
        [chart],
        [_typical(found, entry, f"{entry.name}, a median run") for entry in found.learners],
    )


def maximization_bias(**repeats: Any) -> Finding:
    given: dict[str, Any] = _BOOK | {"alpha": 0.1, "episodes": 300, **repeats}
    found = compare("tdgame/MaximizationBias-v0", "q-learning", "double-q", **given)
    lines, figures = [], {}
    for entry in found.learners:
        left = 100 * (np.asarray(entry.lengths) - 1)  # only going left takes a second step
        mean = left.mean(axis=0, dtype=np.float64)
        lines.append(Line(entry.name, found.x, mean, margin(left)))
        figures[entry.name] = {"% left at the peak": mean.max(), "% left at the end": mean[-1]}
    (peak, end), (double_peak, double_end) = (row.values() for row in figures.values())
    best = {"the best that ε = 0.1 allows": 5.0}
    return Finding(
        "Maximization bias (Example 6.7)",
        f"Going left is a mistake. Q-learning makes it in up to {peak:.0f}% of its episodes, and "
        f"in {end:.1f}% after 300. Double Q-learning peaks at {double_peak:.0f}%, and ends at "
        f"{double_end:.1f}%. Exploration alone accounts for 5%.",
        figures,
        [Chart("How often it goes left from A", "episodes", "% left", lines, (0, 100), best)],
    )


def dyna_maze(**repeats: Any) -> Finding:
    given: dict[str, Any] = _BOOK | {"alpha": 0.1, "gamma": 0.95, "episodes": 50, **repeats}
    amounts = 0, 5, 50
    found = compare("tdgame/DynaMaze-v0", [f"dyna-q:planning={n}" for n in amounts], **given)
    lines, figures = [], {}
    for amount, entry in zip(amounts, found.learners, strict=True):
        lengths, name = np.asarray(entry.lengths), f"{amount} planning steps"
        mean = lengths.mean(axis=0, dtype=np.float64)
        # The first episode is a random walk whatever the planning, so the book leaves it out.
        lines.append(Line(name, found.x[1:], mean[1:], margin(lengths[:, 1:])))
        figures[name] = {
            f"episodes of over {_SHORT} steps": float((lengths > _SHORT).sum(axis=1).mean()),
            "steps in episodes 2 to 50": float(mean[1:].sum()),
            "steps an episode at the end": float(mean[-10:].mean()),
        }
    none, some, much = (row[f"episodes of over {_SHORT} steps"] for row in figures.values())
    chart = Chart(
        "Steps to the goal, from the second episode on",
        "episodes",
        "steps an episode",
        lines,
        (0, 800),
    )
    chart.levels = {"the shortest path, 14 steps": 14.0}
    return Finding(
        "Dyna-Q in a maze (Example 8.1)",
        f"Without planning, which is Q-learning, a run has {none:.1f} episodes of more than "
        f"{_SHORT} steps. With 5 planning steps it has {some:.1f}, and with 50 it has {much:.1f}.",
        figures,
        [chart],
        [_after_two_episodes(found, amount, given) for amount in (0, 50)],
    )


def _after_two_episodes(found: Comparison, planning: int, given: dict[str, Any]) -> Map:
    settings = {key: given[key] for key in _BOOK}
    agent: Any = train(
        found.task, "dyna-q", planning=planning, episodes=2, seed=found.seed, **settings
    )
    (chart,) = maps(agent.task, agent.values)
    chart.title = f"Learned in two episodes with {planning} planning steps"
    return chart


def _median(entry: Entry) -> float:
    return float(np.quantile(entry.finals, 0.5, method="higher"))


def _typical(found: Comparison, entry: Entry, title: str) -> Map:
    """Repeat the run whose greedy policy was the median, and return its map."""
    seed = found.seed + int(np.argmax(entry.finals == _median(entry)))
    episodes = int(found.budget.amount)
    agent: Any = train(found.task, entry.name, episodes=episodes, seed=seed, **_BOOK)
    (chart,) = maps(agent.task, agent.values)
    chart.title = title
    return chart
