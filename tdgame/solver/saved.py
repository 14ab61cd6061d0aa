"""Solutions as model files. One that is loaded must still fit the game's rules."""

from weakref import WeakValueDictionary

import numpy as np

from tdgame.core.arrays import Floats, States, Tensors
from tdgame.core.errors import InputError
from tdgame.core.game import Game
from tdgame.jit.index import MISSING
from tdgame.search.simulate import random_play
from tdgame.solver.limits import LARGE
from tdgame.solver.solver import MARGIN, Solver
from tdgame.storage.model import Model

_just_solved: WeakValueDictionary[Game, Floats] = WeakValueDictionary()  # these need no check


def to_model(solver: Solver) -> Model:
    values = _just_solved[solver.game] = solver.values[: len(solver.index)]
    tensors: Tensors = {"states": solver.index.states, "values": values}
    return Model.of(solver.game, "perfect", {}, tensors, None)


def from_model(game: Game, model: Model) -> Solver:
    states = model.tensor("states", np.int8, None, len(game.start))
    values = model.tensor("values", np.float64, len(states))
    saved = Solver(game, LARGE)
    saved.adopt(states, values)
    if _just_solved.get(game) is values:
        return saved
    if not saved.is_consistent_at(np.concatenate(list(random_play(game, 10)))):
        raise _misfit(game)
    # A built-in game does not change, but a user's may have been edited in a single position.
    return saved if type(game).__module__.startswith("tdgame.games.") else _verified(saved)


def _verified(saved: Solver) -> Solver:
    """Solve the game again from the saved values. If they are right, that takes one sweep."""
    game = saved.game

    def saved_values(states: States) -> Floats:
        numbers = saved.index.find(states)
        if (numbers == MISSING).any():
            raise _misfit(game)
        return saved.values[numbers]

    solver = Solver(game, LARGE, guess=saved_values)
    solver.solve_from(game.start[np.newaxis])
    values = solver.values[: len(solver.index)]
    if not np.allclose(values, saved_values(solver.index.states), atol=MARGIN):
        raise _misfit(game)
    saved.played_values = solver.played_values
    return saved.require_fit()


def _misfit(game: Game) -> InputError:
    return InputError(f"That solution does not fit the rules. Run: {game.command('solve')}")
