"""The `tdgame` command. It imports only the subcommand that runs."""

import atexit
import gc
import importlib
import io
import logging
import sys
from typing import Any

import click

from tdgame.core.errors import InputError, TdgameError

# Each is the function `command` in the module of that name.
COMMANDS = {
    "train": "Teach an agent a game by self-play, or a Gymnasium task.",
    "play": "Play against an agent, or watch it do a task.",
    "hint": "Rank the moves in a position.",
    "tournament": "Hold a round robin, and rate the agents.",
    "evaluate": "Measure an agent, exactly where that is possible.",
    "solve": "Find perfect play for a small game or task.",
    "predict": "Estimate the values of a fixed policy.",
    "compare": "Compare learners or settings over many seeds.",
    "experiment": "Run one of the textbook's experiments.",
    "show": "Describe a model file.",
    "list": "List the games, the agents and your models.",
    "check": "Test a new game's rules.",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = importlib.import_module(f"tdgame.cli.{cmd_name}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except click.UsageError as error:
            way_out = f" See: {error.ctx.command_path} --help" if error.ctx else ""
            _fail(error.format_message() + way_out, 2)
        except TdgameError as error:
            _fail(str(error), 2 if isinstance(error, InputError) else 1)
        except (click.exceptions.Exit, click.Abort):
            raise
        except KeyboardInterrupt:
            click.echo("Interrupted.", err=True)
            sys.exit(130)
        except Exception as error:
            from tdgame.plugins.registry import blame

            if (fault := blame(error)) is None:
                raise
            _fail(str(fault), 2)


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # Looked up each time, because a progress bar redirects it.
        print(record.getMessage(), file=sys.stderr)


_MESSAGES = _Messages()


def _fail(message: str, status: int) -> None:
    click.echo(f"Error: {message}", err=True)
    sys.exit(status)


@click.group(
    "tdgame",
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "token_normalize_func": str.lower},
)
@click.version_option(package_name="tdgame")
def main() -> None:
    """Agents that teach themselves games by temporal-difference learning.

    \b
    Start with:  tdgame train tictactoe
    or:          tdgame play backgammon --web
    """
    gc.set_threshold(100_000)  # Numba's import makes many objects and no garbage
    atexit.register(gc.freeze)  # so that the exit does not walk them all again
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a pipe's encoding may lack the checkers
    logger = logging.getLogger("tdgame")
    logger.addHandler(_MESSAGES)
    logger.setLevel(logging.INFO)
