"""Ctrl-C at moments when Python would print a traceback for it, or lose it."""

import os
import signal
import sys
from contextlib import suppress
from typing import Any

STATUS = 130


def exit_on_interrupt() -> None:
    """Let Ctrl-C end the process at once. This suits start-up, when there is nothing to save."""
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, _exit)
    sys.unraisablehook = _unraisable


def raise_on_interrupt() -> None:
    if signal.getsignal(signal.SIGINT) is _exit:
        signal.signal(signal.SIGINT, signal.default_int_handler)


def is_interrupt(error: BaseException | None) -> bool:
    """Also recognise an interrupt that an import or compiled code has made into another error."""
    while error is not None and not isinstance(error, KeyboardInterrupt):
        error = error.__context__
    return error is not None


def _exit(*ignored: Any) -> None:
    with suppress(OSError):
        os.write(2, b"Interrupted.\n")
    os._exit(STATUS)


def _unraisable(problem: Any) -> None:
    """An interrupt inside a destructor or a callback from C cannot reach the command."""
    if not is_interrupt(problem.exc_value):
        sys.__unraisablehook__(problem)
    elif signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        _exit()  # any other handler is a run's, which has noted the request and will save
