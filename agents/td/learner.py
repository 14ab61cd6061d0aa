"""The learner `td`: it schedules the rounds of `td_lambda.train_round`, and saves the result."""

from __future__ import annotations

import math
import multiprocessing
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from tdgame.agents.values import pruning
from tdgame.agents.values.encoding import knots_for
from tdgame.agents.values.network_value import NetworkValue
from tdgame.agents.values.patterns import find_patterns
from tdgame.agents.values.table_value import TableValue
from tdgame.agents.values.value_function import ValueFunction
from tdgame.core.agent import Learner
from tdgame.core.arrays import Tensors
from tdgame.core.errors import InputError
from tdgame.core.game import Game
from tdgame.core.run import Budget, Run
from tdgame.core.settings import configure
from tdgame.core.task import Task
from tdgame.parallel.pool import WorkerPool
from tdgame.parallel.process_worker import Processes
from tdgame.plugins.tracebacks import blame
from tdgame.search.evaluator import Evaluator, SearchOptions
from tdgame.storage.model import Model

from .initial_value import initial_value
from .player import NetworkPlayer
from .settings import TdSettings, core_seconds, plan
from .td_lambda import Worker, train_round

_EARLY_GAMES = 50_000
_WIDEST = 16  # workers, beyond which the step size grows no more
_PROCESSES_FROM = 10  # seconds
_WITH_EMBEDDINGS = 240  # their megabytes take longer to send than the first rounds do to play
# Marks a network that has learned moves which its pruning network is too small to find.
_OUTGROWN = f"{pruning.NAME}.outgrown"


