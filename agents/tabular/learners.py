"""Each learner: its name, its method, what that method remembers, and its defaults."""

from types import MappingProxyType

from tdgame.core.agent import Learner
from tdgame.core.task import Task

from .forward_view import Window, forward_q, forward_sarsa, lambda_window, n_step_window
from .q_learning import double_q_learning, q_learning
from .sarsa import expected_sarsa, sarsa
from .settings import Lambda, NStep, OffPolicyLambda
from .tabular import Tabular


class QLearning(Tabular):
    """Off-policy TD control: r + γ max Q(s′, ·)."""

    name, method = "q-learning", staticmethod(q_learning)

    @classmethod
    def for_task(cls, task: Task) -> type[Learner]:
        if task.kind == "gymnasium":
            return cls
        from tdgame.agents.action_td.learner import TwoPlayerQLearning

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
    """n rewards, then max Q."""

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
    """SARSA(λ): a blend of all the n-step SARSA returns."""

    name, method, Options = "sarsa-lambda", staticmethod(forward_sarsa), Lambda
    for_tiles = MappingProxyType({**Tabular.for_tiles, "lambda": 0.9})

    def new_memory(self) -> Window:
        return lambda_window(self.settings.gamma, self.settings.lambda_, self.features.active)


class MonteCarlo(Tabular):
    """Every-visit Monte Carlo: the return of the whole episode."""

    name, method = "monte-carlo", staticmethod(forward_sarsa)
    # A whole episode's return is noisy, and every visit in it takes a step.
    for_tables = MappingProxyType({"alpha": "0.02..0"})
    for_tiles = MappingProxyType({**Tabular.for_tiles, "alpha": "0.05..0"})

    def new_memory(self) -> Window:
        return lambda_window(self.settings.gamma, 1.0, self.features.active)
