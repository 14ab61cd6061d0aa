"""A pool's worker in a child process, where it waits for no other's turn at the GIL."""

from collections.abc import Callable
from multiprocessing.connection import Connection
from threading import Event
from typing import Any, NamedTuple

from threadpoolctl import threadpool_limits

from tdgame.core.errors import TdgameError
from tdgame.parallel.process import Child

_PATIENCE = 0.05  # seconds between looks at `stop`


class Processes(NamedTuple):
    """What workers in child processes need, beyond what threads do."""

    make_worker: Callable[[int], object]  # in a form that pickles
    stop: Event  # once it is set, a call is given up and returns None
    explain: Callable[[Exception], Exception | None]  # for errors, whose tracebacks stay behind


class ProcessWorker:
    initialiser: tuple[Any, ...] = ()

    def __init__(self, processes: Processes, number: int) -> None:
        make_worker, self._stop, explain = processes
        self._child = Child(_serve, make_worker, number, explain, quiet=True)

    def call(self, method: Callable[..., Any], *arguments: Any, common: Any = ()) -> Any:
        """Return method(worker, *common, *arguments)."""
        connection = self._child.connection
        try:
            if not self._stop.is_set():
                connection.send((method, *common, *arguments))
            while not (self._stop.is_set() or connection.poll(_PATIENCE)):
                pass
            result, error = (None, None) if self._stop.is_set() else connection.recv()
        except (EOFError, OSError):
            if self._stop.wait(_PATIENCE):  # a signal may have reached both processes
                return None
            raise TdgameError(
                "A worker's process has died, perhaps for lack of memory. Try fewer workers."
            ) from None
        if error:
            raise error
        return result

    def close(self) -> None:
        self._child.kill()


def _serve(
    connection: Connection,
    make_worker: Callable[[int], object],
    number: int,
    explain: Callable[[Exception], Exception | None],
) -> None:
    worker = make_worker(number)
    threadpool_limits(1)  # the other cores belong to other workers
    while connection.poll(None):
        try:
            method, *arguments = connection.recv()
            connection.send((method(worker, *arguments), None))
        except EOFError:
            return
        except Exception as error:
            connection.send((None, explain(error) or error))
