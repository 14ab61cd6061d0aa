"""The run loop: learn, evaluate and checkpoint, until the budget is spent or a signal comes."""

import copy
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from time import perf_counter

from tdgame.core.agent import Agent, Learner
from tdgame.core.errors import DivergedError, TdgameError
from tdgame.plugins import registry
from tdgame.storage.destination import Destination
from tdgame.storage.model import Model
from tdgame.training.metrics import Metric
from tdgame.training.periodic_evaluation import PeriodicEvaluation
from tdgame.training.stopping import stop_on_signals


class Interrupted(KeyboardInterrupt):
    """A signal stopped a run. `agent` has what was learned, and is saved if that was asked."""

    def __init__(self, agent: Agent) -> None:
        self.agent = agent


def run_learner(
    learner: Learner,
    name: str,
    metric: Metric | None = None,
    destination: Destination | None = None,
    checkpoint_seconds: float = 30,
    on_progress: Callable[[Learner], None] | None = None,
) -> Agent:
    """Call `learner.learn` until its run is finished, and return the agent that it has made.

    `on_progress` is called before each slice of learning, and once more when the run is finished.
    """
    run = learner.run
    learner.snapshot = partial(snapshot, learner, name)
    evaluation = PeriodicEvaluation(learner, metric)
    next_checkpoint = run.seconds + checkpoint_seconds
    report = on_progress or (lambda learner: None)
    with stop_on_signals(learner.stop):
        while not (run.finished or learner.stop.is_set()):
            if destination and run.seconds >= next_checkpoint:
                _checkpoint(destination, _model(learner, name))
                next_checkpoint = run.seconds + checkpoint_seconds
            with _saving_on_error(learner, name, destination):
                report(learner)
            began = perf_counter()
            learner.learn()
            run.seconds += perf_counter() - began
            with _saving_on_error(learner, name, destination):
                evaluation.measure_if_due()
        agent = learner.snapshot()
        if destination and agent.model:
            agent.file = destination.save_or_rescue(agent.model)
    if learner.stop.is_set():
        raise Interrupted(agent)
    report(learner)
    return agent


@contextmanager
def _saving_on_error(
    learner: Learner, name: str, destination: Destination | None
) -> Iterator[None]:
    """A fault in a callback or an opponent leaves the learner sound, so its work is kept."""
    try:
        yield
    except DivergedError:
        raise
    except Exception:
        if destination and learner.run.steps:
            file = destination.save_or_rescue(_model(learner, name))
            logging.getLogger("tdgame").warning("The run so far is saved as %s", file)
        raise


def _model(learner: Learner, name: str) -> Model:
    settings, run = learner.settings.as_dict(), copy.copy(learner.run)
    run.curve, run.matches = run.curve.copy(), run.matches.copy()
    model = Model.of(learner.task, name, settings, learner.tensors(), run)
    model.learner = name if registry.is_file(name) else None
    return model


def snapshot(learner: Learner, name: str) -> Agent:
    model = _model(learner, name)
    agent = learner.load(learner.task, model, {})
    agent.model, agent.name = model, name
    return agent


def _checkpoint(destination: Destination, model: Model) -> None:
    try:
        destination.save(model)
    except TdgameError as error:
        logging.getLogger("tdgame").warning("%s Training goes on, and will try again.", error)
