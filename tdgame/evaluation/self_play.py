"""Samples games in which one player takes every seat, and makes some of its moves at random."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tdgame.core import perspective
from tdgame.core.arrays import Bools, Floats, Ints
from tdgame.core.game import ONGOING, Game
from tdgame.core.moves import Moves
from tdgame.core.player import Player
from tdgame.evaluation.match import extend_hashes
from tdgame.evaluation.statistics import Estimate, margin, wilson_interval
from tdgame.search.simulate import fair_dice, from_start, simulate

LUCK_SKILL = 0.8  # perfect players leave everything to the dice, so luck is measured lower down
_MOST_GAMES = 20_000
_FIRST_GAMES, _BATCH = 64, 4000  # played at once; batches grow, since one game may be long
_COMPILED_MOVES, _PYTHON_MOVES = 3_000_000, 100_000  # to list, before a sample stops
_TURN_COST = 50  # in listed moves: what a turn costs however few games are left in its batch


class _Games(NamedTuple):
    """A row for each game."""

    points: Floats  # of each seat
    lengths: Ints
    finished: Bools
    hashes: Ints
    # The squares of the changes that the dice and the moves made to the mover's value, summed.
    by_dice: Floats
    by_moves: Floats


class Sample:
    """Games, and the intervals of what is measured in each of them."""

    def __init__(self, batches: Sequence[_Games], players: Sequence[int]) -> None:
        self.games = _Games(*map(np.concatenate, zip(*batches, strict=True)))
        self.distinct = len(np.unique(self.games.hashes))  # a repeated game adds no certainty
        self._players = np.repeat(players, [len(batch.hashes) for batch in batches])

    def share(self, shares: Floats) -> Estimate:
        mean = float(np.mean(shares))
        return self._widened(shares, *wilson_interval(mean, self.distinct), (0, 1))

    def mean(
        self, values: Floats | Ints, bounds: tuple[float, float] = (-np.inf, np.inf)
    ) -> Estimate:
        mean = float(np.mean(values))
        if self.distinct < 2:
            return Estimate(mean, None)
        half = float(margin(values) * np.sqrt(len(values) / self.distinct))
        return self._widened(values, mean - half, mean + half, bounds)

    def _widened(
        self, values: Floats | Ints, low: float, high: float, bounds: tuple[float, float]
    ) -> Estimate:
        """Players that were trained apart may disagree by more than the sampling error."""
        mean = float(np.mean(values))
        half = float(margin(np.bincount(self._players, values) / np.bincount(self._players)) or 0)
        low, high = min(low, mean - half), max(high, mean + half)
        return Estimate(mean, (max(low, bounds[0]), min(high, bounds[1])))


def sample_games(
    players: Sequence[Player],
    skill: float,
    temperature: float,
    games: int | None,
    rng: np.random.Generator,
) -> Sample:
    """Play `games`, or else as many as take a few seconds. The clock is not read."""
    game = players[0].game
    most_moves = np.inf if games else _COMPILED_MOVES if game.rules.compiled else _PYTHON_MOVES
    batches, numbers, played, listed = [], [], 0, 0
    while (left := (games or _MOST_GAMES) - played) and listed < most_moves:
        count = min(left, max(_FIRST_GAMES, played // 2), _BATCH)
        for number, player in enumerate(players[:count]):
            its_games = len(range(number, count, len(players)))
            policy = _SkilledPolicy(player, skill, temperature, its_games, rng)
            batches.append(_play(game, policy, its_games, rng))
            numbers.append(number)
            listed += policy.listed
        played += count
    return Sample(batches, numbers)


def _play(game: Game, policy: _SkilledPolicy, count: int, rng: np.random.Generator) -> _Games:
    points, finished = np.zeros((count, game.players)), np.zeros(count, bool)
    lengths, hashes = np.zeros((2, count), np.int64)
    for turn in simulate(game, from_start(game, count), [policy], fair_dice(rng)):
        lengths[turn.games] += 1
        extend_hashes(hashes, turn.games, turn)
        if len(over := np.flatnonzero(turn.played.outcome != ONGOING)):
            ended = turn.played.one_each(over)
            seats = (turn.seats[over, np.newaxis] + np.arange(game.players)) % game.players
            points[turn.games[over, np.newaxis], seats] = perspective.final_points(game, ended)
            finished[turn.games[over]] = True
    return _Games(points, lengths, finished, hashes, policy.by_dice, policy.by_moves)


class _SkilledPolicy:
    """Plays a share of its moves well, and keeps the account of luck for a batch of games."""

    def __init__(
        self, player: Player, skill: float, temperature: float, games: int, rng: np.random.Generator
    ) -> None:
        self._player, self._skill, self._temperature, self._rng = player, skill, temperature, rng
        self.by_dice, self.by_moves = np.zeros((2, games))
        self.listed = 0

    def __call__(self, moves: Moves, games: Ints, turn: int) -> Ints:
        game, rng = self._player.game, self._rng
        self.listed += len(moves.after) + _TURN_COST * game.rules.compiled
        if not self._skill:
            return moves.random(rng)
        values = self._player.score(moves, rng).values
        best = moves.best(values + self._temperature * rng.gumbel(size=len(values)))
        rows = np.where(rng.random(len(games)) < self._skill, best, moves.random(rng))
        if self._skill == LUCK_SKILL and game.has_dice:
            assert moves.states is not None
            rolls = game.throw(rng.random(len(games)), turn == 0, moves.states)
            otherwise = best_values(self._player, game.rules.expand(moves.states, rolls), rng)
            # Half the squared difference of two independent throws estimates their variance.
            self.by_dice[games] += (values[best] - otherwise) ** 2 / 2
            self.by_moves[games] += (values[best] - values[rows]) ** 2
        return rows


def best_values(player: Player, moves: Moves, rng: np.random.Generator) -> Floats:
    return np.maximum.reduceat(player.score(moves, rng).values, moves.first[:-1])
