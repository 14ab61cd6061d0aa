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

from tdgame.core.aec.foreign import ForeignGame, RandomActor, Sight
from tdgame.core.agent import Agent, Learner
from tdgame.core.arrays import Floats, States, Tensors
from tdgame.core.errors import InputError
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
_BATCHES = 8  # in a network's round, so that each mixes many games
_MEASURE_EVERY, _MEASURE_SHARE = 0.04, 0.05  # of the run; of the games since the last measure


@dataclass
class _Decision:
    pair: States
    explored: bool
    reward: float = 0.0
    best_next: float | None = None  # the best value at the seat's next decision, once seen
    spoiled: bool = False  # the other seat explored in reply, so this is not what the action earns


class _Seat:
    """Plays one side of one game, and keeps its decisions."""

    rival: _Seat

    def __init__(self, pairs: Pairs, epsilon: float, wander: int, rng: np.random.Generator):
        """The first `wander` actions are random."""
        self._pairs, self._epsilon, self._wander, self._rng = pairs, epsilon, wander, rng
        self.decisions: list[_Decision] = []

    def __call__(self, sight: Sight) -> int | None:
        values: Floats = np.zeros(1)
        if sight.legal and not sight.terminated:
            candidates = self._pairs.of(sight)
            values = self._pairs.values(candidates)
        chosen = best = int(values.argmax())
        if self.decisions:
            self.decisions[-1].reward = sight.reward
            self.decisions[-1].best_next = float(values[best])
        if sight.over:
            return None
        if len(self.decisions) < self._wander or self._rng.random() < self._epsilon:
            chosen = int(self._rng.random() * len(values))
        explored = bool(values[chosen] < values[best])
        if explored and self.rival.decisions:
            self.rival.decisions[-1].spoiled = True
        self.decisions.append(_Decision(candidates[chosen], explored))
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
        if chosen.early_lambda:
            raise InputError("Action values keep one λ throughout. Leave out early_lambda.")
        if chosen.layers == TABLE if given.get("layers") else sample.fits_a_table:
            defaults = {"layers": TABLE, "alpha": 0.8, "lambda": 0.5, "epsilon": 0.5, "wander": 0.5}
        else:
            defaults = {"layers": "128-64", "alpha": 0.01, "epsilon": 0.15, "wander": 0.3}
            defaults |= {"batch": 64, "lambda": 0.7}
        return configure(TdSettings, "td", defaults, cls.usual, given), budget or Budget(
            45, "seconds"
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
        steps = _BATCHES * settings.batch if settings.hidden else _TABLE_ROUND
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
            # One seat at most wanders, so that the other meets every reply to its best lines.
            length, urge, side = rng.random(3).tolist()
            wander = int(1 + length * self._sample.steps_per_game / 2) * (urge < s.wander)
            wanders = (wander, 0) if side < 0.5 else (0, wander)
            seats += [_Seat(self._pairs, s.epsilon, turns, rng) for turns in wanders]
            seats[-1].rival, seats[-2].rival = seats[-2:]
            # Seeding is slow in some environments, so once a round is enough.
            course = self._game.play(seats[-2:], None if game else int(rng.integers(2**31)))
            steps += len(course.actions)
        self._update(seats, rate)
        return steps

    def _update(self, seats: list[_Seat], rate: float) -> None:
        """Move towards the λ-returns. As in Watkins's Q(λ), they stop where anyone explores."""
        made = [(n, d) for n, seat in enumerate(seats) for d in seat.decisions]
        made = [(n, d) for n, d in made if d.best_next is not None]
        if all(d.spoiled for _, d in made):
            return
        pairs, explored, rewards, best, spoiled = (
            np.array(column) for column in zip(*(vars(d).values() for _, d in made), strict=True)
        )
        steps = Steps(
            game=np.array([n for n, _ in made]),
            best=(EVEN + best[:, np.newaxis]).astype(np.float32),
            again=np.ones(len(made), bool),
            cut=np.roll(explored | spoiled, -1),
        )
        s = self.settings
        returns = lambda_returns(steps, s.lambda_, s.gamma, rewards.astype(np.float32)) - EVEN
        rows = self._rng.permutation(np.flatnonzero(~spoiled))
        for batch in np.array_split(rows, max(1, len(rows) // s.batch)):
            self._pairs.update(pairs[batch], returns[batch], rate)


class TwoPlayerQLearning(ActionValues):
    """Q-learning by self-play: TD(0) on action values."""

    usual: ClassVar[Mapping[str, Any]] = {"lambda": 0}
