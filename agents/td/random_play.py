"""What the rules alone show of a game, to choose its defaults by."""

from functools import cache
from itertools import islice
from typing import NamedTuple

import numpy as np

from tdgame.core.arrays import States
from tdgame.core.game import Game
from tdgame.search.simulate import random_play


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
