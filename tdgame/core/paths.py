"""File names, as users type them."""

import os
from pathlib import Path

from tdgame.core.errors import InputError


def typed_path(name: str | os.PathLike[str]) -> Path:
    """Expand ~, and refuse a name that the system cannot look up, or a message cannot quote."""
    text = os.fspath(name)
    try:
        path = Path(text).expanduser()
        path.exists()
    except (OSError, RuntimeError) as error:
        cause = str(getattr(error, "strerror", error)).rstrip(".").lower()
        raise InputError(f"Cannot use {text[:80]!r}: {cause}. Choose another name.") from None
    if "\0" in text or len(f"{text}.".splitlines()) > 1:
        raise InputError(f"{text[:80]!r} has a line break or a null in it. Choose another name.")
    return path
