"""What the learners share: planning a run, keeping its counts, and saving it."""

from __future__ import annotations

import copy
import math
import sys
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, ClassVar

import numpy as np

from tdgame.core.agent import Agent, Learner
from tdgame.core.arrays import Bools, Floats, Ints, Tensors
from tdgame.core.errors import DivergedError, InputError
from tdgame.core.run import Budget, Run
from tdgame.core.settings import Settings, configure
from tdgame.core.task import Task
from tdgame.gym.features import MAX_WEIGHTS, new_features, saved_features, tiled_axes
from tdgame.gym.learner import STEP, TOTALS, Progress, TaskLearner
from tdgame.gym.policy import Greedy, action_odds, saved_masks
from tdgame.gym.states_met import StatesMet
from tdgame.gym.task import GymTask
from tdgame.storage.model import Model

from .action_values import NOW, LearnerState
from .back_ends import Compiled, Recorder, Stepped
from .settings import OneStep, read_schedule

_SLICES = 250  # in a run, at least, so that a short one has a curve too
_FIRST_SLICE = 20  # steps, since nothing is known yet of how slow one is
_LONGEST_SLICE = 0.3  # seconds
_ENDLESS = 1_000_000  # steps, after which an episode is taken never to end
_TILES = (0, 32, 8, 8, 8, 5, 4, 3, 3)  # along each axis, by the number of axes
_ONLY_FOR = {"lambda": "q-lambda or sarsa-lambda", "n": "n-step-q or n-step-sarsa"}
_ONLY_FOR |= {"traces": "sarsa-lambda", "planning": "dyna-q"}
_NEVER = sys.maxsize


