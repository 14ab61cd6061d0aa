"""`tdgame hint`."""

import json
from typing import Any

import click

from tdgame.api.hint import Adviser, Hint, hint
from tdgame.cli import options as shared
from tdgame.cli.output import json_output, messages, print_json, print_table, results, table
from tdgame.cli.positions import PositionCommand, show_cube_decision, show_position
from tdgame.core.game import Game
from tdgame.lookup.models import find_task_for
from tdgame.lookup.tasks import find_game
from tdgame.terminal.lines import waiting_lines

_SHOWN = 10  # moves, unless all are asked for


@click.command(cls=PositionCommand)
@click.argument("game")
@click.argument("position", nargs=-1, required=True)
@click.option("--roll", metavar="31", help="The dice, if the game has any.")
@click.option("--agent", metavar="AGENT", help="Such as trained, or pretrained:time=1s.")
@click.option("--all", "everything", is_flag=True, help=f"List more than the best {_SHOWN} moves.")
@shared.environment
@shared.as_json
def command(
    game: str,
    position: tuple[str, ...],
    roll: str | None,
    agent: str | None,
    everything: bool,
    options: dict[str, Any],
    as_json: bool,
) -> None:
    """Rank the moves in a position, with the chances of each outcome.

    \b
    tdgame hint tictactoe X...O...X
    tdgame hint backgammon 4HPwATDgc/ABMA --roll 31

    Backgammon also reads a PositionID:MatchID or an XGID, and follows its cube and score. Without
    a roll, that asks for the cube decision. With - as the position, each line of POSITION [ROLL] on
    standard input gets a line of JSON.
    """
    rules = find_game(find_task_for(game, options, agent), "hint")
    if position == ("-",):
        json_output()  # before the agent is made, which may print
        _converse(Adviser(rules, agent, roll))
        return
    advice = hint(rules, " ".join(position), roll, agent)
    if as_json:
        print_json(advice.as_json())
    else:
        _show(rules, advice, len(advice.rows) if everything else _SHOWN)
    for note in advice.notes:
        messages.print(note, style="yellow")


def _converse(adviser: Adviser) -> None:
    output = json_output()
    for lines in waiting_lines():
        for answer in adviser.stream(lines):
            line = (
                answer.as_line() if isinstance(answer, Hint) else json.dumps({"error": str(answer)})
            )
            print(line, file=output)
        output.flush()


def _show(game: Game, advice: Hint, count: int) -> None:
    show_position(game, advice.state, advice.roll, advice.stakes, f"The advice of {advice.agent}")
    if advice.cube:
        show_cube_decision(advice.cube)
        return
    moves = advice.moves
    ranking = table("move", "value", *(name.replace(" ", "\n") for name in advice.outcomes))
    ranking.collapse_padding, ranking.columns[0].no_wrap = True, True
    if has_proofs := any(move.proven for move in moves[:count]):
        ranking.add_column("proven", justify="left", no_wrap=True)
    for place, move in enumerate(moves[:count]):
        cells = [f"{chance:.1%}" for chance in move.outcomes.values()]
        cells += [str(move.proven or "")] * has_proofs
        ranking.add_row(move.move, f"{move.value:+z.3f}", *cells, style="" if place else "bold")
    print_table(ranking)
    if len(moves) > count:
        results.print(f"See all {len(moves):,} moves with --all.", style="dim")
