"""The agent protocol: what acts, and what learns."""

from __future__ import annotations

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING, Any, ClassVar

from tdgame.core.errors import InputError
from tdgame.core.paths import typed_path
from tdgame.core.run import Budget, Curve, Run
from tdgame.core.settings import Settings, configure
from tdgame.core.task import Task

if TYPE_CHECKING:
    from tdgame.storage.model import Model


class Agent(ABC):
    """Acts in a task. A `tdgame.agents` entry point names a subclass of this or of `Learner`."""

    Options: ClassVar[type[Settings]] = Settings  # what may follow its name, as in ":depth=1"
    holds_gil = False  # if so, tournaments run it in processes and not threads

    name = "agent"  # as the user gave it
    model: Model | None = None  # what it learned, if anything
    file: Path | None = None  # where that is saved

    def __init__(self, task: Task, options: Any) -> None:
        self.task = task
        self.options = options

    @classmethod
    def create(cls, task: Task, options: Mapping[str, Any]) -> Agent:
        """Build the agent for a task, or raise InputError to say why it cannot play it."""
        return cls(task, configure(cls.Options, cls.__name__.lower(), options))

    @classmethod
    def load(cls, task: Task, model: Model, options: Mapping[str, Any]) -> Agent:
        """Build the agent from a model that it saved."""
        raise InputError(f"{model.agent} has no models, so this file is not one of them.")

    @abstractmethod
    def act(self, observation: Any) -> int:
        """Return the action for an observation from the task's environment."""

    @cached_property
    def curve(self) -> Curve:
        """The learning curve of the run that made it."""
        if not (self.model and self.model.run):
            raise InputError(f"{self.name} was not trained, so it has no learning curve.")
        return Curve.of(self.model.run)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model to a file, replacing any that is there."""
        if self.model is None:
            raise InputError(f"{self.name} has learned nothing to save.")
        file = typed_path(path)
        self.model.write(file)
        self.file = file


class Learner(ABC):
    """Improves an agent, one short slice of a run at a time."""

    Options: ClassVar[type[Settings]]

    settings: Any  # an instance of Options
    route = ""  # how it runs the task, for the report: "compiled self-play"
    snapshot: Callable[[], Agent]  # set by the run loop: returns the agent as it is now

    def __init__(self, task: Task, settings: Any, run: Run, cluster: str | None = None) -> None:
        """Get ready to learn. Compile here, so that the run's time is spent on learning."""
        self.task, self.settings, self.run = task, settings, run
        self.stop = Event()  # once this is set, `learn` should return as soon as it can

    @classmethod
    def for_task(cls, task: Task) -> type[Learner]:
        """Return the class that does this learner's work on a task, or raise InputError."""
        return cls

    @classmethod
    @abstractmethod
    def plan(
        cls, task: Task, given: Mapping[str, Any], budget: Budget | None, workers: int
    ) -> tuple[Settings, Budget]:
        """Check the given settings, and fill in defaults for them and for the budget."""

    @classmethod
    @abstractmethod
    def load(cls, task: Task, model: Model, options: Mapping[str, Any]) -> Agent:
        """Build the agent that plays by a model. Check its shapes before compiled code sees it."""

    @abstractmethod
    def learn(self) -> None:
        """Learn for well under a second, within `run.left`, and add to the run's counts.

        The result may depend on the clock only if the budget is in seconds. The caller keeps
        `run.seconds`.
        """

    @abstractmethod
    def tensors(self) -> dict[str, Any]:
        """Return a copy of all that playing and resuming need."""

    @abstractmethod
    def restore(self, model: Model) -> None:
        """Go on from a model."""

    def recent_return(self) -> float | None:
        """Return the mean return since the last call, in a Gymnasium task."""
        return None

    def close(self) -> None:  # noqa: B027 - optional
        """Release workers and environments."""
