"""The nine learners, and the defaults of each for a table and for tiles."""

from types import MappingProxyType

from tdgame.core.agent import Learner
from tdgame.core.task import Task

from . import rules
from .settings import Lambda, NStep, OffPolicyLambda
from .tabular import Tabular


class QLearning(Tabular):
    """Off-policy TD control: r + γ max Q(s′, ·)."""

    name, bootstrap = "q-learning", rules.BEST

    @classmethod
    def for_task(cls, task: Task) -> type[Learner]:
        if not task.two_player:
            return cls
        from tdgame.agents.action_td.learner import TwoPlayerQLearning

        return TwoPlayerQLearning


class Sarsa(Tabular):
    """On-policy TD control: r + γ Q(s′, a′)."""

    name, bootstrap = "sarsa", rules.TAKEN


class ExpectedSarsa(Tabular):
    """SARSA, averaged over the next action."""

    name, bootstrap = "expected-sarsa", rules.EXPECTED


class DoubleQ(Tabular):
    """Q-learning with two tables, each judging the other's choice."""

    name, bootstrap = "double-q", rules.DOUBLE


class NStepQ(Tabular):
    """n rewards, then max Q."""

    name, bootstrap, Options = "n-step-q", rules.BEST, NStep


class NStepSarsa(Tabular):
    """n rewards, then Q of the action taken."""

    name, bootstrap, Options = "n-step-sarsa", rules.TAKEN, NStep


class QLambda(Tabular):
    """Peng's or Watkins's Q(λ): a blend of all the n-step Q returns."""

    name, bootstrap, Options = "q-lambda", rules.BEST, OffPolicyLambda


class SarsaLambda(Tabular):
    """SARSA(λ): a blend of all the n-step SARSA returns."""

    name, bootstrap, Options = "sarsa-lambda", rules.TAKEN, Lambda
    for_tiles = MappingProxyType({**Tabular.for_tiles, "lambda": 0.9})


class MonteCarlo(Tabular):
    """Every-visit Monte Carlo: the return of the whole episode."""

    name, bootstrap, whole_episode = "monte-carlo", rules.TAKEN, True
    # A whole episode's return is noisy, and every visit in it takes a step.
    for_tables = MappingProxyType({"alpha": "0.02..0"})
    for_tiles = MappingProxyType({**Tabular.for_tiles, "alpha": "0.05..0"})
