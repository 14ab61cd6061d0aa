"""`tdgame analyse`."""

import sys
from collections.abc import Callable, Sequence
from typing import Any

import click
from rich.progress import MofNCompleteColumn, Progress
from rich.text import Text

from tdgame.analysis.files import list_files
from tdgame.analysis.report import Analysis, PlayerSummary, by_name
from tdgame.api.analyse import analyses
from tdgame.cli import options
from tdgame.cli.output import messages, print_json, print_table, results, table
from tdgame.core.game import Game
from tdgame.cube.rules import CubeGame
from tdgame.terminal.advice import COLOURS

_LISTED = 2  # players whose worst decisions are shown; more have them in --json


@click.command()
@click.argument("game")
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@click.option("--agent", metavar="AGENT", help="[default: the tutor's search]")
@click.option("--web", is_flag=True, help="Then step through the games in the browser.")
@options.port
@options.no_browser
@options.workers
@options.environment
@options.as_json
def command(
    game: str,
    files: tuple[str, ...],
    as_json: bool,
    web: bool,
    port: int | None,
    no_browser: bool,
    **arguments: Any,
) -> None:
    """Grade the moves and the cube actions in your games.

    A FILE is a backgammon match (.mat or .txt), a file from --record, a list of moves, or a folder
    of them. Many files give one summary by player.

    \b
    tdgame analyse backgammon match.mat --web
    tdgame analyse backgammon matches/
    """
    options.check_web(web, port, no_browser)
    shown: list[Analysis] = []
    names, players, last = list_files(files), list[PlayerSummary](), None
    done = games = 0
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    quiet = not messages.is_terminal or (as_json and sys.stdout.isatty())
    with Progress(*columns, console=messages, transient=True, disable=quiet) as bar:
        answers = bar.track(analyses(game, names, **arguments), len(names), description="Analysing")
        for name, answer in zip(names, answers, strict=True):
            if isinstance(answer, Analysis):
                players, last = by_name(players + answer.players), answer
                done, games, line = done + 1, games + len(answer.games), answer.as_json()
                shown += [answer] * web
            else:
                messages.print(f"Error: {_printable(str(answer))}")
                line = {"file": name, "error": str(answer)}
            if as_json:
                print_json(line)
    if last and not as_json:
        match = f", a match to {last.length}" if last.length else ""
        subject = f"{done:,} files" if done > 1 else f"{_printable(last.file)}{match}"
        results.print(f"{subject}: {games:,} game{'s' * (games > 1)}, analysed by {last.agent}\n")
        _show(last.game, players, many=done > 1)
    if shown:
        from tdgame.web.server import serve_analyses

        serve_analyses(shown, arguments["agent"], port=port, browser=not no_browser)
    if done < len(names):
        click.get_current_context().exit(2)


def _show(game: Game, players: Sequence[PlayerSummary], *, many: bool) -> None:
    cube = isinstance(game, CubeGame)
    if many:
        players = sorted(players, key=lambda player: -player.decisions)
    columns: dict[str, Callable[[PlayerSummary], str]] = {
        "Points": lambda player: f"{player.score:g}",
        "PR": lambda player: "" if player.pr is None else f"{player.pr:.1f}",
        "Checker loss" if cube else "Loss": lambda player: f"{player.checker_loss:.3f}",
    }
    if cube:
        columns["Cube loss"] = lambda player: f"{player.cube_loss:.3f}"
    if game.has_dice:
        columns["Luck"] = lambda player: f"{player.luck:+z.3f}"
    columns["Decisions"] = lambda player: f"{player.decisions:,}"
    totals = table("Player", *columns)
    for player in players:
        totals.add_row(Text(_printable(player.name)), *(cell(player) for cell in columns.values()))
    print_table(totals)
    for player in players[:_LISTED]:
        if player.worst:
            results.print(f"\nThe worst decisions of {_printable(player.name)}:", style="bold")
        for error in player.worst:
            where = f"{_printable(error.file)}, game" if many else "Game"
            results.print(f"  {where} {error.game}, move {error.move}: {error.position}")
            verdict = f"{error.grade.capitalize()}: {error.played} costs {error.loss:.3f}."
            results.print(f"    {verdict} Best was {error.best}.", style=COLOURS.get(error.grade))


def _printable(text: str) -> str:
    """Keep a file's control characters away from the terminal."""
    return "".join(c if c.isprintable() else " " if c.isspace() else "?" for c in text)
