"""`tdgame check`."""

import sys
from typing import Any

import click

from tdgame.api.check import check
from tdgame.cli import options as shared
from tdgame.cli.output import print_json, results


@click.command()
@click.argument("game")
@click.option("--games", metavar="N", default="200", help="At most this many.  [default: 200]")
@shared.environment
@shared.as_json
def command(game: str, games: Any, options: Any, as_json: bool) -> None:
    """Play random games, and explain what the rules get wrong. Exits with 1 if anything.

    \b
    tdgame check ./pig.py
    """
    report = check(game, games=games, options=options)
    if as_json:
        print_json(report.as_json())
    elif report.ok:
        played = f"{report.games:,} random games ({report.turns:,} turns)"
        results.print(f"{report.game} passes: no fault in {played}.", style="bold")
        results.print(*report.notes, sep="\n")
    else:
        results.print(f"{report.game} does not pass.", style="bold")
        results.print(*(f"- {fault}" for fault in report.faults), sep="\n")
    if not report.ok:
        sys.exit(1)
