"""Failures that users see as one line, without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class TdgameError(Exception):
    """Something failed that was not the input's fault. Commands exit with status 1."""


class DivergedError(TdgameError):
    """A learner's values grew without bound, as they do when its step size is too large."""


class InputError(TdgameError, ValueError):
    """The input cannot be used. The message names the cause and the way out; exit status 2."""


class MalformedMoveError(InputError):
    """The text does not read as a move."""


class IllegalMoveError(InputError):
    """The move is well formed, but the rules forbid it here."""


class AmbiguousMoveError(InputError):
    """The text fits more than one legal move."""


def unknown(kind: str, name: str, known: Iterable[str]) -> InputError:
    """Return the error for a name that is none of `known`, with the nearest as a suggestion."""
    names = list(known)
    if close := get_close_matches(name.lower(), names, n=1):
        return InputError(f"Unknown {kind} {name!r}. Did you mean {close[0]}?")
    choices = f"Choose from {', '.join(names)}." if names else "There are none."
    return InputError(f"Unknown {kind} {name!r}. {choices}")
