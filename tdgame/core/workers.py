"""Divides work among workers: threads or processes here, or the machines of a Ray cluster."""

import multiprocessing
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor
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
    spawn = multiprocessing.get_context("spawn")
    pool: Executor = (
        ProcessPoolExecutor(workers, spawn) if processes else ThreadPoolExecutor(workers)
    )
    try:
        yield from pool.map(function, jobs)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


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
