"""TD(λ) on (observation, action) pairs, for games that can only be stepped."""

from __future__ import annotations

from collections import deque
from collections.abc import Mapping
from itertools import count
from typing import Any, ClassVar

import numpy as np
from threadpoolctl import threadpool_limits

from tdgame.aec.episode import Chooser, TimeStep
from tdgame.aec.external import ExternalGame
from tdgame.agents.td.settings import TABLE, TdSettings
from tdgame.core.agent import Agent, Learner
from tdgame.core.arrays import Tensors
from tdgame.core.errors import InputError
from tdgame.core.game import Game
from tdgame.core.run import Budget, Run
from tdgame.core.settings import Settings, configure
from tdgame.core.task import Task
from tdgame.storage.model import Model

from .pairs import NetworkPairs, Pairs, TablePairs, read_pairs
from .players import ActionPlayer, GreedyActor, stepped
from .random_play import random_play
from .trajectory import Trajectories, TrajectoryRecorder

_TABLE_ROUND = 128  # steps between updates
_REPLAY_STEPS = 250_000  # in a table's replay buffer
_BATCHES = 8  # in a network's round, so that each mixes many games


class ActionValues(Learner):
    """TD(λ) on action values by self-play, with a table or a network."""

    Options = TdSettings
    settings: TdSettings
    route = "self-play through env.step, on action values"
    usual: ClassVar[Mapping[str, Any]] = {}
    replays = 12  # earlier rounds that a table goes over after each: stepping costs far more

    @classmethod
    def plan(
        cls, task: Task, given: Mapping[str, Any], budget: Budget | None, workers: int
    ) -> tuple[TdSettings, Budget]:
        chosen, sample = configure(TdSettings, "td", given), random_play(stepped(task))
        if chosen.early_lambda:
            raise InputError("Action values keep one λ throughout. Leave out early_lambda.")
        if chosen.practice or chosen.all_rolls:
            raise InputError(
                "Action values do not use the rules. Leave out practice and all_rolls."
            )
        for key in "temperature", "optimiser", "features", "patterns", "pruning":
            if getattr(chosen, key) != getattr(TdSettings, key):
                raise InputError(f"Action values have no setting {key}. Leave it out.")
        if chosen.layers == TABLE if given.get("layers") else sample.fits_a_table:
            defaults = {"layers": TABLE, "alpha": 0.8, "lambda": 0.5, "epsilon": 0.5, "wander": 0.5}
        else:
            defaults = {"layers": "128-64", "alpha": 0.01, "epsilon": 0.15, "wander": 0.3}
            defaults |= {"batch": 64, "lambda": 0.7}
        settings = configure(TdSettings, "td", defaults, cls.usual, given)
        return settings, budget or Budget(40, "seconds")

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
            raise InputError(f"{task.name} is stepped one game at a time, so it takes no cluster.")
        super().__init__(task, settings, run)
        run.workers = 1  # threads take turns at plain Python
        self._game: ExternalGame = stepped(task)
        self._rng = np.random.default_rng([run.seed, run.episodes])
        self._sample = random_play(self._game)
        self._blas = threadpool_limits(1)
        steps = _BATCHES * settings.batch if settings.hidden else _TABLE_ROUND
        self._games_a_round = max(1, round(steps / self._sample.steps_per_game))
        rounds = int(_REPLAY_STEPS / self._games_a_round / self._sample.steps_per_game)
        self._replay_buffer: deque[Trajectories] = deque(maxlen=0 if settings.hidden else rounds)
        self._pairs = self._new_pairs()
        self._round(1, rate=0)  # compiles every kernel before the clock runs
        self._pairs = self._new_pairs()

    def restore(self, model: Model) -> None:
        self.settings.check_resumes(model)
        self._pairs = read_pairs(self._game, model, self.settings.hidden)

    def learn(self) -> None:
        run, games = self.run, self._games_a_round
        if run.budget.unit == "episodes":
            games = min(games, int(run.left))
        elif run.budget.unit == "steps":
            games = min(games, 1 + int(run.left / self._sample.steps_per_game))
        run.steps += self._round(games, self.settings.alpha * (1 - run.fraction))
        run.episodes += games

    def tensors(self) -> Tensors:
        return self._pairs.tensors()

    def close(self) -> None:
        self._blas.restore_original_limits()

    def _new_pairs(self) -> Pairs:
        if not self.settings.hidden:
            return TablePairs(self._game, self._sample.stake, self._sample.needs_seat)
        rng = np.random.default_rng(self.run.seed)
        return NetworkPairs.new(self._game, self._sample, self.settings.hidden, rng)

    def _round(self, games: int, rate: float) -> int:
        """Play, learn from what was played, and return the number of steps."""
        rng, recorder, steps, seed = self._rng, TrajectoryRecorder(), 0, 0
        for game in range(games):
            # At most one seat opens at random, so the other meets every reply to its best lines.
            length, draw, side = rng.random(3).tolist()
            turns = int(1 + length * self._sample.steps_per_game / 2)
            turns *= draw < self.settings.wander
            openings = (turns, 0) if side < 0.5 else (0, turns)
            seats = [self._seat(recorder, 2 * game + n, openings[n]) for n in range(2)]
            seed = seed + 1 if game else int(rng.integers(2**31))
            steps += len(self._game.play(seats, seed).actions)
        if trajectories := recorder.close():
            self._update(trajectories, rate)
            self._replay_buffer.append(trajectories)
        for draw in rng.random(min(self.replays, len(self._replay_buffer))).tolist():
            self._update(self._replay_buffer[int(draw * len(self._replay_buffer))], rate)
        return steps

    def _seat(self, recorder: TrajectoryRecorder, seat: int, opening: int) -> Chooser:
        """Play one side of one game. Its first `opening` actions explore."""
        estimates, rng, epsilon, turns = self._pairs, self._rng, self.settings.epsilon, count()

        def choose(step: TimeStep) -> int | None:
            recorder.pay(seat, step.reward / estimates.stake)
            if not step.legal:
                return None
            pairs = estimates.of(step)
            values = estimates.values(pairs)
            # A game that was cut off ends with one more decision, to take its value from.
            explores = not step.truncated and (next(turns) < opening or rng.random() < epsilon)
            chosen = estimates.explore(values, rng) if explores else int(values.argmax())
            recorder.decide(seat, pairs, chosen)
            return step.legal[chosen]

        return choose

    def _update(self, trajectories: Trajectories, rate: float) -> None:
        s = self.settings
        pairs, returns = trajectories.targets(self._pairs, s.lambda_, s.gamma)
        order = self._rng.permutation(len(pairs))
        if len(order):
            for batch in np.array_split(order, max(1, len(order) // s.batch)):
                self._pairs.update(pairs[batch], returns[batch], rate)


class TwoPlayerQLearning(ActionValues):
    """Q-learning by self-play: TD(0) on action values, learning from each game once."""

    usual: ClassVar[Mapping[str, Any]] = {"lambda": 0}
    replays = 0
