"""What the nine learners share: planning a run, keeping its counts, and saving it."""

from __future__ import annotations

import math
import sys
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, ClassVar

import numpy as np

from tdgame.core.agent import Agent, Learner
from tdgame.core.arrays import Floats, Ints, Tensors
from tdgame.core.errors import InputError, TdgameError
from tdgame.core.run import Budget, Run
from tdgame.core.settings import Settings, configure
from tdgame.core.task import Task
from tdgame.gym.features import dimensions, new_features, saved_features
from tdgame.gym.learner import STEP, TOTALS, Stretch, TaskLearner
from tdgame.gym.policy import Greedy
from tdgame.gym.task import GymTask
from tdgame.storage.model import Model

from .online import Mind, new_mind
from .routes import Compiled, Stepped, find_route
from .rules import Rule
from .settings import LONGEST_RETURN, OneStep, read_schedule

_SLICES = 250  # in a run, at least, so that a short one has a curve too
_FIRST_SLICE = 20  # steps, since nothing is known yet of how slow one is
_LONGEST_SLICE = 0.3  # seconds
_ENDLESS = 1_000_000  # steps, after which an episode is taken never to end
_TILES = (0, 32, 8, 8, 8, 5, 4, 3, 3)  # along each axis, by the number of axes
_ONLY_FOR = {"lambda": "q-lambda or sarsa-lambda", "n": "n-step-q or n-step-sarsa"}
_NEVER = sys.maxsize


