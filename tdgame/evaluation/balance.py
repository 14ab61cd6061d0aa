"""How balanced a game is, from games in which one player takes every seat."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tdgame.core.game import Game
from tdgame.core.player import Player
from tdgame.evaluation.self_play import LUCK_SKILL, Sample, best_values, sample_games
from tdgame.evaluation.statistics import Estimate
from tdgame.search.simulate import from_start

SKILLS = 0.0, 0.5, 0.8, 1.0  # the share of moves that the player chooses; the rest are random
# Softmax temperatures. Perfect players only break ties at random. Without dice, trained ones would
# replay one game, so they also vary among moves of nearly the same value.
_TIES, _VARIETY = 1e-6, 0.02


@dataclass
class Level:
    """What happens among players of one skill."""

    skill: float
    seats: list[Estimate]  # each one's share of the wins; those who tie share a win
    draws: Estimate  # the share of games with more than one winner
    length: Estimate  # in moves, counting every player's
    score: Estimate | None  # of a lone player
    games: int
    distinct_games: int
    cut_off: int  # at the cap on turns; they count as draws

    def as_json(self) -> dict[str, Any]:
        seats = [{"share": s.mean, "interval": s.interval and list(s.interval)} for s in self.seats]
        estimates = _flat(draws=self.draws, length=self.length, score=self.score)
        return vars(self) | {"seats": seats} | estimates


@dataclass
class Variant:
    options: dict[str, Any]
    solved: bool
    levels: list[Level]  # from random play to the best
    luck: Estimate  # the dice's share of the swings in a player's prospects
    against_random: float | None = None  # the share of games that trained players win

    @property
    def best(self) -> Level:
        return self.levels[-1]

    def as_json(self) -> dict[str, Any]:
        levels = [level.as_json() for level in self.levels]
        best = {key: value for key, value in levels[-1].items() if key != "skill"}
        about: dict[str, Any] = {"options": self.options, "solved": self.solved}
        about["against_random"] = self.against_random
        return about | best | _flat(luck=self.luck) | {"levels": levels}


@dataclass
class Balance:
    game: str
    seed: int
    variants: list[Variant]

    def as_json(self) -> dict[str, Any]:
        return vars(self) | {"variants": [variant.as_json() for variant in self.variants]}


def measure(
    players: Sequence[Player], options: dict[str, Any], solved: bool, games: int | None, seed: int
) -> Variant:
    """Measure a game at each skill, with one perfect player or with several trained apart."""
    game, levels, luck = players[0].game, [], _exactly(0)
    temperature = _TIES if solved or game.has_dice else _VARIETY
    for number, skill in enumerate(SKILLS):
        rng = np.random.default_rng([seed, number])
        sample = sample_games(players if skill else players[:1], skill, temperature, games, rng)
        levels.append(_level(game, skill, sample))
        if skill == LUCK_SKILL and game.has_dice:
            luck = _luck(sample)
    if solved:
        _make_exact(players[0], levels[-1])
    return Variant(options, solved, levels, luck)


def _level(game: Game, skill: float, sample: Sample) -> Level:
    points, lengths, finished, *_ = sample.games
    winners = points == points.max(axis=1, keepdims=True)
    tied = winners.sum(axis=1)
    seats, draws = [sample.share(won / tied) for won in winners.T], sample.share(tied > 1)
    score = None
    if game.players == 1:
        seats, draws, score = [_exactly(1)], _exactly(0), sample.mean(points[:, 0])
    counts = len(lengths), sample.distinct, int((~finished).sum())
    return Level(skill, seats, draws, sample.mean(lengths, (1, game.max_turns)), score, *counts)


def _luck(sample: Sample) -> Estimate:
    """Return the ratio of two means, with its interval by the delta method."""
    by_dice, swings = sample.games.by_dice, sample.games.by_dice + sample.games.by_moves
    if not swings.any():
        return _exactly(0)
    share = by_dice.sum() / swings.sum()
    return sample.mean(share + (by_dice - share * swings) / swings.mean(), (0, 1))


def _make_exact(player: Player, level: Level) -> None:
    """Replace the estimates that follow from the value of the start."""
    game = player.game
    start = from_start(game, 1)
    odds = game.opening_odds if (varying := game.odds_at(start)) is None else varying[0]
    (rolls,) = odds.nonzero()
    moves = game.rules.expand(start.repeat(len(rolls), axis=0), rolls)
    values = best_values(player, moves, np.random.default_rng(0))
    value = float(np.average(values, weights=odds[rolls]))
    if game.players == 1:
        level.score = _exactly(value)
    elif game.players == 2 and set(np.abs(game.points)) <= {0, 1}:  # a gammon is not two wins
        share = (1 + (value if game.has_dice else round(value))) / 2
        level.seats = [_exactly(share), _exactly(1 - share)]
        if not game.has_dice or (game.points.all() and not level.cut_off):
            level.draws = _exactly(not game.has_dice and share == 0.5)


def _exactly(value: float) -> Estimate:
    value = round(float(value), 6)
    return Estimate(value, (value, value))


def _flat(**estimates: Estimate | None) -> dict[str, Any]:
    """Write each estimate as a number, with its interval under the next key."""
    flat: dict[str, Any] = {}
    for key, found in estimates.items():
        flat[key] = found and found.mean
        flat[f"{key}_interval"] = found and found.interval and list(found.interval)
    return flat
