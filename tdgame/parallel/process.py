"""Child processes that never outlive their parent."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from types import ModuleType
from typing import Any

_STARTING = threading.RLock()


class Child:
    """Runs target(connection, *arguments). It can be killed, with all that it has started."""

    def __init__(self, target: Callable[..., None], *arguments: Any, quiet: bool) -> None:
        """With `quiet`, what it prints is dropped. Otherwise that goes to standard error."""
        # A fork server imports the target's module once, and then starts each child in a moment.
        context: Any = multiprocessing.get_context("spawn" if os.name == "nt" else "forkserver")
        context.set_forkserver_preload([target.__module__])
        self.connection, theirs = context.Pipe()
        work = target, theirs, arguments, dict(os.environ), quiet
        self._process = context.Process(target=_run, args=work)
        with main_hidden(), theirs:
            self._process.start()

    def is_alive(self) -> bool:
        with _STARTING:  # starting a process asks for the status of all the others
            return bool(self._process.is_alive())

    def kill(self) -> int:
        """Return its exit status."""
        with _STARTING:
            _kill_group(self._process.pid)
            self._process.kill()
            self._process.join()
            return int(self._process.exitcode)


def follow_parent() -> None:
    """Leave Ctrl-C to the parent, which stops its children, and exit if the parent is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def end_with_it() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            _kill_group(os.getpid())
            os._exit(1)

    threading.Thread(target=end_with_it, daemon=True).start()


@contextmanager
def main_hidden() -> Iterator[None]:
    """Keep new processes from running the user's script again."""
    with _STARTING:
        main, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
        try:
            yield
        finally:
            sys.modules["__main__"] = main


def _run(
    target: Callable[..., None],
    connection: Connection,
    arguments: tuple[Any, ...],
    environment: dict[str, str],
    quiet: bool,
) -> None:
    if sys.platform != "win32":
        os.setsid()  # what it starts then shares its process group
    follow_parent()
    os.environ.update(environment)  # the fork server has those of when it began
    null = os.open(os.devnull, os.O_RDWR)
    os.dup2(null, 0)
    os.dup2(null if quiet else 2, 2)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    with suppress(EOFError):
        target(connection, *arguments)


def _kill_group(leader: int) -> None:
    if sys.platform != "win32":
        with suppress(OSError):  # it may lead no group
            os.killpg(leader, signal.SIGKILL)
