"""`tdgame solve`."""

from pathlib import Path
from typing import Any

import click

import tdgame
from tdgame.cli import options as shared
from tdgame.cli.output import print_json, results
from tdgame.cli.wording import describe_solution


@click.command("solve")
@click.argument("task")
@shared.out
@shared.force
@shared.environment
@shared.as_json
def command(task: str, out: Path | None, force: bool, options: Any, as_json: bool) -> None:
    """Find perfect play for a small game, or for a Gymnasium task whose model is known.

    A game may have up to 10 million positions. Its solution plays as the agent `perfect`.
    """
    solution = tdgame.solve(task, out=out, force=force, save=True, options=options)
    if as_json:
        print_json(solution.as_json())
        return
    solved = solution.agent.task
    results.print(describe_solution(solution))
    if solution.file:
        agent = "perfect" if solved.kind == "game" and out is None else str(solution.file)
        results.print(f"Saved to {solution.file}")
        results.print("Play it:", solved.command("play", agent))
