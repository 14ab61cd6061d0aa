"""Ctrl-C, SIGTERM and a closed terminal, handled so that no work is lost."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

_SIGNALS = [number for number in signal.Signals if number.name in ("SIGINT", "SIGTERM", "SIGHUP")]


def stop_on_signals(stop: threading.Event) -> AbstractContextManager[None]:
    """The first signal sets the event, for a run to stop at a safe moment. A second interrupts."""

    def request(number: int, frame: Any) -> None:
        # A terminal that closes sends its signal twice.
        if stop.is_set() and number in (signal.SIGINT, signal.SIGTERM):
            raise KeyboardInterrupt
        stop.set()

    return _handled(request)


def interrupt_on_signals() -> AbstractContextManager[None]:
    """Make each signal raise KeyboardInterrupt, as Ctrl-C does."""
    return _handled(signal.default_int_handler)


@contextmanager
def abandon_on_signals(stop: threading.Event) -> Iterator[None]:
    """A signal sets the event and leaves the block at once. This suits work that can be dropped."""

    def abandon(number: int, frame: Any) -> None:
        stop.set()
        raise KeyboardInterrupt

    try:
        with _handled(abandon):
            yield
    except BaseException:  # compiled code can turn the interrupt into another error
        if not stop.is_set():
            raise


@contextmanager
def _handled(handler: Callable[[int, Any], None]) -> Iterator[None]:
    numbers = _SIGNALS if threading.current_thread() is threading.main_thread() else []
    # Under nohup, a closed terminal is not a request to stop.
    numbers = [n for n in numbers if n.name != "SIGHUP" or signal.getsignal(n) != signal.SIG_IGN]
    before = {number: signal.getsignal(number) for number in numbers}
    try:
        for number in numbers:
            signal.signal(number, handler)
        yield
    finally:
        for number, usual in before.items():
            signal.signal(number, usual or signal.SIG_DFL)
