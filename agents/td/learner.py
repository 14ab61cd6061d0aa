"""TD(λ) on afterstates: rounds of self-play, each followed by learning from its games."""

from __future__ import annotations

import math
from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from tdgame.agents.values import pruning
from tdgame.agents.values.encoding import find_knots, mark_knots
from tdgame.agents.values.network import Network
from tdgame.core.agent import Learner
from tdgame.core.arrays import Tensors
from tdgame.core.errors import InputError
from tdgame.core.game import Game
from tdgame.core.run import Budget, Run
from tdgame.core.settings import configure
from tdgame.core.task import Task
from tdgame.parallel.pool import Crew
from tdgame.search.evaluator import SearchOptions
from tdgame.storage.model import Model

from .players import NetworkPlayer, TablePlayer
from .random_play import survey
from .self_play import Style
from .settings import TdSettings, plan
from .teachers import NetworkTeacher, TableTeacher
from .worker import Worker

_EARLY_GAMES = 50_000
_PRACTICE_DRAWS = 500  # to find the range of each cell
_MOST_SQUARED = 2  # layers; each doubles the power to which an input is raised


class Td(Learner):
    """TD(λ) on afterstates by self-play, with a table or a network."""

    Options = TdSettings
    settings: TdSettings

    @classmethod
    def for_task(cls, task: Task) -> type[Learner]:
        if not task.two_player:
            raise InputError(f"td learns games. For {task.name}, try --agent q-learning.")
        if isinstance(task, Game):
            return cls
        from tdgame.agents.action_td.learner import ActionValues

        return ActionValues

    @classmethod
    def plan(
        cls, task: Task, given: Mapping[str, Any], budget: Budget | None, workers: int
    ) -> tuple[TdSettings, Budget]:
        assert isinstance(task, Game)
        return plan(task, given, budget, workers)

    @classmethod
    def load(
        cls, task: Task, model: Model, options: Mapping[str, Any]
    ) -> TablePlayer | NetworkPlayer:
        assert isinstance(task, Game)
        searching = configure(SearchOptions, "model", options)
        if hidden := configure(TdSettings, "td", model.settings).hidden:
            return NetworkPlayer.read(task, searching, model, hidden)
        player = TablePlayer(task, searching)
        player.table.restore(model)
        return player

    def __init__(self, task: Task, settings: TdSettings, run: Run, cluster: str | None = None):
        assert isinstance(task, Game)
        super().__init__(task, settings, run)
        self.game = task
        self.route = "compiled self-play" if task.rules.compiled else "self-play on Python rules"
        if cluster and not settings.hidden:
            raise InputError("A table learns faster on one machine. Leave out --cluster.")
        if not (task.rules.compiled or cluster):
            run.workers = 1  # threads take turns at plain Python
        self._blas = threadpool_limits(1)  # the cores belong to the workers

        rehearsal = Crew(partial(Worker, (0,)), 1)  # compiles every kernel before the clock runs
        self._teach(self._new_player(), rehearsal).round([2], self._style(), rate=0)
        self._crew = Crew(partial(Worker, (run.seed, run.episodes)), run.workers, cluster)
        self._teacher = self._teach(self._new_player(), self._crew)

    def restore(self, model: Model) -> None:
        self.settings.check_resumes(model)
        self._teacher = self._teach(self.load(self.game, model, {}), self._crew)

    def learn(self) -> None:
        run = self.run
        games = self._games_this_round()
        shares = [(games + worker) // run.workers for worker in range(run.workers)]
        played, steps = self._teacher.round(
            shares, self._style(), self.settings.alpha * (1 - run.fraction)
        )
        run.episodes += played
        run.steps += steps

    def tensors(self) -> Tensors:
        return self._teacher.player.tensors()

    def close(self) -> None:
        self._crew.close()
        self._blas.restore_original_limits()

    def _style(self) -> Style:
        s = self.settings
        # Long returns carry the results back quickly. Short ones are less noisy, once that is done.
        boost = max(0, s.early_lambda - s.lambda_) / (1 + self.run.episodes / _EARLY_GAMES) ** 2
        return Style(
            lam=s.lambda_ + boost,
            gamma=s.gamma,
            epsilon=s.epsilon,
            wander=s.wander,
            practice=s.practice,
            all_rolls=self._uses_all_rolls,
        )

    @property
    def _uses_all_rolls(self) -> bool:
        """Many rough returns teach a beginner most. Later, and on resuming, few exact ones do."""
        share = self.settings.all_rolls
        return share > 0 and (self.run.begun > 0 or self.run.fraction >= 1 - share)

    def _games_this_round(self) -> int:
        """Start small, while the agent changes fast. Large rounds run faster."""
        run = self.run
        most = self._teacher.most_games if self.game.rules.compiled else 64
        if self._uses_all_rolls:
            most = math.ceil(2 * most / len(self.game.rolls))  # to keep a round about as long
        games = min((16 + run.episodes // 40) * min(run.workers, 4), most * run.workers)
        if run.budget.unit == "episodes":
            return min(games, int(run.left))
        spent = getattr(run, run.budget.unit)
        return min(games, math.ceil(run.left * run.episodes / spent)) if spent else 1

    def _new_player(self) -> TablePlayer | NetworkPlayer:
        game, options, hidden = self.game, SearchOptions(), self.settings.hidden
        if not hidden:
            return TablePlayer(game, options)
        sample, rng = survey(game), np.random.default_rng(self.run.seed)
        if game.knots:
            knots = mark_knots(game.knots)
        else:
            draws = _PRACTICE_DRAWS if self.settings.practice else 0
            seen = np.vstack([sample.states, *(game.practice(rng) for _ in range(draws))])
            knots = find_knots(game.rules.summarised(seen))
        squared = min(_MOST_SQUARED, len(hidden) - 1)
        network, scouting = Network(knots, hidden, len(game.outcomes), squared), None
        network.randomise(rng)
        if sample.moves_per_decision >= pruning.WORTHWHILE:
            scouting = Network(knots[: len(game.start)], pruning.HIDDEN, 1)
            scouting.randomise(rng)
        return NetworkPlayer(game, options, network, scouting)

    def _teach(
        self, player: TablePlayer | NetworkPlayer, crew: Crew[Worker]
    ) -> TableTeacher | NetworkTeacher:
        if isinstance(player, TablePlayer):
            return TableTeacher(player, crew)
        return NetworkTeacher(player, crew, self.settings.batch)
