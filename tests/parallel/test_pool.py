import sys
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing

import pytest

from tdgame.parallel import pool


def test_workers_keep_their_state_and_answer_in_order():
    with closing(pool.WorkerPool(lambda number: [number], 3)) as workers:
        workers.initialise(list.append, 7)
        assert workers.each(list.pop, [(0,), (1,), (0,)]) == [0, 7, 2]


def test_windows_gets_no_more_processes_than_it_allows(monkeypatch):
    def construct(*arguments):
        ProcessPoolExecutor(arguments[0]).shutdown()  # which applies the platform's limit
        raise InterruptedError

    ProcessPoolExecutor(1).shutdown()  # imports what it needs, for the real platform
    monkeypatch.setattr(pool, "ProcessPoolExecutor", construct)
    monkeypatch.setattr(sys, "platform", "win32")
    with pytest.raises(ValueError, match="61"):
        construct(64)
    with pytest.raises(InterruptedError):
        next(pool.parallel_map(abs, [1], 64, processes=True))
