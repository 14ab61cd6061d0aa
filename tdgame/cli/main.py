"""The `tdgame` command. It imports only the subcommand that runs."""

import importlib
import io
import logging
import sys
import traceback
from typing import Any

import click

from tdgame.cli import interrupts
from tdgame.core.errors import InputError, TdgameError

# Each is the function `command` in the module of that name.
COMMANDS = {
    "train": "Teach an agent a game by self-play, or a Gymnasium task.",
    "play": "Play against an agent, or watch it do a task.",
    "hint": "Rank the moves in a position.",
    "rollout": "Play a position's moves or cube actions out.",
    "analyse": "Grade the moves in your games and matches.",
    "tournament": "Hold a round robin, and rate the agents.",
    "evaluate": "Measure an agent, exactly where that is possible.",
    "solve": "Find perfect play for a small game or task.",
    "balance": "Measure whether a game is fair, and how much is luck.",
    "predict": "Estimate the values of a fixed policy.",
    "compare": "Compare learners or settings over many seeds.",
    "experiment": "Run one of the textbook's experiments.",
    "show": "Describe a model file.",
    "list": "List the games, the agents and your models.",
    "check": "Test a new game's rules, or an agent.",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        cmd_name = {"analyze": "analyse"}.get(cmd_name, cmd_name)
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
        except (click.exceptions.Exit, click.Abort):
            raise
        except SystemExit as error:
            if not _is_from_user_code(error):
                raise
            _explain(error)
        except (Exception, KeyboardInterrupt) as error:
            _explain(error)


def _explain(error: BaseException) -> None:
    """Exit with one line. A fault of tdgame's own keeps its traceback."""
    if interrupts.is_interrupt(error):
        click.echo("Interrupted.", err=True)
        sys.exit(interrupts.STATUS)
    if isinstance(error, TdgameError):
        _fail(str(error), 2 if isinstance(error, InputError) else 1)
    from tdgame.plugins.tracebacks import blame

    if fault := blame(error):
        _fail(str(fault), 2)
    if isinstance(error, SystemExit):
        frame, line = list(traceback.walk_tb(error.__traceback__))[-1]
        _fail(f"{frame.f_code.co_filename}, line {line}: sys.exit() cut the command short.", 2)
    raise error


def _is_from_user_code(error: SystemExit) -> bool:
    """Tell whether an agent, a game or an environment asked to exit, and not the command."""
    modules = [f.f_globals.get("__name__", "") for f, _ in traceback.walk_tb(error.__traceback__)]
    return modules[-1].partition(".")[0] not in ("tdgame", "click", "rich", "uvicorn")


class _Messages(logging.Handler):
    """Prints each different message once."""

    def __init__(self) -> None:
        super().__init__()
        self._said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if (message := record.getMessage()) not in self._said:
            self._said.add(message)
            print(message, file=sys.stderr)  # looked up each time: a progress bar redirects it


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
    interrupts.raise_on_interrupt()  # the command's modules are imported by now
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a pipe's encoding may lack the checkers
    logger = logging.getLogger("tdgame")
    logger.handlers = [_Messages()]
    logger.setLevel(logging.INFO)
