"""`tdgame evaluate`."""

from typing import Any

import click

from tdgame.api.evaluate import evaluate
from tdgame.cli import options
from tdgame.cli.output import print_json, results
from tdgame.cli.wording import describe_evaluation


@click.command()
@click.argument("task")
@click.argument("agent", required=False)
@click.option("--against", metavar="AGENT", help="Sample games against this opponent.")
@click.option("--games", "--episodes", metavar="N", help="The size of a sample.")
@options.seed
@options.workers
@options.environment
@options.as_json
def command(task: str, agent: str | None, as_json: bool, **arguments: Any) -> None:
    """Measure an agent: by default your latest model, else the pretrained one.

    In a small game the result is exact, against the opponent that exploits the agent best. In a
    larger one it is sampled against `random`.

    \b
    tdgame evaluate nannon
    tdgame evaluate backgammon trained --against pretrained
    tdgame evaluate Taxi-v4
    """
    evaluation = evaluate(task, agent, **arguments)
    if as_json:
        print_json(evaluation.as_json())
    else:
        results.print(describe_evaluation(evaluation))
