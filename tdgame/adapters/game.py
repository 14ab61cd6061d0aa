"""A game whose rules are known, and so can be searched and solved."""

import time
from typing import Any

import numpy as np

from tdgame.adapters.adapter import Adapter
from tdgame.adapters.sampling import sample_match
from tdgame.core.game import Game
from tdgame.core.player import Player
from tdgame.evaluation.results import BEST_RESPONSE, DIGITS, Evaluation, Solution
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
