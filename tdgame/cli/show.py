"""`tdgame show`."""

from typing import Any

import click

from tdgame.api.show import Description, show
from tdgame.cli import options
from tdgame.cli.maps import print_maps
from tdgame.cli.output import print_json, results
from tdgame.core.options import write_options
from tdgame.terminal.sparkline import sparkline


@click.command()
@click.argument("file")
@click.option("--task", metavar="TASK", help="For a name such as pretrained, or your own task.")
@options.environment
@options.plot
@options.as_json
def command(file: str, as_json: bool, **arguments: Any) -> None:
    """Describe a model, and draw its policy if the task is a grid or Blackjack.

    FILE may also be a name from `tdgame list`, `trained` for the latest model, or a task's name
    for the model that plays it.
    """
    found = show(file, **arguments)
    if as_json:
        print_json(found.as_json())
        return
    for label, text in _facts(found).items():
        if text:
            results.print(f"{label:<9}{text}")
    print_maps(found.maps)


def _facts(found: Description) -> dict[str, Any]:
    model, run = found.model, found.model.run
    facts = {
        "File": found.file,
        "Task": f"{model.task} {write_options(model.options)}".strip(),
        "Agent": model.agent if run else f"{model.agent} (solved, not trained)",
        "Settings": _pairs(model.settings),
    }
    if run:
        facts["Seed"] = str(run.seed)
        facts["Learned"] = f"{run.episodes:,} episodes, {run.steps:,} steps, {run.seconds:.3g} s"
        facts["Route"] = run.route
        if not run.finished:
            facts["Stopped"] = (
                f"{run.left:,.0f} {run.budget.unit} early; train --resume finishes it"
            )
    if run and run.curve:
        curve = [point.strength for point in run.curve]
        facts["Curve"] = f"{curve[0]:.3g} {sparkline(curve, 30)} {curve[-1]:.3g} ({run.measure})"
    return facts | {"Note": found.note}


def _pairs(values: dict[str, Any]) -> str:
    return ", ".join(f"{key}={value}" for key, value in values.items() if value is not None)
