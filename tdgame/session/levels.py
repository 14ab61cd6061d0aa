"""Levels: an evaluator with noise on its values, so that it gives away a set share."""

from __future__ import annotations

from itertools import islice

import numpy as np

from tdgame.core.arrays import Bools, Floats, Ints, States
from tdgame.core.game import ONGOING
from tdgame.core.moves import Moves
from tdgame.core.player import Player
from tdgame.core.settings import Settings
from tdgame.cube.players import CubePlayer, cubeful
from tdgame.cube.table import Cubes
from tdgame.search import expectimax
from tdgame.search.evaluator import Evaluator
from tdgame.search.simulate import fair_dice, from_start, simulate

# What each level gives away, as a share of what random moves would. A share suits every game,
# where one amount of noise would wreck backgammon before it touched tic-tac-toe.
LEVELS = {"beginner": 0.3, "casual": 0.15, "intermediate": 0.07, "expert": 0.02, "best": 0.0}

_CUBE_NOISE = 0.5  # for each unit of that share, the deviation of its error in a position's equity
_PLAUSIBLE = 8  # even a beginner picks among only so many moves


class Fallible(Player):
    """Misjudges moves by a part of their spread, so it errs as people do: most on close calls."""

    def __init__(self, evaluator: Evaluator, level: str) -> None:
        super().__init__(evaluator.game, Settings())
        self.evaluator, self.name = evaluator, level.capitalize()
        self.noise = self._noise_that_loses(LEVELS[level])
        self.cube_noise = _CUBE_NOISE * LEVELS[level]

    def choose(self, moves: Moves, rng: np.random.Generator) -> Ints:
        values = expectimax.score(self.evaluator, moves, 0).values
        return _misjudged(moves, values, self.noise * rng.standard_normal(len(values)))

    def cubeful(self) -> CubePlayer:
        return _FallibleWithCube(self)

    def _noise_that_loses(self, share: float) -> float:
        moves, rng = _sample(self.evaluator, games=32), np.random.default_rng(0)
        values = expectimax.score(self.evaluator, moves, 0).values
        best = values[moves.best(values)].mean()
        target = share * (best - _means(moves, values).mean())
        errors = rng.standard_normal(len(values))
        low, high = 0.0, 4.0
        for _ in range(12):
            noise = (low + high) / 2
            loss = best - values[_misjudged(moves, values, noise * errors)].mean()
            low, high = (noise, high) if loss < target else (low, noise)
        return low


class _FallibleWithCube(CubePlayer):
    player: Fallible

    def choose(self, moves: Moves, cubes: Cubes, rng: np.random.Generator) -> Ints:
        values = cubeful(self.player.evaluator).score(moves, cubes).values
        return _misjudged(moves, values, self.player.noise * rng.standard_normal(len(values)))

    def doubles(self, states: States, cubes: Cubes) -> tuple[Bools, Bools]:
        """It misjudges a position the same way each time, and a double doubles the error."""
        found = cubeful(self.player.evaluator).decide(states, cubes)
        draws = [np.random.default_rng(list(state.tobytes())).standard_normal() for state in states]
        error = self.player.cube_noise * np.array(draws)
        take, drop = found.double_take + 2 * error, found.double_pass
        return found.may_double & (np.minimum(take, drop) > found.no_double + error), take <= drop


def _sample(player: Player, games: int) -> Moves:
    """Return the decisions of a few games, in which the player sometimes moves at random."""
    game, rng = player.game, np.random.default_rng(0)
    epsilon = 0.1 if game.has_dice else 0.3

    def policy(moves: Moves, games: Ints, turn: int) -> Ints:
        explores = rng.random(moves.decisions) < epsilon
        return np.where(explores, moves.random(rng), player.choose(moves, rng))

    turns = list(islice(simulate(game, from_start(game, games), [policy], fair_dice(rng)), 60))
    states, rolls = [turn.states for turn in turns], [turn.rolls for turn in turns]
    return game.rules.expand(np.concatenate(states), np.concatenate(rolls))


def _misjudged(moves: Moves, values: Floats, errors: Floats) -> Ints:
    """Return each decision's best row, after adding `errors` in units of its values' spread."""
    kept, rows = moves.shortlist(values, _PLAUSIBLE, np.inf)
    values, counts = values[rows], np.diff(kept.first)
    spread = np.sqrt(_means(kept, (values - _means(kept, values).repeat(counts)) ** 2))
    seen = values + errors[rows] * spread.repeat(counts)
    # Nobody overlooks that their best move wins on the spot.
    tops = kept.first[:-1]
    seen[tops[(kept.outcome[tops] != ONGOING) & (values[tops] > 0)]] = np.inf
    return rows[kept.best(seen)]


def _means(moves: Moves, values: Floats) -> Floats:
    means: Floats = np.add.reduceat(values, moves.first[:-1]) / np.diff(moves.first)
    return means
