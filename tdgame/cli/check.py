"""`tdgame check`."""

import sys
from typing import Any

import click

from tdgame.api.check import check
from tdgame.cli import options as shared
from tdgame.cli.output import print_json, results


@click.command()
@click.argument("game")
@click.argument("agent", required=False)
@click.option("--agent", "named", hidden=True)
@click.option("--games", metavar="N", default="200", help="At most this many.  [default: 200]")
@click.option("--move-time", metavar="T", help="The agent's limit for a move.  [default: 10s]")
@shared.environment
@shared.as_json
def command(
    game: str, agent: str | None, named: str | None, as_json: bool, **arguments: Any
) -> None:
    """Find the faults in a game's rules, or in an agent. Exits with 1 if there are any.

    \b
    tdgame check ./pig.py
    tdgame check connect-four ./entry.py --move-time 1s
    """
    report = check(game, agent or named, **arguments)
    tested = report.agent or report.game
    if as_json:
        print_json(report.as_json())
    elif report.ok:
        kind = f"games of {report.game}" if report.agent else "random games"
        played = f"{report.games:,} {kind} ({report.turns:,} turns)"
        results.print(f"{tested} passes: no fault in {played}.", style="bold")
        if report.stopped == "turns":
            results.print("It stopped early, as the games are long. A larger --games plays more.")
        elif report.stopped == "games":
            results.print("It stopped at the number of games that --games sets.")
        results.print(*report.notes, sep="\n")
    else:
        results.print(f"{tested} does not pass.", style="bold")
        if report.stopped == "fault" and report.games:
            results.print(f"It played {report.games:,} random games, and found:")
        results.print(*(f"- {fault}" for fault in report.faults), sep="\n")
    if not report.ok:
        sys.exit(1)
