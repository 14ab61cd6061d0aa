"""Measures an agent's strength as it trains, for the progress bar and the learning curve."""

import math

import numpy as np

from tdgame.core.agent import Agent, Learner
from tdgame.core.game import Game
from tdgame.core.player import Player
from tdgame.core.run import Point
from tdgame.evaluation.match import play_match
from tdgame.evaluation.openings import fair_openings, needs_openings
from tdgame.evaluation.results import BEST_RESPONSE
from tdgame.lookup.agents import has_pretrained, load
from tdgame.search.state_count import is_tiny
from tdgame.solver.best_response import exact_value

# A briefer run would lose every game to a strong opponent, which shows nothing.
_BRIEF = {"seconds": 10, "episodes": 30_000, "steps": 1_000_000}
_AT_ONCE = 200  # games; a request to stop waits for them


class PeriodicEvaluation:
    """Adds points to a run's curve. Measuring uses none of the learner's random numbers."""

    def __init__(self, learner: Learner) -> None:
        self._learner, self._run = learner, learner.run
        self._due = self._run.fraction
        task, self._opponent = learner.task, None
        if not isinstance(task, Game):
            self._run.measure = "return"
        elif task.rules.compiled and is_tiny(task) and not learner.snapshot().holds_gil:
            self._run.measure = f"points a game against {BEST_RESPONSE}"
        else:
            amount, unit = self._run.budget
            # Every decent agent beats `random` by about as much, so `pretrained` tells more.
            is_ready = amount >= _BRIEF[unit] and has_pretrained(task)
            self._opponent = load("pretrained" if is_ready else "random", task)
            self._run.measure = f"points a game against {self._opponent.name}"

    def measure_if_due(self) -> None:
        run = self._run
        if self._learner.stop.is_set() or (run.fraction < self._due and not run.finished):
            return
        strength = self._learner.recent_return()
        # A mean return costs nothing. Matches do, so they are dense only early, while it matters.
        gap = 0.005 if strength is not None else min(0.05, max(0.0002, run.fraction))
        if strength is None and isinstance(self._learner.task, Game):
            strength = self._points_a_game(self._learner.snapshot())
        if strength is not None:
            run.curve.append(Point(run.episodes, run.steps, run.seconds, strength))
            self._due = run.fraction + gap

    def _points_a_game(self, player: Agent) -> float | None:
        if not isinstance(player, Player):
            return None
        if not isinstance(self._opponent, Player):
            return exact_value(player)
        # A small fraction of the games learned from, so that measuring never dominates.
        game, run = player.game, self._run
        games = min(4000, max(200 if game.rules.compiled else 20, run.episodes // 300))
        parts, points = math.ceil(games / _AT_ONCE), []
        for part in range(parts):
            if self._learner.stop.is_set():
                return None
            dice, book = (run.seed, run.episodes, part), None
            if needs_openings(player) and needs_openings(self._opponent):
                book = fair_openings(game, games // parts // 2, np.random.default_rng(dice))
            match = play_match(game, player, self._opponent, games // parts, dice, openings=book)
            points.append(match.points_per_game)
        return float(np.mean(points))
