"""`tdgame experiment`."""

from typing import Any

import click

from tdgame.cli import options
from tdgame.cli.output import messages, print_json, print_table, results, table
from tdgame.experiments.experiment import EXPERIMENTS, experiment


@click.command(epilog="\b\nNAME is one of:\n" + "\n".join(f"  {name}" for name in EXPERIMENTS))
@click.argument("name")
@click.option("--runs", metavar="N", help="[default: at least the book's]")
@click.option("--positive", metavar="X", help="For dopamine: multiply positive TD errors by this.")
@click.option("--negative", metavar="X", help="For dopamine: multiply negative TD errors by this.")
@options.seed
@options.workers
@options.plot
@options.as_json
def command(name: str, seed: int | None, as_json: bool, **arguments: Any) -> None:
    """Run one of the experiments in Sutton and Barto's book, and say what it finds."""
    with messages.status("Running"):
        found = experiment(name, seed=seed or 0, **arguments)
    if as_json:
        print_json(found.as_json())
        return
    results.print(found.heading, style="bold")
    rows = table("", *next(iter(found.figures.values())))
    for label, figures in found.figures.items():
        rows.add_row(
            label, *(f"{x:,.0f}" if abs(x) > 999 else f"{x:.3g}" for x in figures.values())
        )
    print_table(rows)
    results.print(f"\n{found.sentence}", soft_wrap=False)
    if arguments["plot"]:
        results.print(f"Drawn to {arguments['plot']}")
    else:
        results.print(f"For the figure, add: --plot {found.name}.png")