class Td(Learner):
    """TD(λ) on afterstates by self-play, with a table or a network."""

    Options = TdSettings
    settings: TdSettings

    @classmethod
    def for_task(cls, task: Task) -> type[Learner]:
        if task.kind == "gymnasium":
            raise InputError(f"td learns games. For {task.name}, try the learner q-learning.")
        if isinstance(task, Game):
            return cls
        from tdgame.agents.td.action_values.learner import ActionValues

        return ActionValues

    @classmethod
    def plan(
        cls, task: Task, given: Mapping[str, Any], budget: Budget | None, workers: int
    ) -> tuple[TdSettings, Budget]:
        assert isinstance(task, Game)
        return plan(task, given, budget, workers)

    @classmethod
    def load(cls, task: Task, model: Model, options: Mapping[str, Any]) -> Evaluator:
        assert isinstance(task, Game)
        searching = configure(SearchOptions, "model", options)
        value = _read_value(task, model, configure(TdSettings, "td", model.settings))
        if isinstance(value, NetworkValue):
            return NetworkPlayer(value, searching, prunes_own_moves=_OUTGROWN not in model.tensors)
        value.options = searching
        return value

    def __init__(self, task: Task, settings: TdSettings, run: Run, cluster: str | None = None):
        assert isinstance(task, Game)
        super().__init__(task, settings, run)
        self.game, self._outgrown = task, False
        self.route = "compiled self-play" if task.rules.compiled else "self-play on Python rules"
        if cluster and not settings.hidden:
            raise InputError("A table learns faster on one machine, so it takes no cluster.")
        in_processes = not cluster and _repays_processes(task, settings, run)
        if not (task.rules.compiled or cluster or in_processes):
            run.workers = 1  # threads take turns at plain Python
        self._blas = threadpool_limits(1)  # the cores belong to the workers
        make_worker = partial(Worker, None if cluster else self.stop)
        if in_processes:  # compile once, so that the children find the kernels in the cache
            self._warm_up(WorkerPool(make_worker, 1))
        processes = Processes(partial(Worker, None), self.stop, blame) if in_processes else None
        self._warm_up(WorkerPool(make_worker, run.workers, cluster, processes))

    def restore(self, model: Model) -> None:
        self.settings.check_resumes(model)
        self._outgrown = _OUTGROWN in model.tensors
        self._start(_read_value(self.game, model, self.settings))

    def learn(self) -> None:
        run, settings = self.run, self._settings_now()
        games = self._games_this_round(settings)
        shares = [(games + worker) // run.workers for worker in range(run.workers)]
        moves = train_round(self.value, self._pool, shares, settings, self.stop)
        if not self.stop.is_set():  # a round that was cut short is played again on resuming
            run.episodes, run.steps = run.episodes + games, run.steps + moves
        self._outgrown |= bool(settings.all_rolls and settings.practice)

    def tensors(self) -> Tensors:
        tensors = self.value.tensors()
        if self._outgrown and f"{pruning.NAME}.knots" in tensors:
            tensors[_OUTGROWN] = np.ones(1, np.uint8)
        return tensors

    def close(self) -> None:
        self._pool.close()
        self._blas.restore_original_limits()

    def _warm_up(self, pool: WorkerPool[Worker]) -> None:
        """Play a round that loads every kernel, wherever the workers are, before the clock runs."""
        self._pool, fresh = pool, partial(initial_value, self.game, self.settings, self.run.seed)
        try:
            self._start(fresh())
            train_round(self.value, pool, [2] * pool.size, self._settings_now(), self.stop)
            self._start(fresh())
        except BaseException:
            self.close()
            raise

    def _start(self, value: ValueFunction) -> None:
        self.value = value
        self._pool.initialise(Worker.start, value, (self.run.seed, self.run.episodes))

    def _settings_now(self) -> TdSettings:
        """Apply the schedules of α, λ and all_rolls."""
        given, run = self.settings, self.run
        # Long returns carry the results back quickly. Short ones are less noisy, once that is done.
        boost = max(0, given.early_lambda - given.lambda_) / (1 + run.episodes / _EARLY_GAMES) ** 2
        # Sampled rolls give the most games early on. All rolls pay once noise is the limit.
        is_late = run.begun > 0 or run.fraction >= 1 - given.all_rolls
        # An average of replicas has less noise than each, and so bears larger steps.
        pace = min(run.workers, _WIDEST) ** 0.25 if given.hidden else 1
        return replace(
            given,
            alpha=given.alpha * pace * (1 - run.fraction),
            lambda_=given.lambda_ + boost,
            all_rolls=given.all_rolls * is_late,
        )

    def _games_this_round(self, settings: TdSettings) -> int:
        """Start small, while the agent changes fast. Large rounds run faster."""
        run = self.run
        most = self.value.games_a_round if self.game.rules.compiled else 64
        if settings.all_rolls:
            most = math.ceil(2 * most / len(self.game.rolls))  # to keep a round about as long
        most *= round_length(run.workers)
        games = min((16 + run.episodes // 40) * min(run.workers, 4), most * run.workers)
        if run.budget.unit == "episodes":
            return min(games, int(run.left))
        spent = getattr(run, run.budget.unit)
        return min(games, math.ceil(run.left * run.episodes / spent)) if spent else 1


def round_length(workers: int) -> int:
    """Average less often among many workers, where sending weights would be the bottleneck."""
    return max(1, workers // 8)


def _repays_processes(game: Game, settings: TdSettings, run: Run) -> bool:
    """Threads hold the GIL for a sixth of their time, but start at once and send no weights."""
    seconds = core_seconds(Budget(run.left, run.budget.unit))
    if not settings.hidden or run.workers == 1 or seconds < _PROCESSES_FROM:
        return False
    is_heavy = settings.patterns == "yes" and len(find_patterns(game, knots_for(game))) > 0
    if is_heavy and game.rules.compiled and seconds < _WITH_EMBEDDINGS:
        return False
    return not multiprocessing.current_process().daemon and game.can_be_sent()


def _read_value(game: Game, model: Model, settings: TdSettings) -> ValueFunction:
    if settings.hidden:
        return NetworkValue.read(game, settings.design, model)
    value = TableValue(game)
    value.table.restore(model)
    return value
