"""A console for standard output whose boards stay readable in any encoding."""

import codecs
import sys
from typing import IO, Any, cast

from rich.console import Console

_ASCII = dict(zip("●○·→←↑↓─│┌┬┐├┼┤└┴┘▁▂▃▄▅▆▇█−±′×", "XO.><^v-|+++++++++_.-~=*#@-~'x", strict=True))
_ASCII |= {"α": "alpha", "γ": "gamma", "δ": "delta", "ε": "epsilon", "λ": "lambda", "…": "..."}


def _in_ascii(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    return "".join(_ASCII.get(c, "?") for c in error.object[error.start : error.end]), error.end


codecs.register_error("tdgame.ascii", _in_ascii)


class _Output:
    """Whatever `sys.stdout` is at the moment, with ASCII for the signs that it cannot encode."""

    def write(self, text: str) -> int:
        encoding = sys.stdout.encoding or "utf-8"
        return sys.stdout.write(text.encode(encoding, "tdgame.ascii").decode(encoding))

    def __getattr__(self, name: str) -> Any:
        return getattr(sys.stdout, name)


def stdout_console(**settings: Any) -> Console:
    """Markup is off, so that a file named [bold] stays a file name. Style with rich.text.Text."""
    file = cast(IO[str], _Output())
    return Console(file=file, markup=False, highlight=False, emoji=False, **settings)
