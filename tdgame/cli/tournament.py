"""`tdgame tournament`."""

from typing import Any

import click
from rich.table import Table

from tdgame.api.tournament import tournament
from tdgame.cli import options
from tdgame.cli.output import print_json, print_table, results, table
from tdgame.cli.progress import games_progress
from tdgame.core.run import write_duration
from tdgame.evaluation.tournament import Tournament

_MOST_IN_DETAIL = 12  # agents; more make a cross table too wide for a terminal


@click.command()
@click.argument("game")
@click.argument("agents", nargs=-1, metavar="AGENT AGENT...")
@click.option("--games", metavar="N", help="For each pair of agents.  [default: 1000]")
@options.cube
@options.jacoby
@click.option("--match", metavar="N", help="Play matches to N points, which --games then counts.")
@click.option(
    "--move-time",
    metavar="T",
    help="A slower move forfeits, as in 0.1s.  [default: 10s, and none for built-in agents]",
)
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
    tdgame tournament connect-four entries/* pretrained --games 100 --move-time 1s
    tdgame tournament backgammon pretrained:depth=1 pretrained trained --games 5000
    tdgame tournament backgammon pretrained gnubg --match 7 --games 200
    """
    with games_progress() as report:
        result = tournament(game, agents, on_progress=report, **arguments)
    if as_json:
        print_json(result.as_json())
        return
    results.print(f"{result.heading}, seed {result.seed}")
    tables = [_ratings(result), _cross_table(result), _pairs(result)]
    for part in tables if len(agents) <= _MOST_IN_DETAIL else tables[:1]:
        results.print()
        print_table(part)
    if len(agents) > _MOST_IN_DETAIL:
        results.print("For the result of each pair, add --json or --plot FILE.")
    if any(agent.forfeits for agent in result.agents):
        results.print("\nForfeits", style="bold")
    for agent in result.agents:
        for reason in agent.forfeit_reasons:
            games = f"{reason.games:,} game{'s' * (reason.games > 1)}"
            results.print(f"{agent.name}, {games}: {reason.cause}. {reason.example}")
    if cut_off := sum(pair.cut_off for pair in result.pairs):
        results.print(f"{cut_off:,} games reached the cap on their length, and count as draws.")


def _ratings(result: Tournament) -> Table:
    has_forfeits = any(agent.forfeits for agent in result.agents)
    headers = ["Rating", "95% interval", result.measure.capitalize(), "A move"]
    headers += ["Forfeits"] * has_forfeits
    ratings = table("", "Agent", *headers, left=2)
    ratings.collapse_padding = has_forfeits
    for place, agent in enumerate(result.agents, 1):
        interval = "{:.0f} to {:.0f}".format(*agent.rating_interval)
        figures = f"{agent.rating:.0f}", interval, result.written(agent.points_per_game)
        conduct = write_duration(agent.seconds_a_move), *[f"{agent.forfeits:,}"] * has_forfeits
        ratings.add_row(str(place), agent.name, *figures, *conduct)
    for column in ratings.columns[2:]:
        column.no_wrap = True
    return ratings


def _cross_table(result: Tournament) -> Table:
    count = len(result.agents)
    cross = table("", *(f"v {place}" for place in range(1, count + 1)))
    roomy = 9 * count + 4 <= results.width
    cross.padding = (0, int(roomy))
    for place, agent in enumerate(result.agents, 1):
        cells = ("·" if p is None else result.written(p, 2 + roomy) for p in agent.against)
        cross.add_row(str(place), *cells)
    return cross


def _pairs(result: Tournament) -> Table:
    measure = "Won" if result.match else "Points"
    pairs = table("Pair", "Won-drew-lost", "Distinct", measure, "95% interval")
    pairs.collapse_padding = True
    for pair in result.pairs:
        pairs.add_row(
            f"{pair.a} v {pair.b}",
            f"{pair.wins}-{pair.draws}-{pair.losses}",
            f"{pair.distinct_games:,}",
            result.written(pair.points_per_game),
            " to ".join(map(result.written, pair.interval)),
        )
    for column in pairs.columns[1:]:
        column.no_wrap = True
    return pairs
