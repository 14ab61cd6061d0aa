"""The tutor's judgements as coloured text."""

import numpy as np
from rich.table import Table
from rich.text import Text

from tdgame.cube.decision import CubeDecision
from tdgame.session.doubling import CubeAction
from tdgame.session.tutor import RatedMove, Review, Verdict

from .sparkline import sparkline
from .wording import describe_proof, describe_value, describe_verdict

COLOURS = {"best": "green", "inaccuracy": "cyan", "mistake": "yellow", "blunder": "bold red"}
_WIDTH = 48  # of the graph, so that it fits on one line


def chances(best: RatedMove) -> Text:
    """Sum up the prospects. A hint shows each outcome."""
    if best.proof:
        return Text(f"Your prospects: {describe_proof(best)}.", "dim")
    text = f"Your prospects: {describe_value(best.ply.decision.game, best.value)}"
    outcomes = best.ply.decision.game.outcomes if best.chances else ()
    for verb, sign in ("win", 1), ("draw", 0):
        if parts := [best.chances[name] for name, points in outcomes if np.sign(points) == sign]:
            text += f", {sum(parts):.1%} to {verb}"
    return Text(text + ".", "dim")


def hints(moves: list[RatedMove]) -> Table:
    table = Table(box=None, padding=(0, 0, 0, 1), header_style="dim")
    table.add_column("move", style="bold", overflow="fold")
    measure = {1: "score", 2: "points"}.get(moves[0].ply.decision.game.players, "share")
    for header in measure, *moves[0].chances:
        table.add_column(header.replace(" ", "\n"), justify="right", no_wrap=True)
    if has_proofs := any(move.proof for move in moves):
        table.add_column("proven", no_wrap=True)
    for move in moves:
        cells = [f"{chance:6.1%}" for chance in move.chances.values()]
        cells += [str(move.proof or "")] * has_proofs
        table.add_row(move.ply.name, f"{move.value:+z.3f}", *cells)
    return table


def cube_decision(found: CubeDecision) -> str:
    doubled = f"double, take {found.double_take:+z.3f}; double, pass {found.double_pass:+z.3f}"
    return f"For the doubler: no double {found.no_double:+z.3f}; {doubled}. Best: {found.action}."


def verdict(judged: Verdict) -> Text:
    return Text(describe_verdict(judged), COLOURS.get(judged.grade, ""))


def review(summary: Review) -> Text:
    if summary.error_rate is None:
        return Text("You have made no choice to review.")
    values = [judged.played.value for judged in summary.verdicts.values()]
    top = max(1, *map(abs, values))
    graph = sparkline(values, _WIDTH, (-top, top))
    lines = [
        Text.assemble("Your prospects, move by move: ", (graph, "cyan")),
        Text(f"Your error rate: {summary.error_rate:.1f} thousandths of a point for each choice."),
    ]
    numbers, moves = {}, 0
    for place, judged in summary.verdicts.items():
        numbers[place] = moves + 1
        moves += not isinstance(judged.played.ply, CubeAction)
    for place in summary.worst():
        judged = summary.verdicts[place]
        ply = judged.played.ply
        move = f"  Move {numbers[place]}: ", (ply.name, "bold"), f" in {ply.decision}"
        lines.append(Text.assemble(*move, "\n    ", verdict(judged)))
    return Text("\n").join(lines)
