"""How an environment behaves, as digests: see `tdgame.core.fingerprint`."""

import pickle
import random
import time
from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import closing
from typing import TYPE_CHECKING, Any

import numpy as np

from tdgame.core.fingerprint import digest
from tdgame.gym.transitions import Transitions

if TYPE_CHECKING:
    from tdgame.gym.task import GymTask

Trace = Generator[Any, None, None]  # all that a new environment shows in seeded random play

_MOST, _SECONDS = 2**14, 0.05  # of a trace's items
# These libraries give an environment a new id when its rules change, so it need not be stepped.
_VERSIONED = ("gymnasium.", "pettingzoo.", "tdgame.")


def table_fingerprint(table: Transitions) -> dict[str, str]:
    fields = (table.outcomes[name] for name in ("odds", "after", "reward", "terminated", "noise"))
    return {"transitions": digest(table.first, table.starts, *fields)}


def stepped_fingerprint(env: Any, trace: Callable[[], Trace]) -> dict[str, str]:
    """Hash the first 1, 2, 4… items of a trace, as many as a moment allows.

    There is no fingerprint if the environment has random numbers that its seed does not fix.
    """
    if type(env.unwrapped).__module__.startswith(_VERSIONED):
        return {}
    before = _global_random_state()
    try:
        first, second = dict(_digests(trace())), dict(_digests(trace()))
    except Exception:  # whatever is wrong, learning or playing will report it in its place
        return {}
    repeated = first.items() & second.items()
    if len(repeated) < min(len(first), len(second)) or before != _global_random_state():
        return {}
    return {key: value for key, value in first.items() if key in second}


def random_steps(task: "GymTask") -> Trace:
    with closing(task.env) as env:
        rng = np.random.default_rng(0)
        observation, info = env.reset(seed=0)
        while True:
            action = task.random_action(observation, info, rng)
            observation, reward, terminated, truncated, info = env.step(action)
            yield observation, reward, terminated, truncated
            if terminated or truncated:
                observation, info = env.reset()


def _digests(trace: Trace) -> Iterator[tuple[str, str]]:
    numbers: list[float] = []
    so_far, deadline = "0", None
    with closing(trace):
        for count, item in enumerate(trace, 1):
            numbers += _numbers(item)
            deadline = deadline or time.process_time() + _SECONDS  # making it is not counted
            if count.bit_count() == 1:
                so_far, numbers = digest(list(so_far.encode()), numbers), []
                yield f"steps {count}", so_far
                if count == _MOST or time.process_time() > deadline:
                    return


def _numbers(item: Any) -> list[float]:
    if isinstance(item, Mapping):
        item = [item[key] for key in sorted(item)]
    if isinstance(item, tuple | list):
        return [number for part in item for number in _numbers(part)]
    if item is None or isinstance(item, str):  # a Graph may have no edges
        return list((item or "").encode())
    return list(np.ravel(item).tolist())


def _global_random_state() -> bytes:
    return pickle.dumps((random.getstate(), np.random.get_state()))
