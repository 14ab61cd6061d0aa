"""TD(λ) on (observation, action) pairs, for games that can only be stepped.

A seat may not see what the other sees, so each learns from its own decisions alone:
Q(o, a) moves towards the rewards until its next decision, plus the best value there.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from threadpoolctl import threadpool_limits

from tdgame.core.agent import Agent, Learner
from tdgame.core.arrays import Floats, States, Tensors
from tdgame.core.errors import InputError
from tdgame.core.foreign import ForeignGame, RandomActor, Sight
from tdgame.core.game import Game
from tdgame.core.model import Model
from tdgame.core.run import Budget, Run
from tdgame.core.settings import Settings, configure
from tdgame.core.task import Task

from .action_players import ActionPlayer, GreedyActor, stepped
from .pairs import EVEN, NetworkPairs, Pairs, TablePairs, read_pairs, survey
from .returns import Steps, lambda_returns
from .settings import TABLE, TdSettings

_TABLE_ROUND = 64  # steps between updates
_MEASURE_EVERY, _MEASURE_SHARE = 0.04, 0.05  # of the run; of the games since the last measure


@dataclass
class _Decision:
    pair: States
    explored: bool
    reward: float = 0.0
    best_next: float = 0.0  # the value of the best action at the seat's next decision
    known: bool = False  # whether those two have arrived


class _Seat:
    """Plays one side of one game, and keeps its decisions."""

    def __init__(self, pairs: Pairs, epsilon: float, wander: int, rng: np.random.Generator):
        self._pairs, self._epsilon, self._wander, self._rng = pairs, epsilon, wander, rng
        self.decisions: list[_Decision] = []

    def __call__(self, sight: Sight) -> int | None:
        values: Floats = np.zeros(1)
        if sight.legal and not sight.terminated:
            candidates = self._pairs.of(sight)
            values = self._pairs.values(candidates)
        best = int(values.argmax())
        if self.decisions:
            last = self.decisions[-1]
            last.reward, last.best_next, last.known = sight.reward, float(values[best]), True
        if sight.over:
            return None
        chosen = best
        if len(self.decisions) < self._wander or self._rng.random() < self._epsilon:
            chosen = int(self._rng.random() * len(values))
        self.decisions.append(_Decision(candidates[chosen], values[chosen] < values[best]))
        return sight.legal[chosen]


class ActionValues(Learner):
    """TD(λ) on action values by self-play, with a table or a network."""

    Options = TdSettings
    settings: TdSettings
    route = "self-play through env.step, on action values"
    usual: ClassVar[Mapping[str, Any]] = {}

    @classmethod
    def plan(
        cls, task: Task, given: Mapping[str, Any], budget: Budget | None, workers: int
    ) -> tuple[TdSettings, Budget]:
        chosen, sample = configure(TdSettings, "td", given), survey(stepped(task))
        if chosen.layers == TABLE if given.get("layers") else sample.fits_a_table:
            defaults = {"layers": TABLE, "alpha": 0.3, "epsilon": 0.05, "wander": 0.5}
        else:
            defaults = {"layers": "128-64", "alpha": 0.003, "epsilon": 0.05, "wander": 0.3}
            defaults |= {"batch": 256, "lambda": 0.7}
        return configure(TdSettings, "td", defaults, cls.usual, given), budget or Budget(
            30, "seconds"
        )

    @classmethod
    def load(cls, task: Task, model: Model, options: Mapping[str, Any]) -> Agent:
        if "depth" in options:
            raise InputError(
                "This model values actions and not positions, so it cannot search. Leave out depth."
            )
        game, chosen = stepped(task), configure(Settings, "model", options)
        pairs = read_pairs(game, model, configure(TdSettings, "td", model.settings).hidden)
        if isinstance(task, Game):
            return ActionPlayer(task, chosen, pairs)
        return GreedyActor(game, chosen, pairs)

    def __init__(self, task: Task, settings: TdSettings, run: Run, cluster: str | None = None):
        if cluster:
            raise InputError(f"{task.name} is stepped one game at a time. Leave out --cluster.")
        super().__init__(task, settings, run)
        run.workers = 1  # threads take turns at plain Python
        self._game: ForeignGame = stepped(task)
        self._rng = np.random.default_rng([run.seed, run.episodes])
        self._sample = survey(self._game)
        self._blas = threadpool_limits(1)
        self._pairs = self._new_pairs()
        self._round(1, rate=0)  # compiles every kernel before the clock runs
        self._pairs = self._new_pairs()
        self._measured = run.fraction - 1, run.episodes

    def restore(self, model: Model) -> None:
        if (layers := model.settings.get("layers")) != self.settings.layers:
            raise InputError(f"That model has layers={layers}, which resuming cannot change.")
        self._pairs = read_pairs(self._game, model, self.settings.hidden)

    def learn(self) -> None:
        run, settings = self.run, self.settings
        steps = settings.batch if settings.hidden else _TABLE_ROUND
        games = max(1, round(steps / self._sample.steps_per_game))
        if run.budget.unit == "episodes":
            games = min(games, int(run.left))
        elif run.budget.unit == "steps":
            games = min(games, 1 + int(run.left / self._sample.steps_per_game))
        run.steps += self._round(games, settings.alpha * (1 - run.fraction))
        run.episodes += games

    def recent_return(self) -> float | None:
        """Play `random`. On a game whose rules are known, the caller has better measures."""
        run, (fraction, episodes), game = self.run, self._measured, self._game
        if game is not self.task or (run.fraction < fraction + _MEASURE_EVERY and not run.finished):
            return None
        run.measure, self._measured = "points a game against random", (run.fraction, run.episodes)
        games = min(400, max(10, int(_MEASURE_SHARE * (run.episodes - episodes))))
        players = GreedyActor(game, Settings(), self._pairs), RandomActor(game, Settings())
        return game.play_match(*players, games, run.seed).points_per_game

    def tensors(self) -> Tensors:
        return self._pairs.tensors()

    def close(self) -> None:
        self._blas.restore_original_limits()

    def _new_pairs(self) -> Pairs:
        if not self.settings.hidden:
            return TablePairs(self._game)
        rng = np.random.default_rng(self.run.seed)
        return NetworkPairs.new(self._game, self._sample, self.settings.hidden, rng)

    def _round(self, games: int, rate: float) -> int:
        """Play, learn from what was played, and return the number of steps."""
        s, rng, seats, steps = self.settings, self._rng, list[_Seat](), 0
        for game in range(games):
            lengths = rng.random(2) * self._sample.steps_per_game / 2 + 1
            wanders = lengths.astype(int) * (rng.random(2) < s.wander)
            seats += [_Seat(self._pairs, s.epsilon, wander, rng) for wander in wanders.tolist()]
            # Seeding is slow in some environments, so once a round is enough.
            course = self._game.play(seats[-2:], None if game else int(rng.integers(2**31)))
            steps += len(course.actions)
        made = [(n, d) for n, seat in enumerate(seats) for d in seat.decisions if d.known]
        if made:
            numbers, decisions = np.array([n for n, _ in made]), [d for _, d in made]
            pairs = np.array([decision.pair for decision in decisions])
            self._pairs.update(pairs, _targets(numbers, decisions, s), rate)
        return steps


class TwoPlayerQLearning(ActionValues):
    """Q-learning by self-play: TD(0) on action values."""

    usual: ClassVar[Mapping[str, Any]] = {"lambda": 0}


def _targets(seats: Any, decisions: list[_Decision], settings: TdSettings) -> Floats:
    """Return each decision's λ-return. As in Watkins's Q(λ), it stops at an exploring action."""
    best = EVEN + np.array([[decision.best_next] for decision in decisions], np.float32)
    cut = np.roll([decision.explored for decision in decisions], -1)
    rewards = np.array([decision.reward for decision in decisions], np.float32)
    steps = Steps(seats, best, np.ones(len(seats), bool), cut)
    return lambda_returns(steps, settings.lambda_, settings.gamma, rewards) - EVEN
