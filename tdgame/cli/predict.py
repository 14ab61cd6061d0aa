"""`tdgame predict`."""

from typing import Any

import click
import numpy as np

from tdgame.api.predict import METHODS, predict
from tdgame.cli import options
from tdgame.cli.output import print_json, print_table, results, table
from tdgame.cli.progress import progress
from tdgame.gym.task import brief
from tdgame.training.prediction import Prediction

_MOST = 24  # rows


@click.command()
@click.argument("task")
@click.option("--policy", default="random", show_default=True, metavar="AGENT", help="Who acts.")
@click.option("--method", default="td0", show_default=True, metavar="|".join(METHODS))
@click.option("--values", default="v", show_default=True, metavar="v|q", help="States or actions.")
@options.episodes
@options.steps
@click.option("--runs", default="1", metavar="N", help="Average this many runs.")
@click.option("--alpha", metavar="A", help="The step size, such as 0.1 or 1/n.")
@click.option("--gamma", metavar="G", help="The discount.")
@click.option("--lambda", "lambda_", metavar="L", help="For td-lambda and true-online-td.")
@click.option("--traces", metavar="accumulating|replacing|dutch", help="For td-lambda.")
@click.option("--n", metavar="N", help="For n-step.")
@click.option("--initial", metavar="V", help="The value that every estimate starts at.")
@click.option("--epsilon", metavar="E", help="Make the policy act at random this often.")
@options.seed
@options.workers
@options.environment
@options.plot
@options.as_json
def command(task: str, as_json: bool, **arguments: Any) -> None:
    """Estimate the values of a fixed policy, and compare them with the exact ones.

    \b
    tdgame predict tdgame/RandomWalk-v0 --method monte-carlo
    tdgame predict FrozenLake-v1 --policy trained --values q --epsilon 0.1
    """
    with progress() as report:
        found = predict(task, on_progress=report, **arguments)
    if as_json:
        print_json(found.as_json())
        return
    results.print(
        f"{found.method} followed {found.policy} on {found.task.name} for {found.episodes:,} "
        f"episodes ({found.steps:,} steps; {found.route}), with γ = {found.settings['gamma']:g} "
        f"and seed {found.seed}."
    )
    if found.values is None:
        start, _ = found.task.env.reset(seed=found.seed)
        shown = np.round(start, 3) if isinstance(start, np.ndarray) else start
        estimate = np.round(found.value(start), 3)
        results.print(f"At a start, {brief(shown)}, the estimate is {estimate}.")
    else:
        _print_values(found)
    if found.error:
        low, high = found.error.interval or (None, None)
        interval = "" if low is None else f" (95% interval {low:.3g} to {high:.3g})"
        results.print(f"RMS error against the exact values: {found.error.mean:.3g}{interval}")
    else:
        results.print("There are no exact values to compare these with.")


def _print_values(found: Prediction) -> None:
    entries = [
        [_label(observation), *([_label(found.task.action(column))] if found.kind == "q" else [])]
        + [f"{numbers[column]:z.4f}" for numbers in (estimates, exact) if numbers is not None]
        for observation, estimates, exact in found.rows()
        for column in range(len(estimates))
        if not np.isnan(estimates[column])
    ]
    headers = ["state", *["action"] * (found.kind == "q"), "estimate"]
    rows = table(*headers, *["exact"] * bool(found.error), left=0)
    for entry in entries[:_MOST]:
        rows.add_row(*entry)
    print_table(rows)
    if len(entries) > _MOST:
        results.print(f"… and {len(entries) - _MOST:,} more, which --json lists.")


def _label(element: Any) -> str:
    if isinstance(element, dict):
        return ", ".join(f"{key}={_label(part)}" for key, part in element.items())
    if isinstance(element, tuple | np.ndarray):
        return " ".join(map(_label, element if isinstance(element, tuple) else element.flat))
    return str(element)
