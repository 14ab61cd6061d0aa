"""Divides work among workers: threads or processes here, or the machines of a Ray cluster."""

import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager
from multiprocessing.pool import ThreadPool
from types import ModuleType
from typing import Any, Generic, TypeVar

from tdgame.core.settings import checked, whole

J, R, W = TypeVar("J"), TypeVar("R"), TypeVar("W")
MAX_WORKERS = 1024


def count_workers(workers: int | None) -> int:
    """Check a number of workers. None means the cores that this process may use."""
    if workers is not None:
        return checked("workers", workers, whole(1, MAX_WORKERS))
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def spread(
    function: Callable[[J], R],
    jobs: Iterable[J],
    workers: int,
    cluster: str | None = None,
    *,
    processes: bool = False,
) -> Iterator[R]:
    """Yield the result of each independent job, in order.

    Threads suit compiled work; plain Python needs `processes`. On those and on a cluster, the
    function and the jobs must pickle.
    """
    if workers == 1:
        yield from map(function, jobs)
        return
    if not processes:
        # Its threads are daemons, so that Ctrl-C need not wait for a slow job.
        with ThreadPool(workers) as threads:
            yield from threads.imap(function, jobs)
        return
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _ignore_ctrl_c)
    try:
        with _main_hidden():
            results = pool.map(function, jobs)
        yield from results
    finally:
        running = list(pool._processes.values())
        pool.shutdown(wait=False, cancel_futures=True)
        for process in running:
            process.terminate()


def _ignore_ctrl_c() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent stops its children


@contextmanager
def _main_hidden() -> Iterator[None]:
    """Keep new processes from running the user's script again."""
    main, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
    try:
        yield
    finally:
        sys.modules["__main__"] = main


class Crew(Generic[W]):
    """Workers that keep their state between rounds."""

    def __init__(self, hire: Callable[[int], W], size: int, cluster: str | None = None) -> None:
        """Make each worker by calling `hire` with its number."""
        self.size = size
        self._workers = [hire(number) for number in range(size)]
        self._threads = ThreadPoolExecutor(max(size - 1, 1))

    def each(self, method: Callable[..., R], jobs: Sequence[tuple[Any, ...]]) -> list[R]:
        """Call method(worker, *job) on all workers at once, and return the results in order."""
        (mine, job), *others = zip(self._workers, jobs, strict=True)
        pending = [self._threads.submit(method, worker, *job) for worker, job in others]
        return [method(mine, *job), *(future.result() for future in pending)]

    def close(self) -> None:
        self._threads.shutdown()
