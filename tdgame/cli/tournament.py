"""`tdgame tournament`."""

from typing import Any

import click
from rich.progress import MofNCompleteColumn, Progress
from rich.table import Table

from tdgame.api.tournament import Tournament, tournament
from tdgame.cli import options
from tdgame.cli.output import messages, print_json, print_table, results, table


@click.command()
@click.argument("game")
@click.argument("agents", nargs=-1, metavar="AGENT AGENT...")
@click.option("--games", metavar="N", help="For each pair of agents.  [default: 1000]")
@options.seed
@options.workers
@options.cluster
@options.environment
@options.plot
@click.option("--record", metavar="FILE", help="Write each game as a line of JSON.")
@options.as_json
def command(game: str, agents: tuple[str, ...], as_json: bool, **arguments: Any) -> None:
    """Play every agent against every other, and rate them.

    Games come in pairs, with the same dice and the seats swapped.

    \b
    tdgame tournament tictactoe trained perfect random
    tdgame tournament backgammon pretrained:depth=1 pretrained trained --games 5000
    """
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(
        *columns, console=messages, transient=True, disable=not messages.is_terminal
    ) as bar:
        playing = bar.add_task("Playing", total=None)

        def report(done: int, total: int) -> None:
            bar.update(playing, completed=done, total=total)

        result = tournament(game, agents, on_progress=report, **arguments)
    if as_json:
        print_json(result.as_json())
        return
    results.print(
        f"{result.game}: {result.pairs[0].games:,} games for each pair, seed {result.seed}"
    )
    for part in _ratings(result), _cross_table(result), _pairs(result):
        if part.row_count:
            results.print()
            print_table(part)
    if cut_off := sum(pair.cut_off for pair in result.pairs):
        results.print(f"{cut_off:,} games reached the cap on their length, and count as draws.")


def _ratings(result: Tournament) -> Table:
    ratings = table("", "Agent", "Rating", "95% interval", "Points a game", left=2)
    for place, agent in enumerate(result.agents, 1):
        interval = "{:.0f} to {:.0f}".format(*agent.rating_interval)
        figures = f"{agent.rating:.0f}", interval, f"{agent.points_per_game:+.3f}"
        ratings.add_row(str(place), agent.name, *figures)
    return ratings


def _cross_table(result: Tournament) -> Table:
    count = len(result.agents)
    cross = table("", *(f"v {place}" for place in range(1, count + 1)))
    roomy = 9 * count + 4 <= results.width
    cross.padding = (0, int(roomy))
    for place, agent in enumerate(result.agents, 1):
        cells = ("·" if p is None else f"{p:+.{2 + roomy}f}" for p in agent.against)
        cross.add_row(str(place), *cells)
    return cross


def _pairs(result: Tournament) -> Table:
    pairs = table("Pair", "Won-drew-lost", "Distinct", "Points", "95% interval")
    pairs.collapse_padding = True
    for pair in result.pairs:
        pairs.add_row(
            f"{pair.a} v {pair.b}",
            f"{pair.wins}-{pair.draws}-{pair.losses}",
            f"{pair.distinct_games:,}",
            f"{pair.points_per_game:+.3f}",
            "{:+.3f} to {:+.3f}".format(*pair.interval),
        )
    for column in pairs.columns[1:]:
        column.no_wrap = True
    return pairs
