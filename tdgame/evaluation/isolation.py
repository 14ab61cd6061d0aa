"""Runs somebody else's agent in a process of its own, which is killed if it takes too long.

This keeps an accident in one entry away from the game and the other entries. It is no sandbox.
"""

from __future__ import annotations

import math
import pickle
import random
import secrets
import sys
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.sharedctypes import RawArray
from queue import LifoQueue
from time import monotonic
from typing import Any, cast

import cloudpickle
import numpy as np

from tdgame.core.arrays import Ints
from tdgame.core.errors import InputError
from tdgame.core.game import Game
from tdgame.core.moves import Moves
from tdgame.core.paths import typed_path
from tdgame.core.player import Player
from tdgame.core.settings import Settings, Spec
from tdgame.core.task import Task
from tdgame.evaluation.timed import (
    DEADLINE,
    FORFEIT,
    PENDING,
    START_UP,
    THINKING,
    Answers,
    Fault,
    Request,
    Timed,
    TimedAgent,
    blank_answers,
    takes_batches,
)
from tdgame.lookup.agents import load
from tdgame.parallel.process import Child
from tdgame.plugins.tracebacks import explain

MOVE_SECONDS = 10.0  # the limit for a move, if none is given
LOAD_SECONDS = 20.0
# An entry is withdrawn once it has lost this much time in this many games, without finishing one.
LOST_SECONDS, LOST_GAMES = 30.0, 5

_MOST_GRACE, _LEAST_GRACE = 5.0, 0.5  # seconds more for a first answer, to start or to compile in
_POLL = 0.05  # seconds between looks at the deadline, and how far it may be passed
_MOST_DECISIONS = 2**15  # in a batch

_received: dict[str, Isolated] = {}  # a worker keeps its processes from one job to the next


class Isolated(Player, Timed):
    """An agent, by name, in up to `copies` processes. Threads may share it. Close it after use."""

    def __init__(self, task: Task, name: str, copies: int = 1, quiet: bool = True) -> None:
        """With `quiet`, what it prints is dropped. Otherwise that goes to standard error."""
        super().__init__(cast(Game, task), Settings())
        self.name, self._quiet, self._key = name, quiet, secrets.token_hex()
        self.holds_gil = not isinstance(task, Game)  # stepping an environment does
        self.fault: Fault | None = None  # once it is set, every game is forfeited
        self.takes_batches = False
        self._grace, self._start_up = _MOST_GRACE, 0.0
        self._lost_seconds, self._lost_games = 0.0, 0
        self._hosts = [_Host(self) for _ in range(copies)]
        self._idle: LifoQueue[_Host] = LifoQueue()
        for host in self._hosts:
            self._idle.put(host)

    def start(self) -> None:
        """Load the agent. A file that fails forfeits its games, but a wrong command is refused."""
        self.takes_batches = self._start(self._hosts[-1])
        spec = Spec.parse(self.name)
        if self.fault and (spec.settings or not typed_path(spec.name).is_file()):
            raise InputError(self.fault.detail)

    def ask(self, request: Request) -> Answers:
        request = request._replace(
            limit=MOVE_SECONDS if math.isinf(request.limit) else request.limit
        )
        numbers, faults = blank_answers(request.question), dict[int, Fault]()
        host = self._idle.get()
        try:
            host.clock[THINKING] = 0
            while (numbers == PENDING).any():
                began, thought, before = monotonic(), host.clock[THINKING], len(faults)
                self._exchange(host, request, numbers, faults)
                if len(faults) > before:
                    self._lose(
                        monotonic() - began + thought - host.clock[THINKING], len(faults) - before
                    )
            return Answers(numbers, float(host.clock[THINKING]), faults)
        finally:
            self._idle.put(host)

    def choose(self, moves: Moves, rng: np.random.Generator) -> Ints:
        numbers, _, faults = self.ask(Request(moves, int(rng.integers(2**32)), math.inf))
        for fault in faults.values():
            raise InputError(f"The agent {self.name} failed: {fault.detail}")
        rows: Ints = moves.first[:-1] + numbers
        return rows

    def finished_a_game(self) -> None:
        self._lost_seconds, self._lost_games = 0.0, 0

    def close(self) -> None:
        self.fault = self.fault or Fault("withdrawn", "The tournament is over.")
        for host in self._hosts:
            host.stop()

    def __reduce__(self) -> tuple[Any, ...]:
        return _receive, (self._key, self.task, self.name, self.fault, self.takes_batches)

    def _start(self, host: _Host) -> bool:
        """Return whether the agent takes batches."""
        reply = host.start(self._quiet)
        if isinstance(reply, Fault):
            self.fault = reply
        if self.fault:  # also if it was closed meanwhile
            host.stop()
        return reply is True

    def _exchange(
        self, host: _Host, request: Request, numbers: Ints, faults: dict[int, Fault]
    ) -> None:
        """Get answers until all are there, or the process is lost."""
        if not (self.fault or host.child):
            self._start(host)
        if self.fault:
            pending = np.flatnonzero(numbers == PENDING)
            faults.update(dict.fromkeys(pending.tolist(), self.fault))
            numbers[pending] = FORFEIT
            return
        in_batch = self.takes_batches and (numbers == PENDING).sum() > 1
        fault = host.ask(request._replace(grace=self._grace, in_batch=in_batch), numbers, faults)
        self._start_up = max(self._start_up, host.clock[START_UP])
        if fault is None:
            return
        self._grace = min(max(3 * self._start_up, _LEAST_GRACE), _MOST_GRACE)
        if in_batch:  # no single decision is to blame, so ask for each by itself from now on
            self.takes_batches = False
        elif len(pending := np.flatnonzero(numbers == PENDING)):
            numbers[pending[0]], faults[int(pending[0])] = FORFEIT, fault

    def _lose(self, seconds: float, games: int) -> None:
        self._lost_seconds += seconds
        self._lost_games += games
        if not self.fault and self._lost_seconds > LOST_SECONDS and self._lost_games >= LOST_GAMES:
            self.fault = Fault(
                "withdrawn", f"Its forfeits took over {LOST_SECONDS:g} s, with no game finished."
            )


