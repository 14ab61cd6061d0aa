"""How `hint` and `rollout` take a position, and show it and its cube decision."""

import re
from collections.abc import Mapping

import click

from tdgame.cli.output import print_table, results, table
from tdgame.core.arrays import State
from tdgame.core.game import Game
from tdgame.cube.decision import CubeDecision
from tdgame.cube.rules import CENTRED, OWN, Cube

_DASHED_POSITION = re.compile(r"-(?!-?$|h$|-[a-z]{2,}(=|$))", re.IGNORECASE)


class PositionCommand(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """A space keeps a position such as -1,0,2 or -b----E-C… from being taken for an option."""
        words = [f" {word}" if _DASHED_POSITION.match(word) else word for word in args]
        return super().parse_args(ctx, words)


def show_position(
    game: Game, state: State, roll: str | None, cube: Cube | None, heading: str
) -> None:
    notation = game.notation
    marks = notation.marks(state)
    verb = f"play {roll or ''}".strip() if roll or not game.has_dice else "roll"
    facts = [f"{marks[0] if marks else 'You are'} to {verb}"]
    facts += [f"{name} {a} to {b}" for name, (a, b) in notation.tally(state).items()]
    results.print(notation.draw(state))
    results.print(f"{', '.join(facts)}.{f' {_describe(cube)}.' if cube else ''} {heading}:\n")


def show_cube_decision(
    decision: CubeDecision, intervals: Mapping[str, tuple[float, float]] | None = None
) -> None:
    actions = {
        "no_double": "no double",
        "double_take": "double, take",
        "double_pass": "double, pass",
    }
    values, rows = decision.as_json(), table("action", "value", *["95% interval"] * bool(intervals))
    for key, action in actions.items():
        if values[key] is not None:
            interval = ["{:+z.3f} to {:+z.3f}".format(*intervals[key])] if intervals else []
            style = "bold" if values[key] == round(decision.value, 5) else ""
            rows.add_row(action, f"{values[key]:+z.3f}", *interval, style=style)
    print_table(rows)
    verdicts = {"too good": "too good to double, pass"}
    if decision.may_double:
        verdict = verdicts.get(decision.action, decision.action)
        results.print(f"\nBest: {verdict}{', take' * (verdict == 'no double' and decision.takes)}.")
    else:
        results.print("\nThe player on roll may not double.")


def _describe(cube: Cube) -> str:
    if cube.crawford:
        return "{}-{} in a match to {}, the Crawford game".format(*cube.score, cube.length)
    score = "{}-{} in a match to {}".format(*cube.score, cube.length) if cube.length else "Money"
    whose = {CENTRED: "a centred", OWN: "its own"}.get(cube.owner, "the opponent's")
    return f"{score}, with {whose} cube on {cube.value}{' and the Jacoby rule' * cube.jacoby}"
