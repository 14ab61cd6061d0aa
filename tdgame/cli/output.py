"""Results go to standard output; progress and messages to standard error."""

import json
from typing import Any, TextIO, cast

import click
from rich import box
from rich.console import Console
from rich.table import Table

from tdgame.cli.streams import reserved_stdout
from tdgame.core.console import stdout_console

# Markup is off, so that a file named [bold] stays a file name. Style with rich.text.Text.
results = stdout_console(soft_wrap=True)
messages = Console(markup=False, highlight=False, emoji=False, soft_wrap=True, stderr=True)


def json_output() -> TextIO:
    """Return standard output. From now on, all else that the command prints is a message."""
    context = click.get_current_context()
    if "json_output" not in context.meta:
        context.meta["json_output"] = context.with_resource(reserved_stdout())
    return cast(TextIO, context.meta["json_output"])


def print_json(result: Any) -> None:
    print(json.dumps(result, allow_nan=False), file=json_output(), flush=True)


def table(*headers: str, left: int = 1) -> Table:
    """Start a table whose first `left` columns hold words, and the rest figures."""
    result = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for number, header in enumerate(headers):
        result.add_column(header, justify="left" if number < left else "right", overflow="fold")
    return result


def print_table(result: Table) -> None:
    results.print(result, soft_wrap=False)