class Tabular(TaskLearner):
    Options: ClassVar[type[Settings]] = OneStep
    name: ClassVar[str]
    method: Any  # a Method, which a subclass names with staticmethod
    tables: ClassVar[int] = 1
    for_tables: ClassVar[Mapping[str, Any]] = MappingProxyType({})
    for_tiles: ClassVar[Mapping[str, Any]] = MappingProxyType(
        {"alpha": "0.5..0", "epsilon": "0.1..0", "gamma": 0.99}
    )

    task: GymTask
    _agent: LearnerState
    _now: Any  # its one record of counts
    _recorder: Recorder
    _back_end: Compiled | Stepped

    def __init__(self, task: Task, settings: Any, run: Run, cluster: str | None = None) -> None:
        if cluster:
            raise InputError(f"One run of {self.name} uses one core, so it takes no cluster.")
        super().__init__(task, settings, run)
        run.workers = 1
        self.features = new_features(self.task, settings.as_dict())
        self._log = np.zeros(0, STEP)
        self._set_up(None, self.task.actions)

    @classmethod
    def for_task(cls, task: Task) -> type[Learner]:
        if not isinstance(task, GymTask):
            raise InputError(
                f"{cls.name} learns Gymnasium tasks, and {task.name} is a game. Use td."
            )
        return cls

    @classmethod
    def plan(
        cls, task: Task, given: Mapping[str, Any], budget: Budget | None, workers: int
    ) -> tuple[Settings, Budget]:
        assert isinstance(task, GymTask)
        axes, table = tiled_axes(task, given), task.transitions
        usual = {"tiles": _TILES[axes], "tilings": 16, **cls.for_tiles} if axes else cls.for_tables
        for key, others in _ONLY_FOR.items():
            if given.get(key) is not None and key not in cls.Options().as_dict():
                raise InputError(f"{cls.name} has no {key}. Leave it out, or use {others}.")
        settings: Any = configure(cls.Options, cls.name, usual, given)
        if not axes and (settings.tiles or settings.tilings):
            raise InputError(f"{task.name} needs no tiles: it fits a table. Leave them out.")
        if table and not table.outcomes["terminated"].any():
            if settings.gamma == 1:
                raise InputError(f"{task.name} never terminates, so it needs a gamma below 1.")
            if budget and budget.unit == "episodes" and not task.limit:
                raise InputError(f"{task.name} never ends an episode. Give it a budget in steps.")
        steps = 30_000_000 // cls.updates_a_step(settings)
        return settings, budget or Budget(steps if table else min(steps, 500_000), "steps")

    @classmethod
    def updates_a_step(cls, settings: Any) -> int:
        """Say how much work a step is, so that default budgets take about the same time."""
        return 1

    @classmethod
    def load(cls, task: Task, model: Model, options: Mapping[str, Any]) -> Agent:
        return Greedy.load(task, model, options)

    def new_memory(self) -> Any:
        """Return what the method keeps from step to step: a named tuple with a `clear` method."""
        return None

    @property
    def most_rows(self) -> int:
        """How many features there can come to be. Zeros that are never touched cost no memory."""
        grows = isinstance(self.features, StatesMet)
        return MAX_WEIGHTS // self.task.actions if grows else self.features.size

    def _make_room(self) -> int:
        """Enlarge a table of the states met, and return how many steps will surely fit."""
        if not isinstance(self.features, StatesMet):
            return _NEVER
        agent, used, most = self._agent, self.features.size, self.most_rows
        if used + 2 > most:
            raise InputError(
                f"{self.task.name} has shown {used:,} different states, which fill the "
                f"{MAX_WEIGHTS:,} weights that a learner may have. Wrap it to observe less."
            )
        rows = agent.weights.shape[1]
        if rows < min(used + 64, most):
            more = min(2 * used + 64, most) - rows
            padding = (0, 0), (0, more), (0, 0)
            self._agent = agent._replace(
                weights=np.pad(agent.weights, padding, constant_values=self.settings.initial),
                visits=np.pad(agent.visits, padding),
            )
            if self._back_end.allowed is not None:
                self._back_end.allowed = np.pad(self._back_end.allowed, padding[1:])
        return int(self._agent.weights.shape[1] - used) // 2  # a step may also begin an episode

    def learn(self) -> None:
        run, now = self.run, self._now
        amount, unit = run.budget
        part = (amount - run.begun) / _SLICES
        last = int(amount) if unit == "steps" else _NEVER
        episodes = _NEVER
        if unit == "episodes":
            episodes = min(run.episodes + math.ceil(part), int(amount))
        if unit == "seconds":
            now["progress"] = run.seconds / amount
        # What is learned does not depend on the slices, so they may follow the clock.
        seconds = min(_LONGEST_SLICE, part if unit == "seconds" else math.inf)
        stride = 1 + int(run.steps / run.seconds * seconds) if run.seconds else _FIRST_SLICE
        stride = min(stride, self._stride, math.ceil(part) if unit == "steps" else _NEVER)
        self._learn_until(min(run.steps + stride, last), episodes)
        if now["episode_steps"] and isinstance(self._back_end, Compiled):
            # Between episodes a model holds all that there is, so a run can resume exactly.
            stride = max(stride, min(self.task.limit or 0, self._stride))
            self._learn_until(min(run.steps + stride, last), run.episodes + 1)

    def advance(self, marks: Ints, *, record: bool = False) -> Progress:
        run, now, pieces = self.run, self._now, []
        if record and not len(self._log):
            self._log = np.empty(self._back_end.stride, STEP)
        totals, log = np.empty(len(marks), TOTALS), self._log[: None if record else 0]
        marks = np.ascontiguousarray(marks, np.int64)
        self._recorder = Recorder(*self._recorder[:2], marks, totals, log)
        goal = int(marks[-1])
        last, episodes = (goal, _NEVER) if run.budget.unit == "steps" else (_NEVER, goal)
        now["marked"], now["keeps_td_errors"] = 0, record
        while run.steps < last and run.episodes < episodes:
            if self.stop.is_set():
                raise KeyboardInterrupt
            now["logged"] = 0
            self._learn_until(min(run.steps + self._stride, last), episodes)
            pieces.append(log[: now["logged"]].copy() if record else log)
        return Progress(totals, pieces[0] if len(pieces) == 1 else np.concatenate(pieces))

    def follow(self, policy: Agent, *, by_action: bool) -> None:
        self._set_up(policy, self.task.actions if by_action else 1)

    def restart(self, seed: int) -> None:
        agent = self._agent
        if agent.memory is not None:
            agent.memory.clear()
        agent.weights.fill(self.settings.initial / self.features.active)
        agent.visits.fill(0)
        self._back_end.allowed = None
        agent.now.fill(0)
        self._now["random"], self.run.episodes, self.run.steps = seed, 0, 0
        self._back_end.seed(seed)
        self._largest_value = abs(self.settings.initial)
        self._reported = [(0, 0, 0.0, 0.0)]

    def weights(self) -> Floats:
        tables = self._tables()
        return np.asarray(tables[0] if len(tables) == 1 else tables.mean(axis=0))

    def greedy(self) -> Greedy:
        return Greedy(self.task, copy.copy(self.features), self.weights(), self._allowed())

    def tensors(self) -> Tensors:
        tensors = {"weights": self._tables(), "random": self._agent.now["random"].copy()}
        if len(self._agent.visits):
            tensors["visits"] = self._agent.visits[:, : self.features.size].copy()
        if (allowed := self._allowed()) is not None:
            tensors["allowed"] = allowed
        return tensors | self.features.tensors()

    def restore(self, model: Model) -> None:
        if any(
            model.settings.get(key) != getattr(self.settings, key) for key in ("tiles", "tilings")
        ):
            raise InputError(
                "A model keeps the tiles and tilings that it began with. Leave them out."
            )
        self.features = saved_features(self.task, model)
        self._set_up(None, self.task.actions)
        agent, now, run = self._agent, self._now, self.run
        agent.weights[:] = model.tensor("weights", np.float64, *agent.weights.shape)
        if len(agent.visits) and "visits" in model.tensors:
            shape = agent.visits.shape
            agent.visits[:] = model.tensor("visits", np.float64, *shape, within=(0, math.inf))
        if (allowed := saved_masks(self.task, model, self.features)) is not None:
            self._back_end.allowed = allowed.copy()
        now["random"] = model.tensor("random", np.uint64, 1)[0]
        now["episodes"], now["steps"] = run.episodes, run.steps
        now["progress"] = getattr(run, run.budget.unit) / run.budget.amount
        self._back_end.seed(run.seed + run.steps)
        self._largest_value = float(abs(agent.weights).max()) * self.features.active
        self._reported = [(run.episodes, run.steps, 0.0, 0.0)]

    def recent_return(self) -> float | None:
        run, now = self.run, self._now
        # What is left at the end of a run may be too little for a mean of its own.
        episodes, steps, returns, reward = self._reported[0 if run.finished else -1]
        if not run.episodes:  # so far, a continuing task
            run.measure, mean = "reward a step", (now["reward"] - reward) / (run.steps - steps)
        elif run.episodes > episodes:
            run.curve[:] = [point for point in run.curve if point.episodes]
            run.measure, mean = "return", (now["returns"] - returns) / (run.episodes - episodes)
        else:
            return None
        totals = run.episodes, run.steps, float(now["returns"]), float(now["reward"])
        self._reported = [self._reported[-1], totals]
        return float(mean)

    def _set_up(self, policy: Agent | None, columns: int) -> None:
        settings, (amount, unit) = self.settings, self.run.budget
        alpha, shape = read_schedule(settings.alpha), (self.tables, self.features.size, columns)
        self._agent = LearnerState(
            gamma=settings.gamma,
            alpha=alpha,
            epsilon=read_schedule(settings.epsilon),
            positive=settings.positive,
            negative=settings.negative,
            weights=np.zeros(shape),
            visits=np.zeros(shape if alpha.omega else (0, 0, 0)),
            q=np.zeros(self.task.actions),
            now=np.zeros(1, NOW),
            memory=self.new_memory(),
        )
        self._now = self._agent.now[0]
        episodes, steps = int(amount) * (unit == "episodes"), int(amount) * (unit == "steps")
        nothing = np.zeros(0, np.int64), np.zeros(0, TOTALS), np.zeros(0, STEP)
        self._recorder = Recorder(episodes, steps, *nothing)
        odds = action_odds(self.task, policy) if policy else None
        if self.task.transitions is None or (policy and odds is None):
            self._back_end = Stepped(self.method, self.task, self.features, policy)
        else:
            self._back_end = Compiled(self.method, self.task.transitions, odds)
        self._back_end.compile(self._agent, self._recorder)
        self.route = self._back_end.name
        self._stride = min(self._back_end.stride, Compiled.stride // self.updates_a_step(settings))
        counts = self.run.episodes, self.run.steps  # a resumed run has some already
        self.restart(self.run.seed)
        self.run.episodes, self.run.steps = counts

    def _learn_until(self, steps: int, episodes: int) -> None:
        run, now = self.run, self._now
        while run.steps < steps and run.episodes < episodes:
            until = min(steps, run.steps + self._make_room())
            self._back_end.run(self._agent, self._recorder, until, episodes)
            run.episodes, run.steps = int(now["episodes"]), int(now["steps"])
        if not math.isfinite(now["reward"]):
            raise self.task.bad_reward()
        # No true value is larger than the largest reward at every step that counts.
        horizon = min(run.steps, 1 / max(1 - self.settings.gamma, 1e-18))
        if now["largest_error"] > 100 * (self._largest_value + now["largest_reward"] * horizon):
            raise DivergedError(
                f"The values diverged within {run.steps:,} steps, so the run has stopped. "
                f"Try a smaller step size than alpha={self.settings.alpha}."
            )
        if run.budget.unit == "episodes" and now["episode_steps"] >= _ENDLESS:
            raise InputError(
                f"An episode of {self.task.name} has not ended in {_ENDLESS:,} steps. "
                "Give a budget in steps, or a limit with the option max_episode_steps=1000."
            )

    def _allowed(self) -> Bools | None:
        allowed = self._back_end.allowed
        return None if allowed is None else allowed[: self.features.size].copy()

    def _tables(self) -> Floats:
        """Return a copy of the weights, in which an action's other names have its value too."""
        weights, table = self._agent.weights[:, : self.features.size], self.task.transitions
        if not (isinstance(self._back_end, Compiled) and table and weights.shape[2] > 1):
            return weights.copy()
        names = np.arange(table.actions) % table.choices[:, None]
        return np.take_along_axis(weights, names[None], axis=2)
