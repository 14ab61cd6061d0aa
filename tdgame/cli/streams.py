"""Standard streams that are closed, full or broken, and standard output kept for JSON alone."""

import errno
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Any, TextIO


@contextmanager
def guarded_streams() -> Iterator[None]:
    """Drop messages that cannot be written, and report the system's other failures in a line."""
    # A closed stream is reopened the wrong way round, so that only a command that uses it fails.
    sys.stdin = sys.stdin or os.fdopen(os.open(os.devnull, os.O_WRONLY))
    sys.stdout = sys.stdout or os.fdopen(os.open(os.devnull, os.O_RDONLY), "w")
    sys.stderr = _Messages(sys.stderr or os.fdopen(os.open(os.devnull, os.O_WRONLY), "w"))
    try:
        try:
            yield
        finally:
            sys.stdout.flush()
    except OSError as error:
        _discard(sys.stdout)
        if error.errno == errno.EBADF:
            sys.exit("Error: Standard input or output is closed.")
        cause = f"{error.filename or 'Input or output failed'}: {error.strerror or error}"
        sys.exit(1 if error.errno == errno.EPIPE else f"Error: {cause}.")


@contextmanager
def reserved_stdout() -> Iterator[TextIO]:
    """Yield standard output, and send all that others write there to standard error."""
    stdout = sys.stdout
    if stdout is sys.__stdout__:
        # C code and child processes write to the descriptor, and may do so until the exit.
        stdout = os.fdopen(os.dup(1), "w", encoding="utf-8")
        os.dup2(2, 1)
    with redirect_stdout(sys.stderr):
        yield stdout


class _Messages:
    """Standard error. Work goes on when nobody reads it any more."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        try:
            self._stream.write(text)
            self._stream.flush()
        except OSError:
            _discard(self._stream)
        return len(text)


def _discard(stream: TextIO) -> None:
    """Point a failed stream at the null device, or the exit would try to flush it again."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
