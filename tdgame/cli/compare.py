"""`tdgame compare`."""

from typing import Any

import click
import numpy as np

from tdgame.api.compare import compare
from tdgame.cli import options
from tdgame.cli.output import print_json, print_table, results, table
from tdgame.cli.sketches import progress
from tdgame.plots.comparison import curves_chart
from tdgame.terminal.sparkline import sparkline

_WIDTH = 12  # of a curve


@click.command()
@click.argument("task")
@click.argument("learners", nargs=-1, required=True, metavar="LEARNER...")
@click.option(
    "--runs", default="10", show_default=True, metavar="N", help="Seeds for each learner."
)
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
@options.as_json
def command(task: str, learners: tuple[str, ...], as_json: bool, **arguments: Any) -> None:
    """Compare learners or settings, each over many seeds.

    \b
    tdgame compare CliffWalking-v1 sarsa q-learning --episodes 500 --runs 100
    tdgame compare tictactoe td:lambda=0 td:lambda=0.5 td:lambda=1 --plot sweep.png
    """
    with progress() as report:
        found = compare(task, *learners, on_progress=report, **arguments)
    if as_json:
        print_json(found.as_json())
        return
    amount, unit = found.budget
    routes = "; ".join(dict.fromkeys(entry.route for entry in found.learners))
    results.print(
        f"{found.task.name}: {found.runs:,} run{'s' * (found.runs > 1)} of {amount:,.10g} {unit} "
        f"each, from seed {found.seed} ({routes})"
    )
    last = "greedy policy" if found.task.kind == "gymnasium" else "at the end"
    rows = table("learner", "curve", "whole run", "last tenth", last, left=2)
    curves = [entry.curves.mean(axis=0) for entry in found.learners]
    low, _ = curves_chart(found).limits
    span = np.min(curves) if low is None else low, np.max(curves)
    for entry, curve in zip(found.learners, curves, strict=True):
        estimates = map(str, (entry.learning, entry.late, entry.final))
        rows.add_row(entry.name, sparkline(curve, _WIDTH, span), *estimates)
    print_table(rows)
    intervals = ", with 95% intervals" * (found.runs > 1)
    if found.task.kind != "gymnasium":
        results.print(f"{found.measure.capitalize()}{intervals}.")
    else:
        results.print(f"Mean {found.measure} while exploring{intervals}.")
        results.print("The last column is the final policy's return, without exploring.")
