"""How large a game the solver takes on, and how it learns early that a game is larger."""

from __future__ import annotations

from itertools import islice
from math import isqrt, sqrt
from typing import NamedTuple

from tdgame.core.errors import InputError
from tdgame.core.game import Game
from tdgame.jit.index import StateIndex
from tdgame.search.simulate import random_play

_PYTHON_SLOWDOWN = 50
_NARROW = 64  # cells. The limits are for states up to this size.
_WIDE_BYTES = 25  # wider states may take this much memory for each position of the limit
_WIDE_BATCH_BYTES = 2**26
_PROBED_TURNS = 30
# The repeats to expect in a game that is just at the limit. More give a sharper test, more slowly.
_REPEATS, _PYTHON_REPEATS = 150, 50


class TooLargeError(InputError):
    """The game has more positions or moves than the solver's limit."""


class Limit(NamedTuple):
    positions: int
    moves: int  # over all positions and rolls

    def for_game(self, game: Game) -> Limit:
        """Allow less of a game whose states take more memory, or whose rules are slow."""
        cells = len(game.start)
        share = 1 if cells <= _NARROW else _WIDE_BYTES / cells
        slowdown = 1 if game.rules.compiled else _PYTHON_SLOWDOWN
        return Limit(int(self.positions * share), int(self.moves * min(share, 1 / slowdown)))

    def refusal(self, game: Game) -> TooLargeError:
        return TooLargeError(
            f"{game.name} is too large to solve: the limit is {self.positions:,} positions with "
            f"{self.moves:,} moves among them. Learn it instead: {game.command('train')}"
        )


SMALL = Limit(2_000_000, 40_000_000)  # seconds: solved whenever it is needed
LARGE = Limit(10_000_000, 2_000_000_000)  # minutes and under 4 GiB: solved only by `solve`


def at_once(game: Game, decisions: int) -> int:
    """Return how many of these decisions to expand together, so that wide states fit in memory."""
    if len(game.start) <= _NARROW:
        return decisions
    return min(decisions, max(_WIDE_BATCH_BYTES // (game.max_moves * len(game.start)), 1))


def surely_exceeds(game: Game, positions: int) -> bool:
    """Tell whether a game has more positions than this, from some thousands of random games.

    This is the birthday problem: with only that many positions, n games would show about
    n² / (2 · positions) repeats or more at any one turn. Five standard deviations fewer is a
    chance below 10⁻⁶.
    """
    games = isqrt(2 * positions * (_REPEATS if game.rules.compiled else _PYTHON_REPEATS))
    for states in islice(random_play(game, at_once(game, games)), _PROBED_TURNS):
        expected = len(states) ** 2 / (2 * positions)
        if (too_few := expected - 5 * sqrt(expected)) < 0:
            break
        distinct = StateIndex(len(game.start), game.symmetries).add(states).max() + 1
        if len(states) - distinct < too_few:
            return True
    return False
