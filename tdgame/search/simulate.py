"""Plays many games side by side, from any starts. Self-play, matches and rollouts all use this."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import islice
from typing import NamedTuple, Self

import numpy as np

from tdgame.core import perspective
from tdgame.core.arrays import Floats, Ints, States
from tdgame.core.game import ONGOING, Game
from tdgame.core.moves import Moves
from tdgame.jit.compiler import kernel

# Given some decisions, the game of each and the number of the turn, it returns the rows to play.
Policy = Callable[[Moves, Ints, int], Ints]
# Given the games in play, it returns a random number from [0, 1) for each one's roll.
Dice = Callable[[Ints], Floats]


class Turn(NamedTuple):
    """One move in each of some games."""

    number: int  # from 0
    games: Ints  # their rows among the starts
    seats: Ints  # of the movers, where 0 is on roll at the start
    states: States  # before the move
    rolls: Ints
    played: Moves  # one for each game
    shifts: Ints  # see `perspective`


def simulate(
    game: Game,
    starts: States,
    policies: Sequence[Policy],
    dice: Dice,
    seating: Ints | None = None,
    *,
    opening: bool = True,
) -> Iterator[Turn]:
    """Yield each policy's moves in each turn, until every game is over or at `game.max_turns`.

    `seating[g, s]` is the policy that takes seat s in game g. Without it, the first takes all.
    `opening` says whether the first roll has the odds of a game's opening roll.
    """
    live = _Live(np.arange(len(starts)), np.zeros(len(starts), np.int8), starts)
    for number in range(game.max_turns):
        rolls, onward = game.throw(dice(live.games), opening and number == 0, live.states), []
        movers = None if seating is None else seating[live.games, live.seats]
        for index, policy in enumerate(policies):
            own, own_rolls = live, rolls
            if movers is not None:
                (rows,) = (movers == index).nonzero()
                own, own_rolls = live.take(rows), rolls[rows]
            if len(live.games) and not len(own.games):  # no games at all make one empty turn
                continue
            moves = game.rules.expand(own.states, own_rolls)
            played = moves.one_each(policy(moves, own.games, number))
            shifts = perspective.shifts(game, played)
            yield Turn(number, *own, own_rolls, played, shifts)
            after = _Live(own.games, (own.seats + shifts) % game.players, played.after)
            onward.append(after.take((played.outcome == ONGOING).nonzero()[0]))
        live = _Live.joined(onward)
        if not len(live.games):
            return


def fair_dice(rng: np.random.Generator) -> Dice:
    return lambda games: rng.random(len(games))


@kernel
def throw(odds: Floats, uniform: float) -> int:
    """`Game.throw` for one roll, in a kernel. A roll that has no chance never comes."""
    roll = 0
    for other in range(len(odds)):
        roll = other if odds[other] > 0 and uniform >= 0 else roll
        uniform -= odds[other]
    return roll


def from_start(game: Game, games: int) -> States:
    return np.tile(np.asarray(game.start, np.int8), (games, 1))


def random_play(game: Game, games: int) -> Iterator[States]:
    """Yield the positions of the unfinished games before each turn. They are the same each time."""
    return (turn.states for turn in _random_games(game, games))


@cache
def sample_states(game: Game) -> States:
    """Return the positions of 200 random games."""
    return np.concatenate(list(islice(random_play(game, 200), 300)))


@cache
def branching_factor(game: Game) -> float:
    """Return the mean number of moves that a decision has in random games."""
    rng = np.random.default_rng(0)
    some = rng.choice(sample_states(game), 1000)
    return len(game.rules.expand(some, game.throw(rng.random(len(some)), states=some)).after) / 1000


@cache
def score_scale(game: Game) -> float:
    """Return the size of a game's values, where a win or a loss between two players has 1.

    A share of the wins spans half as much. For a lone player it is the size of a random score.
    """
    if game.players > 1:
        return 1.0 if game.players == 2 else 0.5
    ended = [turn.played.after[turn.played.outcome != ONGOING] for turn in _random_games(game, 200)]
    scores = game.scores(np.concatenate(ended))
    return float(np.sqrt((scores**2).sum() / max(len(scores), 1))) or 1.0


def _random_games(game: Game, games: int) -> Iterator[Turn]:
    rng = np.random.default_rng(0)
    return simulate(game, from_start(game, games), [lambda m, *_: m.random(rng)], fair_dice(rng))


class _Live(NamedTuple):
    """Games in play."""

    games: Ints
    seats: Ints
    states: States

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return parts[0] if len(parts) == 1 else cls(*map(np.concatenate, zip(*parts, strict=True)))

    def take(self, rows: Ints) -> Self:
        return type(self)(self.games[rows], self.seats[rows], self.states.take(rows, axis=0))
