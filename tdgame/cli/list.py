"""`tdgame list`."""

import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from tdgame.api.catalogue import Item, catalogue
from tdgame.cli import options
from tdgame.cli.output import print_json, results
from tdgame.core.options import write_option, write_options


@click.command()
@click.option("--settings", is_flag=True, help="Also say what each setting means.")
@options.as_json
def command(settings: bool, as_json: bool) -> None:
    """List the games with their options, the agents with their settings, and your models."""
    found = catalogue()
    if as_json:
        print_json(found.as_json())
        return
    _print_items("Games", found.games, settings)
    results.print("Tasks", style="bold")
    _print_wrapped("  ", f"Gymnasium's ids, such as Taxi-v4, and {', '.join(found.tasks)}.")
    _print_wrapped("  ", "PettingZoo's ids for two players, such as classic/tictactoe-v3.")
    results.print()
    players = [agent for agent in found.agents if not agent.learns]
    _print_items(
        "Players", [*players, Item("trained", "Your latest model for the task.")], settings
    )
    _print_items("Learners", [agent for agent in found.agents if agent.learns], settings)
    results.print(f"Your models, in {found.folder}", style="bold")
    if found.models:
        _print_models(found.models)
    else:
        results.print("  None yet. Make one with: tdgame train tictactoe")


def _print_items(heading: str, items: Sequence[Item], explain: bool) -> None:
    results.print(heading, style="bold")
    width = 2 + max((len(item.name) for item in items), default=0)
    indent = " " * (2 + width)
    for item in items:
        about = f"Broken: {item.broken}" if item.broken else item.about
        _print_wrapped(f"  {item.name:<{width}}", about, "red" if item.broken else None)
        if item.options:
            _print_wrapped(f"{indent}options: ", write_options(item.options), "dim")
        if explain:
            for key, setting in item.settings.items():
                _print_wrapped(f"{indent}{key}: ", setting["meaning"], "dim")
        elif item.settings:
            _print_wrapped(f"{indent}settings: ", _brief(item, items), "dim")
    results.print()


def _brief(item: Item, items: Sequence[Item]) -> str:
    """Name its settings, without repeating a long list that stands above."""
    for other in items[: items.index(item)]:
        if len(other.settings) > 3 and other.settings.keys() <= item.settings.keys():
            more = [key for key in item.settings if key not in other.settings]
            return ", ".join([f"those of {other.name}", *more])
    return ", ".join(item.settings)


def _print_wrapped(start: str, text: str, style: str | None = None) -> None:
    lines = textwrap.wrap(text, max(20, results.width - len(start)), break_on_hyphens=False)
    results.print(start + f"\n{' ' * len(start)}".join(lines), style=style)


def _print_models(models: Sequence[dict[str, Any]]) -> None:
    names = [Path(model["file"]).stem for model in models]
    for name, model in zip(names, models, strict=True):
        facts = [model["agent"], *(write_option(*pair) for pair in model["options"].items())]
        if model["seed"] is not None:
            facts.append(f"{model['episodes']:,} episodes in {model['seconds']:.1f} s")
        facts += ["unfinished"] * (model["finished"] is False)
        mark = " (`trained`)" * model["trained"]
        _print_wrapped(f"  {name:<{max(map(len, names))}}  ", ", ".join(facts) + mark)
