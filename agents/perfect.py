"""Perfect play, in a game that the solver can solve."""

from __future__ import annotations

import threading
from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from tdgame.core.agent import Agent
from tdgame.core.errors import InputError
from tdgame.core.moves import Moves
from tdgame.core.player import Player, Scores
from tdgame.core.task import Task
from tdgame.cube.exact import ExactCubePlayer
from tdgame.solver import saved
from tdgame.solver.limits import LARGE, surely_exceeds
from tdgame.solver.solver import Solver, move_values, require_solvable, small_solver
from tdgame.storage import store
from tdgame.storage.model import Model

if TYPE_CHECKING:
    from tdgame.gym.task import GymTask

_GROWING = threading.Lock()  # a position that play from the start never reaches is solved on demand


class Perfect(Player):
    """Never errs. Small games are solved on first use, and larger ones by `tdgame solve`."""

    solver: Solver

    @classmethod
    def create(cls, task: Task, options: Mapping[str, Any]) -> Agent:
        if task.kind == "gymnasium":
            from tdgame.gym.planning import optimum

            return optimum(cast("GymTask", task), options).agent
        player = cls._unsolved(task, options)
        require_solvable(player.game)
        if solver := small_solver(player.game):
            player.solver = solver.require_fit()
            return player
        for path, header in store.saved_models():
            if header.agent == "perfect" and header.is_for(task):
                with suppress(InputError):  # the rules have changed since
                    return cls.load(task, Model.read(path), options)
        if surely_exceeds(player.game, LARGE.positions):
            raise LARGE.for_game(player.game).refusal(player.game)
        raise InputError(
            f"{task.name} is too large to solve on first use. Run: {task.command('solve')}"
        )

    @classmethod
    def load(cls, task: Task, model: Model, options: Mapping[str, Any]) -> Agent:
        if task.kind == "gymnasium":
            from tdgame.gym.policy import Greedy

            return Greedy.load(task, model, options)
        player = cls._unsolved(task, options)
        player.solver = saved.from_model(player.game, model)
        return player

    @classmethod
    def _unsolved(cls, task: Task, options: Mapping[str, Any]) -> Perfect:
        player = super().create(task, options)
        assert isinstance(player, Perfect)
        return player

    def cubeful(self) -> ExactCubePlayer:
        return ExactCubePlayer(self)

    def score(self, moves: Moves, rng: np.random.Generator) -> Scores:
        with _GROWING:
            return Scores(move_values(self.game, moves, self.solver.value), None)
