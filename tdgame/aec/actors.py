"""Agents in someone else's environment, and matches between them."""

from __future__ import annotations

import hashlib
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from gymnasium import spaces

from tdgame.aec.external import Chooser, ExternalGame, TimeStep
from tdgame.core.agent import Agent
from tdgame.core.errors import InputError
from tdgame.evaluation.match import Match


class Actor(Agent):
    """Acts in a `ExternalGame`."""

    def __init__(self, game: ExternalGame, options: Any) -> None:
        super().__init__(game, options)
        self.game, self._needs_info = game, game.masks_in_info
        self.rng = np.random.default_rng()  # for `act`; every other caller brings its own

    @abstractmethod
    def choose(self, timestep: TimeStep, rng: np.random.Generator) -> int:
        """Return one of the legal actions."""

    def act(self, observation: Any, info: Mapping[str, Any] | None = None) -> int:
        """Pass `info` too if the environment keeps its action_mask there."""
        game = self.game
        try:
            fits = len(game.flatten(observation)) == spaces.flatdim(game.space)
            legal = game.legal(observation, info or {})
        except (LookupError, TypeError, ValueError):
            fits = False
        if not fits:
            raise InputError(f"That is not an observation of {game.name}. Take it from env.last().")
        if self._needs_info and "action_mask" not in (info or {}):
            raise InputError(
                f"{game.name} lists its legal actions in info: act(observation, info)."
            )
        if not legal:
            raise InputError("There is no move to make: it is not this player's turn.")
        return self.choose(TimeStep(observation, info or {}, legal), self.rng)


class RandomActor(Actor):
    def choose(self, timestep: TimeStep, rng: np.random.Generator) -> int:
        return timestep.legal[int(rng.random() * len(timestep.legal))]


def chooser(agent: Agent, rng: np.random.Generator) -> Chooser:
    """Seat any agent."""

    def choose(timestep: TimeStep) -> int | None:
        if timestep.over:
            return None
        return (
            agent.choose(timestep, rng)
            if isinstance(agent, Actor)
            else agent.act(timestep.observation)
        )

    return choose


def play_pairs(
    game: ExternalGame,
    a: Agent,
    b: Agent,
    games: int,
    seed: int | Sequence[int] | None = None,
    *,
    record: bool = False,
) -> Match:
    """Play pairs of games, each pair from one seed. `a` has the first seat in the first."""
    rng, pairs = np.random.default_rng(seed), -(-games // 2)
    points, prints = np.zeros((pairs, 2)), np.zeros((pairs, 2), np.int64)
    episodes = []
    for pair, shared in enumerate(rng.integers(2**31, size=pairs).tolist()):
        for swapped, agents in enumerate([(a, b), (b, a)]):
            digest = hashlib.blake2b(digest_size=7)
            choosers = [partial(_witnessed, game, chooser(x, rng), digest) for x in agents]
            episodes.append(episode := game.play(choosers, shared))
            points[pair, swapped] = -episode.points if swapped else episode.points
            prints[pair, swapped] = int(digest.hexdigest(), 16)
    plays = [[action for _, action in episode.actions] for episode in episodes if record]
    cut_off = sum(episode.cut_off for episode in episodes)
    return Match(points, prints, float(np.abs(points).max()) or 1.0, cut_off, plays)


def _witnessed(game: ExternalGame, choose: Chooser, digest: Any, timestep: TimeStep) -> int | None:
    """Games differ by their deals as well as by their actions."""
    action = choose(timestep)
    seen = b"" if timestep.over else game.flatten(timestep.observation).tobytes()
    digest.update(seen + f"{action} {timestep.reward}".encode())
    return action
