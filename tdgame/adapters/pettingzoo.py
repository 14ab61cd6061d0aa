"""Someone else's PettingZoo game, which can only be stepped."""

from typing import Any

from tdgame.adapters.adapter import Adapter
from tdgame.adapters.sampling import sample_match
from tdgame.aec.external import ExternalGame
from tdgame.core.errors import InputError
from tdgame.evaluation.results import Evaluation, Solution
from tdgame.evaluation.round_robin import RoundRobin
from tdgame.lookup.agents import AgentLike
from tdgame.lookup.tasks import needs_rules


class PettingZooAdapter(Adapter):
    task: ExternalGame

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
        return sample_match(RoundRobin(self.task, [agent, opponent], games, seed, workers), games)

    def solve(self) -> Solution:
        raise needs_rules("solve", self.task)

    def make_env(self, render_mode: str | None) -> Any:
        if self.task.source is None:
            raise InputError(f"Only your program can make another {self.task.name}.")
        options = {**self.task.options, "render_mode": render_mode}
        return ExternalGame.from_id(self.task.name, options).env
