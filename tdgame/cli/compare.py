"""`tdgame compare`."""

from typing import Any

import click
import numpy as np

from tdgame.api.compare import compare
from tdgame.cli import options
from tdgame.cli.output import print_json, print_table, results, table
from tdgame.cli.progress import progress
from tdgame.plots.comparison import curves_chart
from tdgame.terminal.sparkline import sparkline
from tdgame.training.batches import RETURN, REWARD
from tdgame.training.comparison import Comparison

_WIDTH = 12  # of a curve


@click.command()
@click.argument("task")
@click.argument("learners", nargs=-1, metavar="[LEARNER]...")
@click.option(
    "--runs", default="10", show_default=True, metavar="N", help="Seeds for each learner."
)
@click.option(
    "--sweep",
    multiple=True,
    metavar="KEY=V1,V2",
    help="Try each value of a setting. Repeat it to cross settings; the first is the plot's axis.",
)
@options.against
@options.episodes
@options.steps
@options.time
@click.option("--alpha", metavar="A", help="The step size, for those that set none.")
@click.option("--gamma", metavar="G", help="The discount, likewise.")
@click.option("--lambda", "lambda_", metavar="L", help="λ, likewise.")
@click.option("--epsilon", metavar="E", help="The chance of a random action, likewise.")
@options.seed
@options.workers
@options.cluster
@options.environment
@options.plot
@click.option(
    "--smooth", metavar="N", help="Average this many points in the plot.  [default: auto]"
)
@click.option("--csv", metavar="FILE", help="Save a row for each run.")
@options.as_json
def command(task: str, learners: tuple[str, ...], as_json: bool, **arguments: Any) -> None:
    """Compare learners or settings, each over many seeds.

    \b
    tdgame compare CliffWalking-v1 sarsa q-learning --episodes 500 --runs 100
    tdgame compare tictactoe td q-learning --against mcts:simulations=50
    tdgame compare Taxi-v4 n-step-q --sweep alpha=0.1,0.3,0.9 --sweep n=1,2,4 --plot sweep.png

    If it is interrupted, the same command goes on from the finished runs.
    """
    with progress() as report:
        found = compare(task, *learners, on_progress=report, **arguments)
    if as_json:
        print_json(found.as_json())
        return
    amount, unit = found.budget
    sound = [entry for entry in found.learners if not entry.diverged]
    routes = "; ".join(dict.fromkeys(entry.route for entry in sound))
    results.print(
        f"{found.task.name}: {found.runs:,} run{'s' * (found.runs > 1)} of {amount:,.10g} {unit} "
        f"each, from seed {found.seed} ({routes})"
    )
    is_online = found.measure in (RETURN, REWARD)
    _print_entries(found, is_online, with_wins=arguments["against"] is not None)
    intervals = ", with 95% intervals" * (found.runs > 1)
    if is_online:
        results.print(f"Mean {found.measure} while exploring{intervals}.")
        results.print("The last column is the final policy's return, without exploring.")
    else:
        results.print(f"{found.measure[0].upper()}{found.measure[1:]}{intervals}.")


def _print_entries(found: Comparison, is_online: bool, *, with_wins: bool) -> None:
    means = [entry.curves.mean(axis=0) for entry in found.learners if not entry.diverged]
    low, _ = curves_chart(found).limits
    span = np.min(means) if low is None else low, np.max(means)
    last = "greedy policy" if is_online else "at the end"
    rows = [
        ["learner", *found.sweep, "curve", "whole run", "last tenth", last, *["% won"] * with_wins]
    ]
    for entry in found.learners:
        row = [entry.learner, *(str(entry.swept.get(key, "")) for key in found.sweep)]
        if entry.diverged:
            rows.append([*row, "", "diverged", "", "", *[""] * with_wins])
            continue
        row += [sparkline(entry.curves.mean(axis=0), _WIDTH, span)]
        row += map(str, (entry.learning, entry.late, entry.final))
        if with_wins and (won := entry.win_rate) and won.interval:
            row += ["{:.0f} ({:.0f} to {:.0f})".format(*100 * np.array([won.mean, *won.interval]))]
        rows.append(row)
    left = 2 + len(found.sweep)
    if sum(max(map(len, column)) + 3 for column in zip(*rows, strict=True)) > results.width + 3:
        left -= 1  # the sparklines give way, so that no figure is folded
        rows = [row[:left] + row[left + 1 :] for row in rows]
    printed = table(*rows[0], left=left)
    for row in rows[1:]:
        printed.add_row(*row)
    print_table(printed)
