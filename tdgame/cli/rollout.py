"""`tdgame rollout`."""

from typing import Any

import click

from tdgame.api.rollout import DEFAULT_GAMES, Rollout, rollout
from tdgame.cli import options as shared
from tdgame.cli.output import messages, print_json, print_table, results, table
from tdgame.cli.positions import PositionCommand, show_cube_decision, show_position
from tdgame.cli.progress import games_progress
from tdgame.lookup.models import find_task_for
from tdgame.lookup.tasks import find_game

_INTERVAL = "{:+z.3f} to {:+z.3f}"


@click.command(cls=PositionCommand)
@click.argument("game")
@click.argument("position", nargs=-1, required=True)
@click.option("--roll", metavar="31", help="The dice. Without them, the cube decision.")
@click.option("--games", metavar="N", help=f"For each move or action.  [default: {DEFAULT_GAMES}]")
@click.option("--moves", metavar="N", help="How many moves.  [default: up to 5 near the best]")
@click.option("--agent", metavar="AGENT", help="Who plays both sides, such as pretrained:depth=1.")
@shared.seed
@shared.workers
@shared.environment
@shared.as_json
def command(
    game: str, position: tuple[str, ...], options: dict[str, Any], as_json: bool, **arguments: Any
) -> None:
    """Play a position's best moves, or its cube actions, out to the end many times.

    \b
    tdgame rollout backgammon 4HPwATDgc/ABMA --roll 43
    tdgame rollout backgammon zO6QA0Bxm5gBBg:MAFgAAAAAAAE

    Every move gets the same dice, and the luck of each roll is taken out of the result.
    """
    rules = find_game(find_task_for(game, options, arguments["agent"]), "rollout")
    with games_progress() as report:
        found = rollout(rules, " ".join(position), on_progress=report, **arguments)
    if as_json:
        print_json(found.as_json())
    else:
        heading = f"{found.games:,} games by {found.agent}, seed {found.seed}"
        show_position(rules, found.state, found.roll, found.stakes, heading)
        _show(found)
    for note in found.notes:
        messages.print(note, style="yellow")


def _show(found: Rollout) -> None:
    if found.cube:
        show_cube_decision(found.cube, found.cube_intervals)
    elif not found.moves:
        results.print(f"{found.value:+z.3f} (95% interval {_INTERVAL.format(*found.interval)})")
    else:
        rows = table("move", "value", "95% interval", "loss", "95% interval")
        for place, move in enumerate(found.moves):
            value = f"{move.value:+z.3f}", _INTERVAL.format(*move.interval)
            loss = (f"{move.loss:.3f}", _INTERVAL.format(*move.loss_interval)) if place else ()
            rows.add_row(move.move, *value, *loss, style="" if place else "bold")
        print_table(rows)
