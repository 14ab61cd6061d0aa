import operator
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from functools import partial
from multiprocessing import active_children
from threading import Event, Timer

import numpy as np
import pytest

from tdgame.core.errors import TdgameError
from tdgame.parallel import pool
from tdgame.parallel.process_worker import Processes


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


def in_processes(stop):
    processes = Processes(np.zeros, stop, ValueError)
    return closing(pool.WorkerPool(np.zeros, 2, processes=processes))


def test_a_child_process_answers_explains_its_errors_and_says_if_it_has_died():
    with in_processes(Event()) as workers:
        assert workers.each(len, [(), ()]) == [0, 1]
        with pytest.raises(ValueError, match="reshape"):
            workers.each(np.reshape, [(0,), (5,)])
        active_children()[0].kill()
        with pytest.raises(TdgameError, match="has died"):
            workers.each(len, [(), ()])


def test_a_stop_does_not_wait_for_a_child_process():
    stop, an_hour_each = Event(), partial(operator.mul, 3600)
    processes = Processes(an_hour_each, stop, ValueError)
    with closing(pool.WorkerPool(an_hour_each, 2, processes=processes)) as workers:
        Timer(0.2, stop.set).start()
        assert workers.each(time.sleep, [(), ()]) == [None, None]
    assert not active_children()
