"""File names, as users type them."""

import os
from contextlib import nullcontext, suppress
from itertools import combinations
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


def writable_path(name: str | os.PathLike[str], kind: str, *starts: bytes) -> Path:
    """Refuse a file that cannot be written, or that exists and begins with none of `starts`."""
    path = typed_path(name)
    if path.is_dir() or not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
        raise InputError(f"Cannot write {path}. Name a file in a folder that you can write in.")
    if path.exists():
        with suppress(OSError), path.open("rb") if path.is_file() else nullcontext() as file:
            if file and (not (start := file.read(100)) or start.startswith(starts)):
                return path
        raise InputError(f"{path} exists, and is not {kind}. Choose another name.")
    return path


def is_same_file(a: str | os.PathLike[str], b: str | os.PathLike[str]) -> bool:
    """Compare two names through any links. The files need not exist."""
    first, second = (os.path.normcase(os.path.realpath(typed_path(name))) for name in (a, b))
    return first == second


def check_distinct(**files: str | os.PathLike[str] | None) -> None:
    """Refuse to write two results to one file. Each keyword is the argument's name."""
    given = [(key, file) for key, file in files.items() if file is not None]
    for (key, file), (other, its) in combinations(given, 2):
        if is_same_file(file, its):
            raise InputError(f"--{key} and --{other} both name {file}. Give each its own file.")
