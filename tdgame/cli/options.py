"""The options that several commands share."""

from pathlib import Path
from typing import Any

import click

from tdgame.cli.output import json_output


def _read_options(ctx: click.Context, param: click.Parameter, pairs: tuple[str, ...]) -> Any:
    from tdgame.core.options import read_value

    options: dict[str, Any] = {}
    for pair in pairs:
        key, equals, text = (part.strip() for part in pair.partition("="))
        if not (key and equals):
            raise click.BadParameter(f"{pair!r} is not KEY=VALUE.")
        if options.setdefault(key, value := read_value(text)) != value:
            raise click.BadParameter(f"{key} is set twice. Keep one.")
    return options


def _check_plot(ctx: click.Context, param: click.Parameter, path: Path | None) -> Path | None:
    if path is not None:
        from tdgame.plots.figure import check_file

        check_file(path)
    return path


def _reserve_output(ctx: click.Context, param: click.Parameter, as_json: bool) -> bool:
    if as_json:
        json_output()
    return as_json


def check_web(web: bool, port: int | None, no_browser: bool) -> None:
    if not web and (port is not None or no_browser):
        raise click.UsageError("--port and --no-browser go with --web.")


as_json = click.option(
    "--json", "as_json", is_flag=True, callback=_reserve_output, help="Print only JSON."
)
seed = click.option("--seed", type=click.IntRange(0, 2**63 - 1), metavar="S", help="Repeat a run.")
workers = click.option("--workers", type=int, metavar="N", help="[default: all cores]")
cluster = click.option("--cluster", metavar="ADDRESS", help="Run on this Ray cluster.")
episodes = click.option("--episodes", metavar="N", help="Learn from this many games or episodes.")
steps = click.option("--steps", metavar="N", help="Learn from this many moves or steps.")
time = click.option("--time", metavar="90s", help="Learn for this long.")
against = click.option("--against", metavar="AGENT", help="Measure strength against this opponent.")
out = click.option(
    "--out", type=click.Path(path_type=Path), metavar="FILE", help="Save here, not in your folder."
)
force = click.option("--force", is_flag=True, help="Let --out replace a file.")
plot = click.option(
    "--plot",
    type=click.Path(path_type=Path),
    callback=_check_plot,
    metavar="FILE",
    help="Draw the result, as .png, .svg or .pdf.",
)
cube = click.option("--cube", is_flag=True, help="Play for money, with the doubling cube.")
jacoby = click.option("--jacoby", is_flag=True, help="With --cube: no gammons until it is turned.")
port = click.option("--port", type=click.IntRange(0, 65535), metavar="N", help="Serve --web here.")
no_browser = click.option("--no-browser", is_flag=True, help="Only print the address of --web.")
environment = click.option(
    "--option",
    "options",
    multiple=True,
    callback=_read_options,
    metavar="KEY=VALUE",
    help="An option of the game or the environment. Repeatable.",
)