class Tabular(TaskLearner):
    Options: ClassVar[type[Settings]] = OneStep
    name: ClassVar[str]
    bootstrap: ClassVar[int]
    whole_episode: ClassVar[bool] = False
    for_tables: ClassVar[Mapping[str, Any]] = MappingProxyType({})
    for_tiles: ClassVar[Mapping[str, Any]] = MappingProxyType(
        {"alpha": "0.5..0", "epsilon": "0.1..0", "gamma": 0.99}
    )

    task: GymTask
    _mind: Mind
    _now: Any  # the mind's one record of counts
    _route: Compiled | Stepped

    def __init__(self, task: Task, settings: Any, run: Run, cluster: str | None = None) -> None:
        if cluster:
            raise InputError(f"One run of {self.name} uses one core. Leave out --cluster.")
        super().__init__(task, settings, run)
        run.workers = 1
        self.features = new_features(self.task, settings.as_dict())
        self._log = np.zeros(0, STEP)
        self._equip(None, self.task.actions)

    @classmethod
    def for_task(cls, task: Task) -> type[Learner]:
        if not isinstance(task, GymTask):
            raise InputError(
                f"{cls.name} learns single-agent tasks, and {task.name} has two players. "
                "Use --agent td or q-learning."
            )
        return cls

    @classmethod
    def plan(
        cls, task: Task, given: Mapping[str, Any], budget: Budget | None, workers: int
    ) -> tuple[Settings, Budget]:
        assert isinstance(task, GymTask)
        axes, table = dimensions(task), task.transitions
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
                raise InputError(f"{task.name} never ends an episode. Train it by --steps.")
        return settings, budget or Budget(30_000_000 if table else 500_000, "steps")

    @classmethod
    def load(cls, task: Task, model: Model, options: Mapping[str, Any]) -> Agent:
        return Greedy.load(task, model, options)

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
        stride = min(stride, self._route.stride, math.ceil(part) if unit == "steps" else _NEVER)
        self._go(min(run.steps + stride, last), episodes)
        if now["age"] and isinstance(self._route, Compiled):
            # Between episodes a model holds all that there is, so a run can resume exactly.
            stride = max(stride, min(self.task.limit or 0, self._route.stride))
            self._go(min(run.steps + stride, last), run.episodes + 1)

    def advance(self, marks: Ints, *, record: bool = False) -> Stretch:
        run, now, pieces = self.run, self._now, []
        if record and not len(self._log):
            self._log = np.empty(self._route.stride, STEP)
        totals, log = np.empty(len(marks), TOTALS), self._log[: None if record else 0]
        marks = np.ascontiguousarray(marks, np.int64)
        self._mind = self._mind._replace(marks=marks, totals=totals, log=log)
        goal = int(marks[-1])
        last, episodes = (goal, _NEVER) if run.budget.unit == "steps" else (_NEVER, goal)
        now["marked"] = 0
        while run.steps < last and run.episodes < episodes:
            if self.stop and self.stop.is_set():
                raise KeyboardInterrupt
            now["logged"] = 0
            self._go(min(run.steps + self._route.stride, last), episodes)
            pieces.append(log[: now["logged"]].copy())
        return Stretch(totals, pieces[0] if len(pieces) == 1 else np.concatenate(pieces))

    def follow(self, policy: Agent, *, by_action: bool) -> None:
        self._equip(policy, self.task.actions if by_action else 1)

    def restart(self, seed: int) -> None:
        mind = self._mind
        mind.weights.fill(self.settings.initial / self.features.active)
        mind.visits.fill(0)
        mind.now.fill(0)
        self._now["random"], self.run.episodes, self.run.steps = seed, 0, 0
        self._route.seed(seed)
        self._largest_value = abs(self.settings.initial)
        self._reported = [(0, 0, 0.0, 0.0)]

    def weights(self) -> Floats:
        tables = self._tables()
        return np.asarray(tables[0] if len(tables) == 1 else tables.mean(axis=0))

    def tensors(self) -> Tensors:
        visits = {"visits": self._mind.visits.copy()} if len(self._mind.visits) else {}
        random = self._mind.now["random"].copy()
        return {"weights": self._tables(), "random": random, **visits, **self.features.tensors()}

    def restore(self, model: Model) -> None:
        if any(
            model.settings.get(key) != getattr(self.settings, key) for key in ("tiles", "tilings")
        ):
            raise InputError(
                "A model keeps the tiles and tilings that it began with. Leave them out."
            )
        self.features = saved_features(self.task, model)
        self._equip(None, self.task.actions)
        mind, now, run = self._mind, self._now, self.run
        mind.weights[:] = model.tensor("weights", np.float64, *mind.weights.shape)
        if len(mind.visits) and "visits" in model.tensors:
            shape = mind.visits.shape
            mind.visits[:] = model.tensor("visits", np.float64, *shape, within=(0, math.inf))
        now["random"] = model.tensor("random", np.uint64, 1)[0]
        now["episodes"], now["steps"], now["learned"] = run.episodes, run.steps, run.steps
        now["progress"] = getattr(run, run.budget.unit) / run.budget.amount
        self._route.seed(run.seed + run.steps)
        self._largest_value = float(abs(mind.weights).max()) * self.features.active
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

    def _equip(self, policy: Agent | None, columns: int) -> None:
        amount, unit = self.run.budget
        mind = new_mind(self._rule(), self.features.size, self.features.active, columns)
        self._mind = mind._replace(
            episodes=int(amount) * (unit == "episodes"), steps=int(amount) * (unit == "steps")
        )
        self._now = mind.now[0]
        self._route = find_route(self._mind, self.task, self.features, policy)
        self.route = self._route.name
        counts = self.run.episodes, self.run.steps  # a resumed run has some already
        self.restart(self.run.seed)
        self.run.episodes, self.run.steps = counts

    def _rule(self) -> Rule:
        settings = self.settings
        if hasattr(settings, "lambda_") or self.whole_episode:
            lam = getattr(settings, "lambda_", 1.0)
            n = _reach(settings.gamma * lam, 1e-3 if lam < 1 else 1e-12)
            batch = 1 + n // 32  # so that a long return costs little more than a short one
        else:
            lam, n, batch = 1.0, getattr(settings, "n", 1), 1
        watkins = getattr(settings, "variant", None) == "watkins"
        alpha, epsilon = read_schedule(settings.alpha), read_schedule(settings.epsilon)
        gains = settings.positive, settings.negative
        return Rule(self.bootstrap, n, batch, lam, watkins, settings.gamma, alpha, epsilon, *gains)

    def _go(self, steps: int, episodes: int) -> None:
        run, now = self.run, self._now
        self._route.run(self._mind, steps, episodes)
        run.episodes, run.steps = int(now["episodes"]), int(now["steps"])
        if not math.isfinite(now["reward"]):
            raise self.task.bad_reward()
        # No true value is larger than the largest reward at every step that counts.
        horizon = min(run.steps, 1 / max(1 - self.settings.gamma, 1e-18))
        if now["largest_error"] > 100 * (self._largest_value + now["largest_reward"] * horizon):
            raise TdgameError(
                f"The values diverged within {run.steps:,} steps, so the run has stopped. "
                f"Try a smaller step size than alpha={self.settings.alpha}."
            )
        if run.budget.unit == "episodes" and now["age"] >= _ENDLESS:
            raise InputError(
                f"An episode of {self.task.name} has not ended in {now['age']:,} steps. "
                "Give a budget in --steps, or a limit with --option max_episode_steps=1000."
            )

    def _tables(self) -> Floats:
        """Return a copy of the weights, in which an action's other names have its value too."""
        weights, table = self._mind.weights, self.task.transitions
        if not (isinstance(self._route, Compiled) and table and weights.shape[2] > 1):
            return weights.copy()
        names = np.arange(table.actions) % table.choices[:, None]
        return np.take_along_axis(weights, names[None], axis=2)


def _reach(decay: float, negligible: float) -> int:
    """Return the number of steps after which a weight of decay^steps no longer matters."""
    if not 0 < decay < 1:
        return LONGEST_RETURN if decay else 1
    return min(LONGEST_RETURN, math.ceil(math.log(negligible) / math.log(decay)))
