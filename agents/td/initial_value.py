"""The value function that a run starts from, shaped by what random play shows of the game."""

import numpy as np

from tdgame.agents.values import pruning
from tdgame.agents.values.encoding import knots_for
from tdgame.agents.values.network import Network
from tdgame.agents.values.network_value import NetworkValue, inputs
from tdgame.agents.values.patterns import NO_PATTERNS, find_patterns
from tdgame.agents.values.table_value import TableValue
from tdgame.agents.values.value_function import ValueFunction
from tdgame.core.game import Game
from tdgame.search.simulate import branching_factor, score_scale

from .settings import TdSettings

_EXPLORING_STARTS = 500  # drawn to find the range of each input
_MOST_SQUARED = 2  # layers; each doubles the power to which an input is raised


def initial_value(game: Game, settings: TdSettings, seed: int) -> ValueFunction:
    if not (hidden := settings.hidden):
        return TableValue(game)
    rng = np.random.default_rng(seed)
    draws = _EXPLORING_STARTS if settings.practice and not game.knots else 0
    knots = knots_for(game, [game.practice(rng) for _ in range(draws)])
    knots = knots[: inputs(game, settings.design, game.start[np.newaxis]).shape[1]]
    squared = min(_MOST_SQUARED, len(hidden) - 1)
    layout = find_patterns(game, knots) if settings.patterns == "yes" else NO_PATTERNS
    network, pruner = Network(knots, hidden, len(game.outcomes), squared, layout), None
    network.randomise(rng)
    may_prune = settings.pruning == "yes" and game.players == 2
    if may_prune and branching_factor(game) >= pruning.WORTHWHILE:
        pruner = Network(knots[: pruning.cells_read(game)], pruning.HIDDEN, 1)
        pruner.randomise(rng)
    return NetworkValue(game, settings.design, network, pruner, score_scale(game))
