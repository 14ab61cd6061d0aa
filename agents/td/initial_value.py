"""The value function that a run starts from, shaped by what random play shows of the game."""

from functools import cache
from itertools import islice

import numpy as np

from tdgame.agents.values import pruning
from tdgame.agents.values.encoding import find_knots, mark_knots
from tdgame.agents.values.network import Network
from tdgame.agents.values.network_value import NetworkValue
from tdgame.agents.values.table_value import TableValue
from tdgame.agents.values.value_function import ValueFunction
from tdgame.core.arrays import States
from tdgame.core.game import Game
from tdgame.search.simulate import random_play

from .settings import TdSettings

_EXPLORING_STARTS = 500  # drawn to find the range of each input
_MOST_SQUARED = 2  # layers; each doubles the power to which an input is raised


def initial_value(game: Game, settings: TdSettings, seed: int) -> ValueFunction:
    if not (hidden := settings.hidden):
        return TableValue(game)
    (states, moves_a_decision), rng = _random_play_statistics(game), np.random.default_rng(seed)
    if game.knots:
        knots = mark_knots(game.knots)
    else:
        starts = [game.practice(rng) for _ in range(_EXPLORING_STARTS if settings.practice else 0)]
        knots = find_knots(game.rules.inputs(np.vstack([states, *starts])))
    squared = min(_MOST_SQUARED, len(hidden) - 1)
    network, pruner = Network(knots, hidden, len(game.outcomes), squared), None
    network.randomise(rng)
    if moves_a_decision >= pruning.WORTHWHILE and game.players == 2:
        pruner = Network(knots[: len(game.start)], pruning.HIDDEN, 1)
        pruner.randomise(rng)
    return NetworkValue(game, network, pruner, settings.batch)


@cache
def _random_play_statistics(game: Game) -> tuple[States, float]:
    """Return positions from random games, and the mean number of moves in a decision."""
    states = np.concatenate(list(islice(random_play(game, 200), 300)))
    rng = np.random.default_rng(0)
    some = rng.choice(states, 1000)
    moves = game.rules.expand(some, game.throw(rng.random(len(some)), states=some))
    return states, len(moves.after) / len(some)
