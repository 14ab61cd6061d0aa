"""Lines in and lines out, on a terminal or through a pipe."""

import sys
from contextlib import suppress

from rich.console import RenderableType
from rich.text import Text

from tdgame.core.console import stdout_console
from tdgame.core.errors import InputError
from tdgame.core.notation import LONGEST
from tdgame.session.session import Score

from .lines import standard_input
from .wording import describe_score

YES, NO, QUIT = ("y", "yes", "rematch"), ("n", "no"), ("q", "quit", "exit")


class Screen:
    def __init__(self) -> None:
        self._console = stdout_console()
        if standard_input().isatty():
            with suppress(ImportError):  # Windows edits lines without it
                import readline  # noqa: F401 - gives `input` arrow keys and a history

    def say(self, text: RenderableType = "", style: str | None = None) -> None:
        self._console.print(text, style=style, soft_wrap=isinstance(text, str | Text))

    def say_result(self, result: str, points: float, score: Score, players: int = 2) -> None:
        self.say(result, "bold green" if points > 0 else "bold red" if points < 0 else "bold")
        self.say(describe_score(score, players))

    def ask(self, prompt: str, default: str = "") -> str:
        """Return the next line that is not blank, or raise EOFError. Enter types `default`."""
        typing, line = sys.stdin.isatty(), ""
        try:
            while not line:
                line = input(prompt) if typing else self._read_piped(prompt)
                line = line.removeprefix("\ufeff").strip() or default * typing
                prompt = prompt if typing else ""
        except (EOFError, KeyboardInterrupt):
            self.say()
            raise
        if not typing:
            self.say(line)  # as a terminal would have, so that the output reads as a dialogue
        return line

    def _read_piped(self, prompt: str) -> str:
        """Read a line without ever holding more of it than a position can need."""
        print(prompt, end="", flush=True)
        if not (line := sys.stdin.readline(LONGEST + 1)):
            raise EOFError
        if len(line) > LONGEST and not line.endswith("\n"):
            raise InputError(
                f"A line of the input has over {LONGEST:,} characters, so it is no move."
            )
        if "\0" in line:
            raise InputError("The input is UTF-16, or is not text. Save it as UTF-8.")
        return line
