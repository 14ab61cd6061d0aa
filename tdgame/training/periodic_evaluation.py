"""Measures an agent's strength as it trains, for the progress bar and the learning curve."""

import copy
import logging

from tdgame.core.agent import Learner
from tdgame.core.run import Point
from tdgame.training.metrics import Metric, default_metric, earlier_opponent
from tdgame.training.stopping import abandon_on_signals


class PeriodicEvaluation:
    """Adds points to a run's curve: densely at first, while the agent changes fast."""

    def __init__(self, learner: Learner, metric: Metric | None) -> None:
        task, run = learner.task, learner.run
        earlier = run.measure if run.curve else None
        agents = (snapshot() for snapshot in [learner.snapshot])
        self._learner, self._due, self._due_episodes = learner, run.fraction, 0
        self._metric = (
            copy.copy(metric)
            or earlier_opponent(task, run.measure)
            or default_metric(task, [type(learner)], agents)
        )
        self._metric.begin(learner)
        if earlier and not run.curve:
            logging.getLogger("tdgame").info(
                "The curve starts anew, in %s. The old one was in %s.", run.measure, earlier
            )

    def measure_if_due(self) -> None:
        learner, run, found = self._learner, self._learner.run, None
        is_due = run.fraction >= self._due and run.episodes >= self._due_episodes
        if learner.stop.is_set() or not (is_due or run.finished):
            return
        with abandon_on_signals(learner.stop):
            found = self._metric.take(learner)
        if found is None:
            return
        run.curve.append(Point(run.episodes, run.steps, run.seconds, found.strength))
        if found.match:
            run.matches.append(found.match)
        least, most = self._metric.gaps
        self._due = run.fraction + min(max(least, run.fraction), most)
        self._due_episodes = run.episodes + min(run.episodes, self._metric.spacing)
