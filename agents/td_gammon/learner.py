"""The learner `td-gammon`, and the agent that it makes."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from time import perf_counter
from typing import Any

import numpy as np

from tdgame.agents.values.encoding import knots_for
from tdgame.core import perspective
from tdgame.core.agent import Learner
from tdgame.core.arrays import Floats, States, Tensors
from tdgame.core.errors import DivergedError, InputError
from tdgame.core.game import Game
from tdgame.core.run import Budget, Run
from tdgame.core.settings import Settings, configure, number, setting, whole
from tdgame.core.task import Task
from tdgame.jit.compiler import Pointer, uncompiled
from tdgame.search.evaluator import Evaluator, SearchOptions
from tdgame.search.state_count import is_tiny
from tdgame.storage.model import Model

from . import inputs
from .network import Activations, Weights, forward
from .self_play import Learning, Position, play_and_learn
from .update import Traces

_SLICE = 200  # games between reports, at most; the model does not depend on it
_INITIAL = 0.1  # weights start at random, up to this far from 0
_SPREAD = 3  # with ordinary inputs, the hidden weights reach this over the root of the cells
_BLOCK = 1024  # positions evaluated at once, so that their hidden units stay in the cache
_LARGEST = 1e4  # weight that a model may hold
_raw_inputs = cache(inputs.raw_inputs)


@dataclass(frozen=True)
class TdGammonSettings(Settings):
    layers: int = setting(80, whole(1, 1024), "the number of units in the one hidden layer")
    alpha: float = setting(0.1, number(0, 1, open_low=True), "the step size, which is constant")
    lambda_: float = setting(0.7, number(0, 1), "how slowly the eligibility traces decay")
    gamma: float = setting(1.0, number(0, 1), "the discount for each move")
    epsilon: float = setting(0.0, number(0, 1), "the chance of a random move")


class SigmoidPlayer(Evaluator):
    def __init__(self, game: Game, options: Any, units: int, model: Model | None = None) -> None:
        super().__init__(game, options)
        self.knots, raw = None, _raw_inputs(game)
        if raw is None:
            cells = game.rules.inputs(game.start[np.newaxis]).shape[1]
            self.knots = model.tensor("knots", np.uint8, cells, 256) if model else knots_for(game)
        self.inputs = raw or inputs.ordinary_inputs(np.asarray(self.knots))
        self.w = Weights.zeros(self.inputs.size, units, len(game.outcomes) - 1)
        for name, weights in self.weights().items() if model else ():
            assert model
            weights[:] = model.tensor(
                name, np.float32, *weights.shape, within=(-_LARGEST, _LARGEST)
            )

    def weights(self) -> dict[str, Floats]:
        """Return views of the weights without their padding, by their names in a model."""
        w = self.w
        return {"hidden": w.hidden[:, : w.units], "output": w.output[:, : w.units], "bias": w.bias}

    def chances(self, states: States) -> Floats:
        cells = states if self.knots is None else self.game.rules.inputs(states)
        cells, white = np.ascontiguousarray(cells, np.int8), np.zeros(len(states), np.int8)
        at_least = np.empty((len(states), len(self.w.bias)), np.float32)
        room = Activations.of(self.w, self.inputs, min(len(states), _BLOCK))
        for at in range(0, len(states), _BLOCK):
            colours = white[at : at + _BLOCK]
            forward(self.w, self.inputs, colours, cells[at:], room)
            at_least[at : at + _BLOCK] = room.v[: len(colours)]
        # Separate sigmoids need not be in order, as chances of "at least" must be.
        ordered = np.maximum.accumulate(at_least, axis=1)
        return np.diff(ordered, prepend=np.float32(0), append=np.float32(1))


class TdGammon(Learner):
    """Tesauro's TD-Gammon of 1992: sigmoid units, and online TD(λ) with eligibility traces."""

    Options = TdGammonSettings
    settings: TdGammonSettings
    route = "online self-play with eligibility traces"

    @classmethod
    def for_task(cls, task: Task) -> type[Learner]:
        if not (isinstance(task, Game) and task.players == 2):
            raise InputError(
                f"td-gammon needs the rules of a game for two. For {task.name}, "
                f"use {task.default_learner}."
            )
        return cls

    @classmethod
    def plan(
        cls, task: Task, given: Mapping[str, Any], budget: Budget | None, workers: int
    ) -> tuple[TdGammonSettings, Budget]:
        assert isinstance(task, Game)
        # Dice explore by themselves, and their noise calls for small steps.
        usual = {} if task.has_dice else {"epsilon": 0.6 if is_tiny(task) else 0.3, "alpha": 0.3}
        settings = configure(TdGammonSettings, "td-gammon", usual, given)
        return settings, budget or Budget(45, "seconds")

    @classmethod
    def load(cls, task: Task, model: Model, options: Mapping[str, Any]) -> SigmoidPlayer:
        assert isinstance(task, Game)
        units = configure(TdGammonSettings, "td-gammon", model.settings).layers
        return SigmoidPlayer(task, configure(SearchOptions, "model", options), units, model)

    def __init__(self, task: Task, settings: Any, run: Run, cluster: str | None = None) -> None:
        assert isinstance(task, Game)
        if cluster:
            raise InputError("td-gammon learns after every move, on one core. It takes no cluster.")
        super().__init__(task, settings, run)
        self.game, run.workers = task, 1
        self._start(SigmoidPlayer(task, SearchOptions(), settings.layers))
        self._play()  # compiles every kernel before the clock runs
        rng = np.random.default_rng(run.seed)
        for weights in self._player.weights().values():
            weights[:] = rng.uniform(-_INITIAL, _INITIAL, weights.shape)
        if (knots := self._player.knots) is not None:
            # With small weights a sigmoid is nearly linear, and is slow to learn any pattern.
            self._player.w.hidden[:] *= _SPREAD / _INITIAL / np.sqrt(len(knots))

    def restore(self, model: Model) -> None:
        if (units := model.settings.get("layers")) != self.settings.layers:
            raise InputError(f"That model has layers={units}, which resuming cannot change.")
        self._start(self.load(self.game, model, {}))

    def learn(self) -> None:
        run = self.run
        end = perf_counter() + (run.left if run.budget.unit == "seconds" else np.inf)
        for _ in range(min(1 + run.episodes // 20, _SLICE)):
            run.steps += self._play()
            run.episodes += 1
            if run.finished or self.stop.is_set() or perf_counter() > end:
                break
        if not all(np.abs(weights).max() < _LARGEST for weights in self._player.weights().values()):
            raise DivergedError("The weights have diverged. Train with a smaller alpha.")

    def tensors(self) -> Tensors:
        tensors: Tensors = {
            name: weights.copy() for name, weights in self._player.weights().items()
        }
        return tensors if self._player.knots is None else tensors | {"knots": self._player.knots}

    def _start(self, player: SigmoidPlayer) -> None:
        game, s, w, rules = self.game, self.settings, player.w, self.game.rules
        self._player, self._rng = player, np.random.default_rng([self.run.seed, self.run.episodes])
        most = 2 * game.max_moves  # so that rules which list too many are caught
        now, then = (Activations.of(w, player.inputs, positions) for positions in (1, most))
        rates = s.alpha, s.lambda_, s.gamma, s.epsilon
        self._net = Learning(*rates, player.inputs, w, Traces.of(w), now, then, w.bias.copy())
        width = player.inputs.rows.shape[2] + (len(game.start) if game.features_only else 0)
        self._position = Position(
            start=np.array(game.start, np.int8),
            odds=np.array([game.opening_odds, game.odds]),
            points=game.points,
            views=perspective.views(game),
            max_turns=game.max_turns,
            s=np.zeros((1, width), np.int8),
            colour=np.zeros(1, np.int8),
            after=np.empty((most, len(game.start)), np.int8),
            again=np.zeros(most, bool),
            cells=np.zeros((most, width), np.int8),
            colours=np.zeros(most, np.int8),
            outcomes=np.zeros(most, int),
        )
        self._functions = *rules.functions, rules.weigh, rules.features
        self._is_compiled = all(isinstance(function, Pointer) for function in self._functions)

    def _play(self) -> int:
        play = play_and_learn if self._is_compiled else uncompiled(play_and_learn)
        colour = self.run.episodes % 2  # each begins every other game
        if not (moves := play(*self._functions, self._position, self._net, colour, self._rng)):
            raise self.game.rules.broken(self._position.s[0, : len(self.game.start)])
        return moves
