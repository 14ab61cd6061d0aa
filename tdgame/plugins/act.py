"""Agents that decide one position at a time, such as a plain function `act(observation)`."""

from __future__ import annotations

import copy
import inspect
import operator
import reprlib
from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from tdgame.core.agent import Agent
from tdgame.core.arrays import Ints
from tdgame.core.controls import Controls, Turn
from tdgame.core.errors import IllegalMoveError, InputError
from tdgame.core.game import Game
from tdgame.core.moves import Moves
from tdgame.core.player import Player
from tdgame.core.settings import Settings
from tdgame.core.task import Task
from tdgame.plugins.tracebacks import explain


class SerialPlayer(Player):
    """Takes a batch of decisions one by one, so that a fault in one need not spoil the others."""

    holds_gil = True

    @abstractmethod
    def decide(self, moves: Moves, decision: int) -> int:
        """Return the number of the move to play among those of one decision, from 0."""

    def use(self, rng: np.random.Generator) -> None:
        """Take the random numbers for the next decisions from here."""

    def choose(self, moves: Moves, rng: np.random.Generator) -> Ints:
        rows = moves.first[:-1].copy()
        self.use(rng)
        try:
            for decision in np.flatnonzero(np.diff(moves.first) > 1).tolist():
                rows[decision] += self.decide(moves, decision)
        except (Exception, SystemExit) as error:  # the user's code can fail in any way
            raise InputError(f"The agent {self.name} failed: {explain(error)}") from error
        return rows


class ActPlayer(SerialPlayer):
    """Plays a `Game` by showing a function what the game's PettingZoo environment would."""

    def __init__(self, game: Game, act: Callable[..., Any]) -> None:
        super().__init__(game, Settings())
        self.function, self._ask = act, _with_info(act)
        self._takes_one_action = type(game.controls).step is Controls.step

    def act(self, observation: Any) -> int:
        action: int = self._ask(observation, {})
        return action

    def use(self, rng: np.random.Generator) -> None:
        owner: Any = getattr(self.function, "__self__", None)
        if isinstance(owner, Agent):
            vars(owner)["rng"] = rng

    def decide(self, moves: Moves, decision: int) -> int:
        assert moves.states is not None and moves.rolls is not None
        controls = self.game.controls
        turn = controls.begin(moves.states[decision], int(moves.rolls[decision]))
        while True:
            legal, mask = controls.legal(turn), bytearray(controls.actions)
            for action in legal:
                mask[action] = 1
            seen = {"observation": controls.observe(turn), "action_mask": np.frombuffer(mask, "i1")}
            number = place_of(self._ask(seen, {}), legal)
            if self._takes_one_action:
                return number
            if not isinstance(result := controls.step(turn, legal[number]), Turn):
                after = moves.after[moves.first[decision] : moves.first[decision + 1]]
                return int((after == result.after).all(axis=1).argmax())
            turn = result


class ActAgent(Agent):
    """The same function in a task that can only be stepped."""

    holds_gil = True

    def __init__(self, task: Task, act: Callable[..., Any]) -> None:
        super().__init__(task, Settings())
        self.function, self._ask = act, _with_info(act)

    def act(self, observation: Any, info: Mapping[str, Any] | None = None) -> int:
        try:
            action: int = self._ask(*copy.deepcopy((observation, info or {})))
        except (Exception, SystemExit) as error:  # the user's code can fail in any way
            raise InputError(f"The agent {self.name} failed: {explain(error)}") from error
        return action


def from_function(task: Task, act: Callable[..., Any]) -> Agent:
    agent = ActPlayer(task, act) if isinstance(task, Game) else ActAgent(task, act)
    agent.name = getattr(act, "__name__", "act")
    return agent


def seated(agent: Agent, task: Task) -> Agent:
    """Return the agent in the form that the task needs: a `Game` takes only a Player."""
    if isinstance(agent, Player) or not isinstance(task, Game):
        return agent
    player = ActPlayer(task, agent.act)
    player.name, player.model, player.file = agent.name, agent.model, agent.file
    player.options = agent.options
    return player


def class_of(act: Callable[..., Any]) -> type[Agent]:
    """Return an agent class for a file's function, as the registry has for any other agent."""

    class Act(ActAgent):
        @classmethod
        def create(cls, task: Task, options: Mapping[str, Any]) -> Agent:
            if options:
                raise InputError(
                    f"A function act takes no settings. Leave out {', '.join(options)}."
                )
            return from_function(task, act)

    return Act


def place_of(action: Any, legal: Sequence[int]) -> int:
    """Return an action's place among the legal ones, or refuse it."""
    try:
        return legal.index(operator.index(action))
    except (TypeError, ValueError):
        shown = action.item() if isinstance(action, np.generic) else action
        raise IllegalMoveError(
            f"act returned {reprlib.repr(shown)}, and the legal actions are {_LIST.repr(legal)}."
        ) from None


def _with_info(act: Callable[..., Any]) -> Callable[[Any, Any], Any]:
    if "info" in inspect.signature(act).parameters:
        return lambda observation, info: act(observation, info=info)
    return lambda observation, info: act(observation)


_LIST = reprlib.Repr()
_LIST.maxlist = 20
