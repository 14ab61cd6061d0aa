"""Divides work among workers: threads or processes here, or the machines of a Ray cluster."""

import multiprocessing
import operator
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing.pool import ThreadPool
from queue import SimpleQueue
from typing import Any, Generic, TypeVar, cast

from tdgame.core.settings import checked, whole
from tdgame.parallel.cluster import RemoteWorker, count_cores, share, start_workers
from tdgame.parallel.process import follow_parent, main_hidden
from tdgame.parallel.process_worker import Processes, ProcessWorker

J = TypeVar("J")
R = TypeVar("R")
W = TypeVar("W")
MAX_WORKERS = 1024
_MAX_WINDOWS_PROCESSES = 61  # ProcessPoolExecutor refuses more there


def count_workers(workers: int | None, cluster: str | None = None) -> int:
    """Check a number of workers. None means the cores of the cluster, or of this process."""
    if workers is not None:
        return checked("workers", workers, whole(1, MAX_WORKERS))
    if cluster:
        return min(count_cores(cluster), MAX_WORKERS)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def parallel_map(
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
    if cluster:
        yield from _map_remotely(function, list(jobs), workers, cluster)
        return
    if workers == 1:
        yield from map(function, jobs)
        return
    if not processes:
        # Its threads are daemons, so that Ctrl-C need not wait for a slow job.
        with ThreadPool(workers) as threads:
            yield from threads.imap(function, jobs)
        return
    if sys.platform == "win32":
        workers = min(workers, _MAX_WINDOWS_PROCESSES)
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), follow_parent)
    try:
        with main_hidden():
            results = pool.map(function, jobs)
        yield from results
    finally:
        running = list(pool._processes.values())
        pool.shutdown(wait=False, cancel_futures=True)
        for process in running:
            process.kill()  # a run that is under way would take SIGTERM as a request


def _map_remotely(
    function: Callable[[J], R], jobs: list[J], workers: int, cluster: str
) -> Iterator[R]:
    """Run each job on a remote worker, with a local thread that waits for it."""
    remotes = start_workers(lambda number: function, min(workers, len(jobs)), cluster)
    idle: SimpleQueue[RemoteWorker[Callable[[J], R]]] = SimpleQueue()
    for remote in remotes:
        idle.put(remote)

    def do(job: J) -> R:
        remote = idle.get()
        try:
            return cast(R, remote.call(operator.call, job))
        finally:
            idle.put(remote)

    try:
        yield from parallel_map(do, jobs, max(len(remotes), 1))
    finally:
        for remote in remotes:
            remote.close()


class _LocalWorker(Generic[W]):
    """A worker in this process, which answers as a RemoteWorker does."""

    initialiser: tuple[Any, ...] = ()

    def __init__(self, worker: W) -> None:
        self._worker = worker

    def call(self, method: Callable[..., R], *arguments: Any, common: Any = ()) -> R:
        return method(self._worker, *common, *arguments)

    def close(self) -> None:
        pass


class WorkerPool(Generic[W]):
    """Workers that keep their state between rounds.

    On a cluster, a new worker replaces one that dies, and is given the call that was under way.
    """

    def __init__(
        self,
        make_worker: Callable[[int], W],
        size: int,
        cluster: str | None = None,
        processes: Processes | None = None,
    ) -> None:
        """Make each worker by calling `make_worker` with its number.

        Here they are threads, or with `processes`, all but the first are child processes.
        """
        self.size, self._cluster = size, cluster
        self._workers: Sequence[_LocalWorker[W] | ProcessWorker | RemoteWorker[W]] = (
            start_workers(make_worker, size, cluster)
            if cluster
            else [
                ProcessWorker(processes, number)
                if processes and number
                else _LocalWorker(make_worker(number))
                for number in range(size)
            ]
        )
        self._threads = ThreadPoolExecutor(max(size - 1, 1))

    def initialise(self, method: Callable[..., object], *arguments: Any) -> None:
        """Call method(worker, *arguments) on all workers, and on each that later replaces one."""
        self.each(method, [arguments] * self.size)
        for worker in self._workers:
            worker.initialiser = (method, *arguments)

    def each(
        self, method: Callable[..., R], jobs: Sequence[tuple[Any, ...]], *common: Any
    ) -> list[R]:
        """Call method(worker, *common, *job) on all workers at once. The results are in order."""
        shared = share(common) if self._cluster and common else common
        (mine, job), *others = zip(self._workers, jobs, strict=True)
        pending = [self._threads.submit(w.call, method, *job, common=shared) for w, job in others]
        return [mine.call(method, *job, common=shared), *(future.result() for future in pending)]

    def close(self) -> None:
        for worker in self._workers:
            worker.close()
        self._threads.shutdown()
