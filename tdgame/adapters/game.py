"""A game whose rules are known, and so can be searched and solved."""

import time
from dataclasses import replace
from typing import Any

import numpy as np

from tdgame.adapters.adapter import Adapter
from tdgame.adapters.sampling import sample_match, sample_solo
from tdgame.core.errors import InputError
from tdgame.core.game import Game
from tdgame.core.player import Player
from tdgame.evaluation.results import BEST_RESPONSE, DIGITS, SCORE, SHARE, Evaluation, Solution
from tdgame.evaluation.round_robin import RoundRobin
from tdgame.lookup.agents import AgentLike, from_model
from tdgame.solver import solver
from tdgame.solver.best_response import can_be_exact, exact_value
from tdgame.solver.limits import LARGE
from tdgame.solver.saved import to_model


class GameAdapter(Adapter):
    task: Game

    def evaluate(
        self,
        agent: AgentLike,
        *,
        against: AgentLike | None = None,
        games: int | None = None,
        seed: int | None = None,
        workers: int | None = None,
    ) -> Evaluation:
        opponent = "random" if against is None else against
        event = RoundRobin(self.task, [agent, opponent], games, seed, workers)
        player = event.agents[0]
        if self.task.players == 1:
            return self._evaluate_alone(event, games, against)
        if self.task.players > 2:
            return sample_solo(event, games, SHARE)
        if against is None and isinstance(player, Player) and solver.small_solver(self.task):
            if (value := exact_value(player)) is not None:
                value = min(round(value, DIGITS), 0) + 0.0
                return Evaluation(value, 0.0, True, None, player.name, BEST_RESPONSE)
            if solver.solve_if_small(self.task):
                event = RoundRobin(self.task, [agent, "perfect"], games, seed, workers)
            why = (
                "chooses at random by unknown odds" if can_be_exact(player) else "plays too slowly"
            )
            return sample_match(event, games, f"It {why}, so its best response is unknown.")
        return sample_match(event, games)

    def _evaluate_alone(
        self, event: RoundRobin, games: int | None, against: AgentLike | None
    ) -> Evaluation:
        if against is not None:
            raise InputError(f"{self.task.name} has one player, so it takes no opponent.")
        player, solved = event.agents[0], solver.small_solver(self.task)
        best = round(float(solved.played_values[0]), DIGITS) if solved else None
        if isinstance(player, Player) and (value := exact_value(player)) is not None:
            return Evaluation(round(value, DIGITS), best, True, agent=player.name, measure=SCORE)
        return replace(sample_solo(event, games, SCORE), optimal=best)

    def solve(self) -> Solution:
        game, began = self.task, time.perf_counter()
        solved = solver.solve(game, LARGE)
        (value,) = solved.opening_value(game.start[np.newaxis])
        seconds = time.perf_counter() - began
        positions, model = solved.count_positions(), to_model(solved)
        del solved  # the agent builds its own table, and the largest are worth freeing first
        value = round(float(value), DIGITS) + 0.0
        return Solution(value, positions, seconds, from_model(model, game, {}))

    def make_env(self, render_mode: str | None) -> Any:
        from tdgame.aec.game_env import GameEnv

        return GameEnv(self.task, render_mode)
