"""tdgame play"""

import sys
from io import TextIOWrapper
from typing import Any

import click

import tdgame
from tdgame.cli import options as shared


@click.command("play")
@click.argument("task")
@click.argument("agent", required=False)
@click.option("--level", metavar="LEVEL", help="beginner, casual, intermediate, expert or best.")
@click.option("--first", is_flag=True, help="You move first.")
@click.option("--second", is_flag=True, help="The agent moves first.")
@shared.cube
@shared.jacoby
@click.option("--match", metavar="N", help="Play a match to N points.")
@click.option("--record", metavar="FILE", help="Keep the games, for analyse. Backgammon's is .mat.")
@click.option("--tutor/--no-tutor", default=True, help="Say what each of your moves cost.")
@click.option("--web", is_flag=True, help="Play in the browser.")
@shared.port
@shared.no_browser
@shared.seed
@shared.environment
def command(
    first: bool, second: bool, web: bool, port: int | None, no_browser: bool, **given: Any
) -> None:
    """Play a game against AGENT, or watch it do a Gymnasium task.

    Without AGENT or --level, you meet your latest model, or else the pretrained one. Without
    --first or --second, chance decides who starts.

    \b
    Examples:  tdgame play tictactoe
               tdgame play backgammon --level casual --web
               tdgame play backgammon --match 5 --record match.mat
    """
    if first and second:
        raise click.UsageError("Give --first or --second, not both.")
    shared.check_web(web, port, no_browser)
    given["first"] = first if first or second else None
    if web:
        tdgame.serve(**given, port=port, browser=not no_browser)
    else:
        if isinstance(sys.stdin, TextIOWrapper):
            # A stray byte is one more illegal move, and any line end will do.
            sys.stdin.reconfigure(errors="replace", newline=None)
        tdgame.play(**given)
