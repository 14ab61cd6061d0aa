"""Each learner: its name, its method, what that method remembers, and its defaults."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any

from tdgame.core.agent import Learner
from tdgame.core.arrays import Tensors
from tdgame.core.run import Budget, Run
from tdgame.core.settings import Settings
from tdgame.core.task import Task
from tdgame.storage.model import Model

from .dyna_q import LearnedModel, dyna_q, model_tensors, new_model, restore_model
from .forward_view import (
    Window,
    episode_window,
    forward_q,
    forward_sarsa,
    lambda_window,
    n_step_window,
)
from .q_learning import double_q_learning, q_learning
from .sarsa import expected_sarsa, sarsa
from .settings import Dyna, Lambda, NStep, OffPolicyLambda, OnPolicyLambda, read_schedule
from .tabular import Tabular
from .traces import Traces, new_traces, sarsa_lambda, true_online_sarsa


class QLearning(Tabular):
    """Off-policy TD control: r + γ max Q(s′, ·)."""

    name, method = "q-learning", staticmethod(q_learning)

    @classmethod
    def for_task(cls, task: Task) -> type[Learner]:
        if task.kind == "gymnasium":
            return cls
        from tdgame.agents.td.action_values.learner import TwoPlayerQLearning

        return TwoPlayerQLearning


class Sarsa(Tabular):
    """On-policy TD control: r + γ Q(s′, a′)."""

    name, method = "sarsa", staticmethod(sarsa)


class ExpectedSarsa(Tabular):
    """SARSA, averaged over the next action."""

    name, method = "expected-sarsa", staticmethod(expected_sarsa)


class DoubleQ(Tabular):
    """Q-learning with two tables, each judging the other's choice."""

    name, method, tables = "double-q", staticmethod(double_q_learning), 2


class NStepQ(Tabular):
    """n rewards, then max Q, with no off-policy correction."""

    name, method, Options = "n-step-q", staticmethod(forward_q), NStep

    def new_memory(self) -> Window:
        return n_step_window(self.settings.n, self.features.active)


class NStepSarsa(NStepQ):
    """n rewards, then Q of the action taken."""

    name, method = "n-step-sarsa", staticmethod(forward_sarsa)


class QLambda(Tabular):
    """Peng's or Watkins's Q(λ): a blend of all the n-step Q returns."""

    name, method, Options = "q-lambda", staticmethod(forward_q), OffPolicyLambda

    def new_memory(self) -> Window:
        settings, active = self.settings, self.features.active
        watkins = settings.variant == "watkins"
        return lambda_window(settings.gamma, settings.lambda_, active, watkins=watkins)


class SarsaLambda(Tabular):
    """SARSA(λ): a blend of all the n-step SARSA returns, directly or by eligibility traces."""

    name, Options = "sarsa-lambda", OnPolicyLambda
    for_tiles = MappingProxyType({**Tabular.for_tiles, "lambda": 0.9})

    def __init__(self, task: Task, settings: Any, run: Run, cluster: str | None = None) -> None:
        methods = {"none": forward_sarsa, "dutch": true_online_sarsa}
        self.method = methods.get(settings.traces, sarsa_lambda)
        super().__init__(task, settings, run, cluster)

    @classmethod
    def plan(
        cls, task: Task, given: Mapping[str, Any], budget: Budget | None, workers: int
    ) -> tuple[Settings, Budget]:
        settings: Any = super().plan(task, given, budget, workers)[0]
        if settings.traces == "accumulating" and given.get("alpha") is None:
            # Such a trace can reach 1 / (1 − λ), and a step that overshoots its target diverges.
            safe = max(1 - settings.lambda_, 0.01)
            given = {**given, "alpha": f"{min(read_schedule(settings.alpha).first, safe):.3g}..0"}
        return super().plan(task, given, budget, workers)

    def new_memory(self) -> Window | Traces:
        settings, lam = self.settings, self.settings.lambda_
        if settings.traces != "none":
            replacing = settings.traces == "replacing"
            return new_traces(lam, self.most_rows, self.task.actions, replacing=replacing)
        if settings.updates == "offline":
            return episode_window(lam, self.features.active)
        return lambda_window(settings.gamma, lam, self.features.active)


class TrueOnlineSarsa(Tabular):
    """True online SARSA(λ): dutch traces, which equal the online λ-return algorithm."""

    name, method, Options = "true-online-sarsa", staticmethod(true_online_sarsa), Lambda
    for_tiles = SarsaLambda.for_tiles

    def new_memory(self) -> Traces:
        return new_traces(self.settings.lambda_, self.most_rows, self.task.actions)


class DynaQ(Tabular):
    """Dyna-Q: Q-learning, and planning on a model of the steps seen."""

    name, method, Options = "dyna-q", staticmethod(dyna_q), Dyna

    @classmethod
    def updates_a_step(cls, settings: Any) -> int:
        return int(1 + settings.planning)

    def new_memory(self) -> LearnedModel:
        table, shape = self.task.transitions, (self.most_rows, self.features.active)
        outcomes = len(table.outcomes) if table else 0
        return new_model(self.settings.planning, *shape, self.task.actions, outcomes)

    def tensors(self) -> Tensors:
        return super().tensors() | model_tensors(self._agent.memory)

    def restore(self, model: Model) -> None:
        super().restore(model)
        restore_model(self._agent.memory, model, self.features.size)


class MonteCarlo(Tabular):
    """Every-visit Monte Carlo: the return of the whole episode."""

    name, method = "monte-carlo", staticmethod(forward_sarsa)
    # A whole episode's return is noisy, and every visit in it takes a step.
    for_tables = MappingProxyType({"alpha": "0.02..0"})
    for_tiles = MappingProxyType({**Tabular.for_tiles, "alpha": "0.05..0"})

    def new_memory(self) -> Window:
        return lambda_window(self.settings.gamma, 1.0, self.features.active)
