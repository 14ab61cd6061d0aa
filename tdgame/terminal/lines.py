"""Lines from standard input, in bounded memory."""

import codecs
import json
import sys
from collections.abc import Iterator
from io import BufferedIOBase
from itertools import chain
from typing import TextIO, cast

from tdgame.core.errors import InputError

_CHUNK = 2**16  # bytes


def standard_input() -> TextIO:
    if sys.stdin is None:
        raise InputError("Standard input is closed, so there is nothing to read.")
    return sys.stdin


def waiting_lines() -> Iterator[list[str]]:
    """Yield the lines that have arrived, so that a file is read in bulk and nobody has to wait."""
    source, rest = cast(BufferedIOBase, standard_input().buffer), ""
    first = source.read1(_CHUNK)
    chunks = chain([first], iter(lambda: source.read1(_CHUNK), b""))
    # PowerShell and Notepad write UTF-16, which shows in the first bytes.
    encoding = json.detect_encoding(first)
    if "\0" in first.decode(encoding, "replace").partition("\n")[0]:
        raise InputError("The input is not text. Give a position on each line.")
    for text in codecs.iterdecode(chunks, encoding, "replace"):
        *lines, rest = (rest[:_CHUNK] + text).replace("\r", "\n").split("\n")
        yield lines
    yield [rest]
