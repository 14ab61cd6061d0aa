"""What the rules alone show of a game, to choose its defaults by."""

from functools import cache
from itertools import islice
from typing import NamedTuple

import numpy as np

from tdgame.core.arrays import States
from tdgame.core.game import ONGOING, Game
from tdgame.core.index import StateIndex
from tdgame.core.playouts import random_play

_SMALL = 20_000  # positions; with more, a network learns faster than a table


class Survey(NamedTuple):
    states: States  # from random games
    moves_per_decision: float


@cache
def survey(game: Game) -> Survey:
    states = np.concatenate(list(islice(random_play(game, 200), 300)))
    rng = np.random.default_rng(0)
    some = rng.choice(states, 1000)
    moves = game.rules.expand(some, game.throw(rng.random(len(some))))
    return Survey(states, len(moves.after) / len(some))


@cache
def fits_a_table(game: Game) -> bool:
    """Count the positions, as far as it takes. Random play would miss those that need skill."""
    index, done = StateIndex(len(game.start), game.symmetries), 0
    index.add(game.start[np.newaxis])
    while done < len(index) <= _SMALL:
        end = min(done + 100, len(index))
        moves = game.rules.expand_all_rolls(index.at(np.arange(done, end)))
        index.add(moves.after[moves.outcome == ONGOING])
        done = end
    return len(index) <= _SMALL
