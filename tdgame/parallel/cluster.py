"""Workers that live on a Ray cluster. This is the only file that knows Ray."""

import logging
import os
import pickle
import socket
import sys
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Generic, TypeVar

from threadpoolctl import threadpool_limits

from tdgame.core.errors import InputError, TdgameError

R = TypeVar("R")
W = TypeVar("W")

_TIMEOUT = 8  # seconds, to connect and again to hear an answer
_ATTEMPTS = 4  # if so many workers die during one call, the call is probably the cause
# Ray speaks HTTP/2, where each side opens with a frame of settings (type 4).
_GREETING = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + b"\0\0\0\4\0\0\0\0\0"


def count_cores(address: str) -> int:
    return max(1, int(_connect(address).cluster_resources().get("CPU", 0)))


def start_workers(
    make_worker: Callable[[int], W], size: int, address: str
) -> list["RemoteWorker[W]"]:
    """Start workers on free cores. If too few are free they share, rather than wait for ever."""
    ray = _connect(address)
    if ray.available_resources().get("CPU", 0) >= size:
        return [RemoteWorker(make_worker, number, size) for number in range(size)]
    # Workers that reserve no core are placed by hand, or Ray could put them all on one machine.
    machines = _assign_machines(ray.nodes(), size)
    return [
        RemoteWorker(make_worker, number, size, machine) for number, machine in enumerate(machines)
    ]


def _assign_machines(nodes: list[dict[str, Any]], size: int) -> list[str]:
    """Return a machine for each worker: the one that then has the most cores for each of them."""
    cores = {node["NodeID"]: node["Resources"].get("CPU", 0) for node in nodes if node["Alive"]}
    workers: Counter[str] = Counter()
    for _ in range(size):
        workers[max(cores, key=lambda machine: cores[machine] / (workers[machine] + 1))] += 1
    return list(workers.elements())


def share(value: Any) -> Any:
    """Put an argument in Ray's object store, so that it is sent once to each machine."""
    import ray

    return ray.put(value)


class RemoteWorker(Generic[W]):
    """One worker in a process of its own, which is replaced if it dies."""

    def __init__(
        self, make_worker: Callable[[int], W], number: int, size: int, machine: str | None = None
    ) -> None:
        """Share the cores of `machine`, or without one, reserve a core anywhere."""
        self._make_worker, self._number, self._size = make_worker, number, size
        self.initialiser: tuple[Any, ...] = ()  # a call that each replacement gets first
        self._machine: str | None = None  # where it runs, once it has begun
        self._closed = False
        self._start(machine, cores=0 if machine else 1)

    def call(self, method: Callable[..., R], *arguments: Any, common: Any = ()) -> R:
        """Return method(worker, *common, *arguments), from a new worker if this one dies."""
        from ray.exceptions import RayActorError, RayError, RayTaskError

        for attempt in range(_ATTEMPTS):
            try:
                if attempt:
                    self._replace()
                return self._call(method, *arguments, common=common)  # type: ignore[no-any-return]
            except RayTaskError as error:
                raise error.cause from error
            except RayActorError:
                if self._closed:
                    break
            except RayError as error:
                raise TdgameError(f"The cluster failed: {_first_line(error)}") from error
        raise TdgameError(
            "The cluster's workers keep dying. Check that each machine has this version of "
            "tdgame, and enough memory."
        )

    def close(self) -> None:
        import ray

        self._closed = True
        ray.kill(self._actor)

    def _call(self, method: Callable[..., Any], *arguments: Any, common: Any = ()) -> Any:
        import ray

        if self._machine is None:
            make_worker = _pickled(self._make_worker, self._number)
            self._machine = ray.get(self._actor.begin.remote(str(Path.cwd()), make_worker))
        return ray.get(self._actor.call.remote(_pickled(method, *arguments), common))

    def _start(self, machine: str | None, cores: int) -> None:
        from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

        place = NodeAffinitySchedulingStrategy(machine, soft=True) if machine else "SPREAD"
        # Ray places an actor that asks for nothing at random, so this asks for a byte.
        actor = _actor_class().options(num_cpus=cores, memory=1, scheduling_strategy=place)
        self._actor = actor.remote()
        self._machine = None

    def _replace(self) -> None:
        import ray

        logging.getLogger("tdgame").warning("A worker died. Starting another.")
        ray.kill(self._actor)  # it may be only out of reach
        self._number += self._size  # a new number gives it a new random seed
        # It takes the same place, or if that machine is gone, shares a core on another.
        self._start(self._machine, cores=0)
        if self.initialiser:
            self._call(*self.initialiser)


class _Actor:
    """Holds a worker on the cluster. It unpickles calls itself, so that failures are reported."""

    def begin(self, folder: str, make_worker: bytes) -> Any:
        import ray

        with suppress(OSError):
            os.chdir(folder)  # where the user's ./game.py is, if this machine has that folder
        function, number = pickle.loads(make_worker)
        self._worker = function(number)
        threadpool_limits(1)  # the other cores belong to other workers
        return ray.get_runtime_context().get_node_id()

    def call(self, call: bytes, common: tuple[Any, ...]) -> Any:
        method, *arguments = pickle.loads(call)
        return method(self._worker, *common, *arguments)


@cache
def _actor_class() -> Any:
    import ray

    return ray.remote(enable_task_events=False)(_Actor)


def _pickled(*call: Any) -> bytes:
    from ray import cloudpickle  # which can also send a class from the user's script

    try:
        return bytes(cloudpickle.dumps(call))
    except (pickle.PicklingError, TypeError) as error:
        raise InputError(
            f"This task or agent cannot be sent to a cluster ({error}). Give its name or its file."
        ) from error


def _connect(address: str) -> Any:
    """Return Ray, connected. A program that has called `ray.init` itself keeps its connection."""
    if (imported := sys.modules.get("ray")) and imported.is_initialized():
        return imported
    if not find_spec("ray"):
        raise InputError("A cluster needs Ray. Install it on each machine with: pip install ray")
    address = address.strip().lower()
    _probe(address)
    # Otherwise a call that is late for the disconnection would start a cluster of its own.
    os.environ.setdefault("RAY_ENABLE_AUTO_CONNECT", "0")
    import ray

    try:
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except Exception as error:  # Ray has no one type for these
        raise InputError(
            f"Could not join the cluster at {address}: {_first_line(error)} "
            "Run tdgame on one of its machines."
        ) from error
    return ray


def _probe(address: str) -> None:
    """Fail soon if no cluster is there. Ray would retry for many minutes."""
    host, _, port = address.rpartition(":")
    if not (host and "/" not in host and port.isdecimal() and len(port) < 6 and int(port) < 2**16):
        raise InputError(
            f"{address!r} is not HOST:PORT. Give the address that `ray start` printed."
        )
    try:
        with socket.create_connection((host.strip("[]"), int(port)), _TIMEOUT) as line:
            line.sendall(_GREETING)
            if line.recv(9)[3:4] == b"\4" or os.environ.get("RAY_USE_TLS"):
                return
        cause = "something else is on that port"
    except (OSError, UnicodeError) as error:
        cause = str(getattr(error, "strerror", None) or error).lower()
    raise InputError(
        f"No Ray cluster answers at {address}: {cause}. To start one, see docs/cluster.md."
    )


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0].rstrip(".") + "."
