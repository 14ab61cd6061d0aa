"""Measures an agent's strength as it trains, for the progress bar and the learning curve."""

import dataclasses
import math
import threading
from collections.abc import Callable

import numpy as np

from tdgame.api.evaluate import evaluate
from tdgame.core.agent import Agent, Learner
from tdgame.core.game import Game
from tdgame.core.player import Player
from tdgame.core.run import Point
from tdgame.evaluation.match import play_match
from tdgame.evaluation.openings import fair_openings, needs_openings
from tdgame.evaluation.results import BEST_RESPONSE, Evaluation
from tdgame.lookup.agents import has_pretrained, load
from tdgame.search.state_count import is_tiny
from tdgame.solver.best_response import exact_value

# A briefer run would lose every game to a strong opponent, which shows nothing.
_BRIEF = {"seconds": 10, "episodes": 30_000, "steps": 1_000_000}
_AT_ONCE = 200  # games; a request to stop waits for them


def assess(agent: Agent) -> list[Evaluation]:
    """Say how good a newly trained agent is: exactly if possible, else against the baselines."""
    task, seed = agent.task, agent.model.run.seed if agent.model and agent.model.run else 0
    found = [evaluate(task, agent, seed=seed)]
    if task.two_player and not found[0].exact and has_pretrained(task):
        found.append(evaluate(task, agent, against="pretrained", seed=seed))
    return [dataclasses.replace(evaluation, agent="It") for evaluation in found]


class Gauge:
    """Adds points to a run's curve. Measuring uses none of the learner's random numbers."""

    def __init__(self, learner: Learner, snapshot: Callable[[], Agent]) -> None:
        self._learner, self._snapshot, self._run = learner, snapshot, learner.run
        self._due = self._run.fraction
        task, self._opponent = learner.task, None
        if not isinstance(task, Game):
            self._run.measure = "return"
        elif task.rules.compiled and is_tiny(task) and not snapshot().holds_gil:
            self._run.measure = f"points a game against {BEST_RESPONSE}"
        else:
            amount, unit = self._run.budget
            # Every decent agent beats `random` by about as much, so `pretrained` tells more.
            is_ready = amount >= _BRIEF[unit] and has_pretrained(task)
            self._opponent = load("pretrained" if is_ready else "random", task)
            self._run.measure = f"points a game against {self._opponent.name}"

    def measure_if_due(self, stop: threading.Event) -> None:
        run = self._run
        if run.fraction < self._due and not run.finished:
            return
        strength = self._learner.recent_return()
        # A mean return costs nothing. Matches do, so they are dense only early, while it matters.
        gap = 0.005 if strength is not None else min(0.05, max(0.0002, run.fraction))
        if strength is None and isinstance(self._learner.task, Game):
            strength = self._points_a_game(self._snapshot(), stop)
        if strength is not None:
            run.curve.append(Point(run.episodes, run.steps, run.seconds, strength))
            self._due = run.fraction + gap

    def _points_a_game(self, player: Agent, stop: threading.Event) -> float | None:
        if not isinstance(player, Player):
            return None
        if not isinstance(self._opponent, Player):
            return exact_value(player)
        # A small fraction of the games learned from, so that measuring never dominates.
        game, run = player.game, self._run
        games = min(4000, max(200 if game.rules.compiled else 20, run.episodes // 300))
        parts, points = math.ceil(games / _AT_ONCE), []
        for part in range(parts):
            if stop.is_set():
                return None
            dice, book = (run.seed, run.episodes, part), None
            if needs_openings(player) and needs_openings(self._opponent):
                book = fair_openings(game, games // parts // 2, np.random.default_rng(dice))
            match = play_match(game, player, self._opponent, games // parts, dice, openings=book)
            points.append(match.points_per_game)
        return float(np.mean(points))
