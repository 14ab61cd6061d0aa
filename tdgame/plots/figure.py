"""The look that all figures share, and their files."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib.style
from matplotlib.figure import Figure

from tdgame.core.errors import InputError
from tdgame.core.paths import typed_path, writable_path
from tdgame.storage.atomic import write_atomically

# How each kind of file begins.
_FORMATS = {".png": b"\x89PNG", ".svg": b"<?xml", ".pdf": b"%PDF", ".jpg": b"\xff\xd8"}
_STYLE: Any = {
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.titlelocation": "left",
    "grid.alpha": 0.25,
    "legend.frameon": False,
    "text.parse_math": False,  # a $ in a user's file name is a dollar sign
}


def check_file(file: str | os.PathLike[str]) -> None:
    """Refuse, before the work, a file that the figure could not be saved to."""
    path = typed_path(file)
    if path.suffix.lower() not in _FORMATS:
        raise InputError(f"Cannot draw to {path}. End its name with {', '.join(_FORMATS)}.")
    writable_path(path, "a picture", _FORMATS[path.suffix.lower()])


@contextmanager
def figure(
    file: str | os.PathLike[str], size: tuple[float, float] = (7, 4), font: int = 13
) -> Iterator[Figure]:
    """Yield a figure to draw on, and then save it."""
    check_file(file)
    with matplotlib.style.context(["tableau-colorblind10", _STYLE, {"font.size": font}]):
        drawing = Figure(size, dpi=140, layout="constrained")
        yield drawing
        path, picture = typed_path(file), io.BytesIO()
        drawing.savefig(picture, format=path.suffix[1:].lower())
        write_atomically(path, picture.getvalue())
