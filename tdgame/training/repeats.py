"""Repeats a run over many seeds, on all cores."""

from __future__ import annotations

import math
from collections.abc import Callable, Container, Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from threading import Event
from typing import Any, TypeVar

import numpy as np

from tdgame.core.arrays import Ints
from tdgame.core.errors import InputError
from tdgame.core.run import Budget, choose_seed
from tdgame.core.settings import checked, whole
from tdgame.parallel.pool import count_workers, parallel_map

R = TypeVar("R")
Work = Callable[[Event | None, range], R]  # runs these seeds, and gives up if the event is set
# Episodes or steps in a batch. With fewer, starting it costs more than its compiled learning.
_WORTH_A_THREAD = 10_000
_BATCHES = 4  # for each worker and work, at least
# An interruption loses the batches under way, so one ends after so many episodes or steps.
_WORTH_KEEPING = 1000  # in Python; compiled runs take a thousand times as many


@dataclass
class Repeats:
    seeds: range
    workers: int
    cluster: str | None = None

    @classmethod
    def of(cls, runs: Any, seed: int | None, workers: int | None, cluster: str | None) -> Repeats:
        """Run k has the seed `seed + k`, so `train` can repeat any one of them."""
        count = checked("runs", runs, whole(1, 100_000))
        first = choose_seed(seed, count)
        return cls(range(first, first + count), count_workers(workers, cluster), cluster)

    def do(
        self,
        works: Sequence[Work[R]],
        task: Any,
        budget: Budget,
        *,
        compiled: bool,
        portable: bool = True,
        done: Container[tuple[int, int]] = (),
    ) -> Generator[tuple[int, R]]:
        """Yield each work's number with its result, for one batch of seeds after another.

        `portable` says that the works can be sent to another process. `done` has the pairs of a
        work's number and a seed to leave out.
        """
        size = math.ceil(len(self.seeds) / (_BATCHES * self.workers))
        if compiled:
            size = max(size, _WORTH_A_THREAD // int(budget.amount))
        worth_keeping = (
            0 if budget.unit == "seconds" else _WORTH_KEEPING * (1000 if compiled else 1)
        )
        size = min(size, max(1, int(worth_keeping // budget.amount)))
        jobs = [
            (number, work, seeds[first : first + size])
            for number, work in enumerate(works)
            for seeds in _ranges(seed for seed in self.seeds if (number, seed) not in done)
            for first in range(0, len(seeds), size)
        ]
        # What cannot be copied must run here, one run at a time.
        free = compiled or (portable and task.can_be_sent())
        if self.cluster and not free:
            raise InputError("A cluster needs the task and the agents by name, and not as objects.")
        workers, cluster = min(self.workers, len(jobs) or 1) if free else 1, self.cluster
        stop = Event() if compiled and not cluster else None
        try:
            yield from parallel_map(
                partial(_do, stop), jobs, workers, cluster, processes=not compiled
            )
        finally:
            if stop:
                stop.set()


def _ranges(numbers: Iterable[int]) -> Iterator[range]:
    """Gather rising numbers into ranges without gaps."""
    for _, group in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]):
        members = [number for _, number in group]
        yield range(members[0], members[-1] + 1)


def _do(stop: Event | None, job: tuple[int, Work[R], range]) -> tuple[int, R]:
    number, work, seeds = job
    return number, work(stop, seeds)


def marks(budget: Budget, most: int) -> Ints:
    """Return up to `most` evenly spaced counts, of which the last is the whole budget."""
    amount, points = int(budget.amount), min(int(budget.amount), most)
    return np.array([amount * k // points for k in range(1, points + 1)], np.int64)