class _Host:
    """One process that holds the agent, and the memory in which it shows its progress."""

    def __init__(self, entry: Isolated) -> None:
        self._task, self._name = entry.task, entry.name
        self._shared = RawArray("q", _MOST_DECISIONS), RawArray("d", 3)
        self._numbers, self.clock = map(np.ctypeslib.as_array, self._shared)
        self.child: Child | None = None

    def start(self, quiet: bool) -> bool | Fault:
        self.child = Child(_serve, _pickled(self._task), self._name, *self._shared, quiet=quiet)
        self.clock[DEADLINE] = math.inf  # until the process has begun, and sets it
        reply = self._listen(LOAD_SECONDS, {})
        return Fault("does not load", reply.detail) if isinstance(reply, Fault) else bool(reply)

    def ask(self, request: Request, numbers: Ints, faults: dict[int, Fault]) -> Fault | None:
        """Fill in `numbers` and `faults`. If the process is lost on the way, return why."""
        shared = self._numbers[: len(numbers)]
        shared[:], self.clock[DEADLINE] = numbers, monotonic() + LOAD_SECONDS
        with suppress(OSError, AttributeError):  # if it has stopped, listening says so
            cast(Child, self.child).connection.send((request, len(numbers)))
        reply = self._listen(request.limit, faults)
        numbers[:] = shared
        return reply if isinstance(reply, Fault) else None

    def stop(self) -> int | None:
        child, self.child = self.child, None
        return child.kill() if child else None

    def _listen(self, limit: float, faults: dict[int, Fault]) -> Any:
        """Collect faults until the last reply comes, and return that."""
        with suppress(EOFError, OSError):
            while child := self.child:
                if not child.connection.poll(_POLL):
                    if monotonic() > self.clock[DEADLINE] + _POLL:
                        self.stop()
                        return Fault.late(limit)
                    if not child.is_alive():  # its own children may hold the connection open
                        break
                    continue
                decision, reply = child.connection.recv()
                if decision is None:
                    return reply
                faults[decision] = reply
        return Fault("crashed", f"Its process stopped with status {self.stop()}.")


def _serve(connection: Connection, task: bytes, name: str, *shared: Any) -> None:
    """Load the agent, and answer requests. This runs in the agent's process."""
    numbers, clock = map(np.ctypeslib.as_array, shared)
    try:
        found = pickle.loads(task)
        sys.path.append(str(typed_path(Spec.parse(name).name).absolute().parent))
        _seed(0)
        clock[DEADLINE] = monotonic() + LOAD_SECONDS
        timed = TimedAgent(load(name, found))
    except (Exception, SystemExit) as error:  # the user's code can fail in any way
        connection.send((None, Fault("does not load", explain(error))))
        return
    connection.send((None, takes_batches(timed.agent)))
    while True:
        request, count = connection.recv()
        _seed(request.seed)
        timed.fill(request, numbers[:count], clock, lambda *fault: connection.send(fault))
        connection.send((None, None))


def _seed(seed: int) -> None:
    """Let a tournament's seed repeat the games of an entry that uses these generators."""
    random.seed(seed)
    np.random.seed(seed)


def _pickled(task: Task) -> bytes:
    if not (isinstance(task, Game) or task.can_be_sent()):
        # The environment stays here. A function needs only its observations.
        description = Task()
        description.name, description.kind, description.players = task.name, task.kind, task.players
        return pickle.dumps(description)
    try:
        return bytes(cloudpickle.dumps(task))  # which can also send a class from the user's script
    except (pickle.PicklingError, TypeError) as error:
        raise InputError(
            f"{task.name} cannot be sent to an entry's process. Name the game by its file, "
            "or pass the agents as objects."
        ) from error


def _receive(key: str, task: Task, name: str, fault: Fault | None, in_batches: bool) -> Isolated:
    if key not in _received:
        entry = _received[key] = Isolated(task, name)
        entry.fault, entry.takes_batches = fault, in_batches
    return _received[key]
