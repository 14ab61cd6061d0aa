"""Lines in and lines out, on a terminal or through a pipe."""

import sys
from contextlib import suppress

from rich.console import Console, RenderableType
from rich.text import Text

from tdgame.session.session import Score

from .wording import describe_score

YES, NO, QUIT = ("y", "yes", "rematch"), ("n", "no"), ("q", "quit", "exit")


class Screen:
    def __init__(self) -> None:
        self._console = Console(markup=False, highlight=False, emoji=False)
        if sys.stdin.isatty():
            with suppress(ImportError):  # Windows edits lines without it
                import readline  # noqa: F401 - gives `input` arrow keys and a history

    def say(self, text: RenderableType = "", style: str | None = None) -> None:
        self._console.print(text, style=style, soft_wrap=isinstance(text, str | Text))

    def say_result(self, result: str, points: float, score: Score) -> None:
        self.say(result, "bold green" if points > 0 else "bold red" if points < 0 else "bold")
        self.say(describe_score(score))

    def ask(self, prompt: str) -> str:
        """Return the next line that is not blank, or raise EOFError."""
        typing, line = sys.stdin.isatty(), ""
        try:
            while not line:
                line = input(prompt).removeprefix("\ufeff").strip()
                prompt = prompt if typing else ""
        except (EOFError, KeyboardInterrupt):
            self.say()
            raise
        if not typing:
            self.say(line)  # as a terminal would have, so that the output reads as a dialogue
        return line
