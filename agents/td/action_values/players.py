"""The agents that play by action values."""

from functools import cache
from typing import Any

import numpy as np

from tdgame.aec.actors import Actor
from tdgame.aec.episode import TimeStep
from tdgame.aec.external import ExternalGame
from tdgame.aec.game_env import GameEnv
from tdgame.core.arrays import Ints
from tdgame.core.controls import Move, Turn
from tdgame.core.game import Game
from tdgame.core.moves import Moves
from tdgame.core.player import Player
from tdgame.core.task import Task

from .pairs import Pairs


def stepped(task: Task) -> ExternalGame:
    """Return the task as an environment that is only stepped, even if its rules are known."""
    if isinstance(task, ExternalGame):
        return task
    return _through_environment(task)


@cache
def _through_environment(game: Game) -> ExternalGame:
    return ExternalGame(GameEnv(game), game.name)


class GreedyActor(Actor):
    def __init__(self, game: ExternalGame, options: Any, pairs: Pairs) -> None:
        super().__init__(game, options)
        self._pairs, self.needs_seat = pairs, pairs.by_seat

    def choose(self, step: TimeStep, rng: np.random.Generator) -> int:
        return self._pairs.best(step)


class ActionPlayer(Player):
    """Meets the other players of a game whose rules are known, though it does not use them."""

    holds_gil = True

    def __init__(self, game: Game, options: Any, pairs: Pairs) -> None:
        super().__init__(game, options)
        self._pairs = pairs

    def choose(self, moves: Moves, rng: np.random.Generator) -> Ints:
        controls, rows = self.game.controls, moves.first[:-1].copy()
        assert moves.states is not None and moves.rolls is not None
        for i, (state, roll) in enumerate(zip(moves.states, moves.rolls, strict=True)):
            move, span = self._finish(controls.begin(state, roll)), slice(*moves.first[i : i + 2])
            same = (moves.after[span] == move.after).all(axis=1) & (moves.again[span] == move.again)
            rows[i] += same.argmax()
        return rows

    def act(self, observation: Any) -> int:
        turn, _ = self.game.controls.checked(observation)
        return self._best(turn)

    def _finish(self, turn: Turn | Move) -> Move:
        while isinstance(turn, Turn):
            turn = self.game.controls.step(turn, self._best(turn))
        return turn

    def _best(self, turn: Turn) -> int:
        controls = self.game.controls
        legal, mask = controls.legal(turn), np.zeros(controls.actions, np.int8)
        mask[legal] = 1
        observation = {"observation": controls.observe(turn), "action_mask": mask}
        return self._pairs.best(TimeStep(observation, {}, legal))
