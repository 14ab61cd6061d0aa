"""Matches in a PettingZoo game whose rules we do not know, one game at a time."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from tdgame.aec.episode import TimeStep
from tdgame.aec.external import ExternalGame
from tdgame.core.agent import Agent
from tdgame.core.arrays import Ints
from tdgame.evaluation.match import Match
from tdgame.evaluation.referee import Discipline, ForfeitError, Referee

_PROBES = 6  # random games, to learn how long a game is and whether it has chance
_LONGEST_OPENING = 8
_MOST_OPENINGS = 1000


def play_pairs(
    game: ExternalGame,
    a: Agent,
    b: Agent,
    games: int,
    seed: int | Sequence[int] | None = None,
    *,
    openings: Ints | None = None,
    record: bool = False,
    discipline: Discipline | None = None,
) -> Match:
    """Play pairs of games, each pair from one seed. `a` has the first seat in the first.

    A row of `openings` gives the places of the first actions among the legal ones.
    """
    rng, pairs = np.random.default_rng(seed), -(-games // 2)
    referees = [Referee(agent, discipline) for agent in (a, b)]
    points, hashes = np.zeros(2 * pairs), np.zeros(2 * pairs, np.int64)
    plays, cut_off = [], 0
    for number, shared in enumerate(rng.integers(2**31, size=pairs).repeat(2).tolist()):
        seated = referees[::-1] if number % 2 else referees
        opening = [] if openings is None else openings[number // 2].tolist()
        log = _Log(game)

        def choose(step: TimeStep) -> int | None:
            if step.over:
                return log.add(step, None)  # noqa: B023 - it is used within this pass of the loop
            if len(log.actions) < len(opening):  # noqa: B023
                return log.add(step, step.legal[opening[len(log.actions)] % len(step.legal)])  # noqa: B023
            return log.add(step, seated[step.seat].act(step, number, rng))  # noqa: B023

        with suppress(ForfeitError):
            episode = game.play([choose, choose], shared)
            points[number] = -episode.points if number % 2 else episode.points
            cut_off += episode.cut_off
        hashes[number] = log.hash()
        plays += [log.actions] * record
    stake = float(np.abs(points).max()) or 1.0
    for referee, sign in zip(referees, (-1, 1), strict=True):
        points[list(referee.faults)] = sign * stake
    match = Match(points.reshape(-1, 2), hashes.reshape(-1, 2), stake, cut_off, plays)
    return match.refereed_by(referees)


def random_openings(game: ExternalGame, count: int, rng: np.random.Generator) -> Ints:
    """Return `count` rows of random first actions, or empty rows if chance varies the games.

    They are as short as they can be while nearly all differ, and at most a third of a game.
    """
    turns = 0
    for policy in range(_PROBES // 2):
        (first, places), (second, _) = (_random_game(game, policy, 2 * policy + n) for n in (0, 1))
        if first != second:
            return np.empty((count, 0), int)
        turns += len(places)
    depth = min(max(turns // (_PROBES // 2) // 3, 1), _LONGEST_OPENING)
    seeds = rng.integers(2**31, size=min(2 * count, _MOST_OPENINGS)).tolist()
    lines = [_random_game(game, seed, 0, depth + 1)[1] for seed in seeds]
    lines = [line for line in lines if len(line) > depth]  # the game goes on after them
    distinct: list[tuple[int, ...]] = [()]
    for length in range(1, depth + 1):
        if len(distinct) < 0.9 * count and lines:
            distinct = list(dict.fromkeys(tuple(line[:length]) for line in lines))
    return np.array(distinct, int)[np.arange(count) % len(distinct)]


def _random_game(
    game: ExternalGame, policy: int, seed: int, most: int = 0
) -> tuple[int, list[int]]:
    """Return its hash and the places of its actions. With `most`, stop after so many."""
    rng, log, places = np.random.default_rng(policy), _Log(game), list[int]()

    def choose(step: TimeStep) -> int | None:
        if step.over:
            return log.add(step, None)
        places.append(int(rng.integers(len(step.legal))))
        if len(places) == most:
            raise ForfeitError
        return log.add(step, step.legal[places[-1]])

    with suppress(ForfeitError):
        game.play([choose, choose], seed)
    return log.hash(), places


class _Log:
    """One game's actions, and a hash that also tells games apart by their deals."""

    def __init__(self, game: ExternalGame) -> None:
        self._game, self._digest = game, hashlib.blake2b(digest_size=7)
        self.actions: list[Any] = []

    def add(self, step: TimeStep, action: int | None) -> int | None:
        if action is not None:
            self.actions.append(int(action))
            self._digest.update(self._game.seats.flatten(step.observation, step.seat).tobytes())
        self._digest.update(f"{action} {step.reward}".encode())
        return action

    def hash(self) -> int:
        return int(self._digest.hexdigest(), 16)
