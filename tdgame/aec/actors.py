"""Agents in someone else's environment."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Mapping
from typing import Any

import numpy as np

from tdgame.aec.episode import Chooser, TimeStep
from tdgame.aec.external import ExternalGame
from tdgame.core.agent import Agent
from tdgame.core.errors import InputError
from tdgame.plugins.act import ActAgent


class Actor(Agent):
    """Acts in an `ExternalGame`."""

    def __init__(self, game: ExternalGame, options: Any) -> None:
        super().__init__(game, options)
        self.game, self._needs_info = game, game.masks_in_info
        self.needs_seat = not game.seats.alike  # whether its choice depends on the seat
        self.rng = np.random.default_rng()  # for `act`; every other caller brings its own

    @abstractmethod
    def choose(self, step: TimeStep, rng: np.random.Generator) -> int:
        """Return one of the legal actions."""

    def act(
        self, observation: Any, info: Mapping[str, Any] | None = None, agent: Any = None
    ) -> int:
        """Pass `info` if the action_mask is there, and the `agent`'s name if the seats differ."""
        game, info = self.game, info or {}
        seat = self._seat(observation, info, agent)
        if self._needs_info and "action_mask" not in info:
            raise InputError(
                f"{game.name} lists its legal actions in info: act(observation, info)."
            )
        if not (legal := game.seats.legal(seat, observation, info)):
            raise InputError("There is no move to make: it is not this player's turn.")
        return self.choose(TimeStep(observation, info, legal, seat), self.rng)

    def _seat(self, observation: Any, info: Mapping[str, Any], agent: Any) -> int:
        game, names = self.game, self.game.seats.names
        if agent is not None and agent not in names:
            raise InputError(f"The agents of {game.name} are {names}, not {agent!r}.")
        named = [seat for seat, name in enumerate(names) if agent in (None, name)]
        fitting = (seat for seat in named if game.seats.fits(seat, observation, info))
        if (seat := next(fitting, None)) is None:
            raise InputError(f"That is not an observation of {game.name}. Take it from env.last().")
        if not self.needs_seat or next(fitting, None) is None:
            return seat
        if (mover := game.seat_observing(observation)) is None:
            raise InputError(
                f"An observation of {game.name} does not show whose turn it is. "
                "Name the player: act(observation, info, agent)."
            )
        return mover


class RandomActor(Actor):
    def choose(self, step: TimeStep, rng: np.random.Generator) -> int:
        return step.legal[int(rng.random() * len(step.legal))]


def chooser(agent: Agent, rng: np.random.Generator) -> Chooser:
    """Seat any agent."""

    def choose(step: TimeStep) -> int | None:
        if step.over:
            return None
        if isinstance(agent, Actor):
            return agent.choose(step, rng)
        if isinstance(agent, ActAgent):
            return agent.act(step.observation, step.info)
        return agent.act(step.observation)

    return choose
