"""`tdgame balance`."""

from typing import Any

import click
from rich.table import Table

from tdgame.api.balance import balance
from tdgame.cli import options
from tdgame.cli.output import print_json, print_table, results, table
from tdgame.cli.progress import progress
from tdgame.evaluation.balance import Balance, Level, Variant
from tdgame.evaluation.statistics import Estimate
from tdgame.plots.labels import skill_label, variant_labels


@click.command()
@click.argument("game")
@click.option("--sweep", multiple=True, metavar="KEY=V1,V2", help="Vary an option. Repeatable.")
@click.option("--time", default="30s", metavar="T", help="To learn each variant.  [default: 30s]")
@click.option("--games", metavar="N", help="To sample at each skill.  [default: up to 20,000]")
@options.seed
@options.workers
@options.environment
@options.plot
@options.as_json
def command(game: str, as_json: bool, **arguments: Any) -> None:
    """Measure whether a seat is favoured, and the length, draws and luck of a game.

    Each variant is solved if it is small, and is otherwise learned.

    \b
    tdgame balance nannon
    tdgame balance connect-four --sweep columns=4,5 --option rows=4 --plot balance.png
    """
    with progress() as report:
        found = balance(game, on_progress=report, **arguments)
    if as_json:
        print_json(found.as_json())
        return
    results.print(f"{found.game}, seed {found.seed}, with 95% intervals", style="bold")
    labels = variant_labels([variant.options for variant in found.variants])
    for label, variant in zip(labels, found.variants, strict=True):
        results.print(f"\n{label}: {_verdict(variant)}", soft_wrap=False)
        print_table(_levels(variant))
    if len(found.variants) > 1:
        results.print("\nSide by side, with the best players", style="bold")
        print_table(_summary(found, labels))
    seats = "Seats show their share of the wins. " * (_most_seats(found.variants) > 1)
    results.print(
        f"\n{seats}Length counts every move. A player of skill 80% makes its other moves at "
        "random. Luck is the dice's share of the swings in such a player's prospects.",
        style="dim",
        soft_wrap=False,
    )


def _verdict(variant: Variant) -> str:
    best, players = variant.best, "perfect" if variant.solved else "trained"
    words = [f"with {players} players,"]
    lows = [seat.interval[0] if seat.interval else 0 for seat in best.seats]
    if best.score:
        words += [f"the score is {_number(best.score)}."]
    elif max(lows) > 1 / len(lows):
        words += [f"seat {lows.index(max(lows)) + 1} is favoured."]
    elif sum(lows) == 1:
        words += ["the seats are exactly even."]
    else:
        words += ["no seat is clearly favoured."]
    if variant.against_random is not None:
        words += [f"They win {variant.against_random:.0%} against random."]
    words += [f"Luck is {_percent(variant.luck)}."]
    if best.distinct_games < best.games / 2:
        words += [f"Only {best.distinct_games:,} of {best.games:,} games were different."]
    if cut_off := sum(level.cut_off for level in variant.levels):
        words += [f"{cut_off:,} games reached the cap on their length, and count as draws."]
    return " ".join(words)


def _levels(variant: Variant) -> Table:
    rows = _table("skill", [variant])
    for level in variant.levels:
        rows.add_row(skill_label(level.skill), *_cells(level, len(level.seats)))
    return rows


def _summary(found: Balance, labels: list[str]) -> Table:
    rows, seats = _table("variant", found.variants, "luck"), _most_seats(found.variants)
    for label, variant in zip(labels, found.variants, strict=True):
        rows.add_row(label, *_cells(variant.best, seats), _percent(variant.luck))
    return rows


def _table(first: str, variants: list[Variant], *more: str) -> Table:
    seats = _most_seats(variants)
    outcomes = [*(f"seat {n + 1}" for n in range(seats)), "draws"] if seats > 1 else ["score"]
    rows = table(first, *outcomes, "length", *more)
    rows.collapse_padding = True
    return rows


def _most_seats(variants: list[Variant]) -> int:
    return max(len(variant.best.seats) for variant in variants)


def _cells(level: Level, seats: int) -> list[str]:
    if level.score:
        cells = [_number(level.score), *[""] * seats * (seats > 1)]
    else:
        blanks = [""] * (seats - len(level.seats))
        cells = [*map(_percent, level.seats), *blanks, _percent(level.draws)]
    return [*cells, _number(level.length)]


def _percent(found: Estimate) -> str:
    low, high = found.interval or (0, 1)
    if low == high:
        return f"{100 * found.mean:.4g}%"
    below, above = found.mean - low, high - found.mean
    if abs(above - below) > 0.02:
        return f"{found.mean:.0%} ({100 * low:.0f}–{100 * high:.0f})"
    return f"{found.mean:.1%} ±{100 * max(below, above):.1f}"


def _number(found: Estimate) -> str:
    return str(found).replace("± ", "±")
