"""The short way to write a learner: one episode, as the textbook's pseudocode has it."""

from __future__ import annotations

import dataclasses
import inspect
import keyword
from abc import abstractmethod
from collections.abc import Iterator, Mapping
from time import perf_counter
from typing import Any, ClassVar, cast

import numpy as np

from tdgame.core import agent as protocol
from tdgame.core.arrays import Tensors
from tdgame.core.errors import DivergedError, InputError
from tdgame.core.run import Budget, Run
from tdgame.core.settings import Settings, configure, number, one_of, setting
from tdgame.core.task import Task
from tdgame.plugins.guard import guarded
from tdgame.storage.model import Model

_SLICES = 500  # in a run, at least, so that a short one has a curve too
_LONGEST_SLICE = 0.3  # seconds
_LONG_EPISODE = 1000  # steps
_ENDED = object()


class EpisodeLearner(protocol.Learner):
    """Set `Agent` and `defaults`, and write `initial_tensors` and `episode`."""

    Agent: ClassVar[type[protocol.Agent]]  # plays by `self.model.tensors`
    Options: ClassVar[type[Settings]] = Settings
    defaults: ClassVar[Mapping[str, Any]]  # a short way to write `Options`
    route = "plain Python"

    def __init_subclass__(cls) -> None:
        if "defaults" in vars(cls):
            fields: list[Any] = [
                (key + "_" * keyword.iskeyword(key), Any, setting(value, _reader(value), key))
                for key, value in cls.defaults.items()
            ]
            cls.Options = dataclasses.make_dataclass(
                "Options", fields, bases=(cls.Options,), frozen=True
            )

    @abstractmethod
    def initial_tensors(self) -> Tensors:
        """Return the named arrays that hold all that is learned."""

    @abstractmethod
    def episode(self) -> Iterator[float | None]:
        """Learn from one episode. Yield after each step: its reward, or in a game nothing."""

    # The rest is the `Learner` protocol.

    def __init__(self, task: Task, settings: Any, run: Run, cluster: str | None = None) -> None:
        if cluster:
            raise InputError(
                f"One run of {type(self).__name__} uses one core, so it takes no cluster."
            )
        super().__init__(task, settings, run)
        run.workers = 1
        self.rng = np.random.default_rng([run.seed, run.steps])
        if task.kind != "game":
            self.env = cast(Any, task).env
            self.env.reset(seed=int(self.rng.integers(2**31)))
        if task.kind == "gymnasium":
            self.env.action_space.seed(int(self.rng.integers(2**31)))
        self.model = Model.of(task, type(self).__name__, settings.as_dict(), {}, run)
        self.model.tensors.update(self.initial_tensors())
        self.agent = self.load(task, self.model, {})  # it sees every update at once
        self._steps: Iterator[float | None] | None = None  # the rest of the present episode
        self._length, self._return = 0, 0.0  # of that episode, so far
        self._returns = 0.0  # the sum over the episodes that have ended
        self._reported = run.episodes, 0.0, 0, 0.0  # the episodes and those three, last time

    @classmethod
    def plan(
        cls, task: Task, given: Mapping[str, Any], budget: Budget | None, workers: int
    ) -> tuple[Settings, Budget]:
        if not inspect.isgeneratorfunction(cls.episode):
            raise InputError(f"{cls.__name__}.episode must yield after each step.")
        if not inspect.isclass(getattr(cls, "Agent", None)):
            raise InputError(f"{cls.__name__} must set Agent to the class that plays its models.")
        return configure(cls.Options, cls.__name__, given), budget or Budget(200_000, "steps")

    @classmethod
    def load(cls, task: Task, model: Model, options: Mapping[str, Any]) -> protocol.Agent:
        agent = guarded(cls.Agent.create(task, options))
        agent.model, agent.name = model, cls.Agent.__name__
        return agent

    def learn(self) -> None:
        run, (amount, unit) = self.run, self.run.budget
        part = min((amount - run.begun) / _SLICES, run.left)
        goal = getattr(run, unit) + part  # the seconds are counted only between slices
        deadline = perf_counter() + min(part if unit == "seconds" else np.inf, _LONGEST_SLICE)
        while True:
            self._step()
            if run.finished or self.stop.is_set():
                return
            # Measuring may use the environment, so a slice ends with an episode if it can.
            is_endless = self._length > _LONG_EPISODE and self.task.kind != "pettingzoo"
            is_due = getattr(run, unit) >= goal or perf_counter() > deadline
            if is_due and (is_endless or not self._length):
                return

    def _step(self) -> None:
        self._steps = self._steps or self.episode()
        try:
            reward: Any = next(self._steps, _ENDED)
        except Exception:
            self.tensors()  # if they have diverged, that is the cause to report
            raise
        if reward is not _ENDED:
            self._length, self._return = self._length + 1, self._return + float(reward or 0)
            self.run.steps += 1
            return
        if not self._length:
            raise InputError(f"An episode of {type(self).__name__} ended without yielding a step.")
        self._returns += self._return
        self._steps, self._length, self._return = None, 0, 0.0
        self.run.episodes += 1

    def recent_return(self) -> float | None:
        run, (episodes, returns, length, reward) = self.run, self._reported
        self._reported = run.episodes, self._returns, self._length, self._return
        if not run.episodes:  # so far, a continuing task
            run.measure = "reward a step"
            return (self._return - reward) / (self._length - length)
        if run.episodes == episodes:
            return None
        if run.measure != "return":
            run.measure, run.curve = "return", []
        return (self._returns - returns) / (run.episodes - episodes)

    def tensors(self) -> Tensors:
        tensors = {name: np.array(tensor) for name, tensor in self.model.tensors.items()}
        for name, tensor in tensors.items():
            if tensor.dtype.kind not in "biuf":
                raise InputError(f"The tensor {name!r} must be an array of numbers.")
            if np.isnan(tensor).any():
                raise DivergedError(f"The tensor {name!r} has diverged. Try a smaller step size.")
        return tensors

    def restore(self, model: Model) -> None:
        if model.tensors.keys() != self.model.tensors.keys():
            raise InputError(f"That model's tensors are not those of {type(self).__name__}.")
        self.model.tensors.update({name: t.copy() for name, t in model.tensors.items()})


def _reader(default: Any) -> Any:
    """Read a setting as the kind of value that its default is."""

    def read(value: Any) -> Any:
        if isinstance(default, bool):
            return one_of("true", "false", "yes", "no", "1", "0")(value) in ("true", "yes", "1")
        if isinstance(default, str):
            return str(value)
        found = number()(value)
        return int(found) if isinstance(default, int) and found.is_integer() else found

    return read
