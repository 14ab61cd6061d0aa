"""Many games between two players at once, in pairs: the same dice, with the seats swapped."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from tdgame.core.arrays import Floats, Ints, State
from tdgame.core.game import ONGOING, Game
from tdgame.core.player import Player
from tdgame.jit.index import fingerprints

Z = 1.96  # standard errors to each side of a 95% interval
BATCH = 1024  # pairs at once: enough to hide Python, few enough for the processor's cache
_MIX = 1_000_003  # folds one hash into the next


class Play(NamedTuple):
    """One turn of a recorded game."""

    by_a: bool
    roll: int
    after: State


@dataclass
class Match:
    """Results from a's side. A row is a pair of games: a moves first in column 0, and b in 1."""

    points: Floats
    prints: Ints  # equal for games with the same rolls and moves
    stake: float  # the most that a game can be worth
    cut_off: int = 0  # games that reached the cap on turns, and count as draws
    plays: list[list[Any]] = field(default_factory=list)  # of each game, if recorded

    @classmethod
    def join(cls, parts: Sequence[Match]) -> Match:
        return cls(
            np.concatenate([part.points for part in parts]),
            np.concatenate([part.prints for part in parts]),
            max(part.stake for part in parts),
            sum(part.cut_off for part in parts),
            [plays for part in parts for plays in part.plays],
        )

    @property
    def games(self) -> int:
        return self.points.size

    @property
    def distinct_games(self) -> int:
        return len(np.unique(self.prints))

    @cached_property
    def distinct_pairs(self) -> int:
        """The size of the sample: the games of a pair share their luck, and repeats add nothing."""
        return len(np.unique(self.prints[:, 0] * _MIX + self.prints[:, 1]))

    @property
    def points_per_game(self) -> float:
        return float(self.points.mean())

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% interval of `points_per_game`."""
        mean, pairs = self.points_per_game, self.distinct_pairs
        # As in Wilson's interval, Z² imagined pairs of the best and the worst result join the
        # variance, so that a run of equal results is never taken for certainty.
        squares = pairs * self.points.mean(axis=1).var() + Z**2 * (self.stake**2 + mean**2)
        margin = Z * math.sqrt(squares / (pairs + Z**2) / pairs)
        return max(mean - margin, -self.stake), min(mean + margin, self.stake)


def play_match(
    game: Game,
    a: Player,
    b: Player,
    games: int,
    seed: int | Sequence[int] | None = None,
    *,
    openings: Ints | None = None,
    record: bool = False,
) -> Match:
    """Play `games`, rounded up to an even number.

    A row of `openings` numbers the moves that begin one pair's games, before the players take over.
    """
    pairs = -(-games // 2)
    book = np.empty((pairs, 0), int) if openings is None else openings
    dice, whim = np.random.default_rng(seed).spawn(2)
    batches = (book[at : at + BATCH] for at in range(0, pairs, BATCH))
    return Match.join([_play(game, a, b, batch, dice, whim, record) for batch in batches])


def _play(
    game: Game,
    a: Player,
    b: Player,
    book: Ints,
    dice: np.random.Generator,
    whim: np.random.Generator,
    record: bool,
) -> Match:
    count = 2 * len(book)
    states = np.tile(game.start, (count, 1))
    points, prints = np.zeros(count), np.zeros(count, np.int64)
    plays: list[list[Play]] = [[] for _ in range(count * record)]
    going, a_on_roll = np.arange(count), np.arange(count) % 2 == 0
    for turn in range(game.max_turns):
        rolls = game.throw(dice.random(len(book)), opening=turn == 0)
        sides, still_going = a_on_roll[going], []
        for player, sign, games in (a, 1, going[sides]), (b, -1, going[~sides]):
            if not len(games):
                continue
            thrown = rolls[games // 2]
            moves = game.rules.expand(states.take(games, axis=0), thrown)
            if turn < book.shape[1]:
                rows = moves.first[:-1] + book[games // 2, turn]
            else:
                rows = player.choose(moves, whim)
            states[games] = after = moves.after.take(rows, axis=0)
            prints[games] = prints[games] * _MIX + fingerprints(after) + thrown
            a_on_roll[games] = moves.again[rows] == (sign > 0)
            outcome = moves.outcome[rows]
            over = outcome != ONGOING
            points[games[over]] = sign * game.points[outcome[over]]
            still_going.append(games[~over])
            if record:
                for number, roll, state in zip(games, thrown, after, strict=True):
                    plays[number].append(Play(sign > 0, roll, state))
        going = np.concatenate(still_going)
        if not len(going):
            break
    stake = float(game.points[0])
    return Match(points.reshape(-1, 2), prints.reshape(-1, 2), stake, len(going), plays)
