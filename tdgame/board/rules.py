"""A Board's rules on batches of positions."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from tdgame.board.comparison import make_room
from tdgame.board.inputs import write_inputs, write_view
from tdgame.core.arrays import Floats, Ints, State, States
from tdgame.core.errors import InputError
from tdgame.core.moves import Moves, Rules
from tdgame.jit.compiler import kernel

if TYPE_CHECKING:
    from tdgame.board.game import BoardGame


class BoardRules(Rules):
    """When compiled rules fail, Python plays the position again to name the author's line."""

    game: BoardGame

    def expand(self, states: States, rolls: Ints) -> Moves:
        while True:
            room = self.game.max_moves
            try:
                return super().expand(states, rolls)
            except InputError:
                if self.game.max_moves == room:
                    raise

    def inputs(self, states: States) -> States:
        inputs = np.empty((len(states), self.game.feature_count), np.int8)
        write_inputs(self.game.view, self._checked(states), inputs)
        return inputs

    @cached_property
    def features(self) -> Any:
        view = self.game.view

        def write(state: State, inputs: State) -> None:
            write_view(view, state, inputs)

        return self._passable(kernel(write), self._cell)

    def fill(self, function: Any, states: States, columns: int) -> Floats:
        rows = super().fill(function, states, columns)
        if np.isnan(rows).any():
            raise self.broken(states[np.isnan(rows).any(axis=1).argmax()])
        return rows

    def broken(self, state: State) -> InputError:
        game = self.game
        if not game.fallback.is_off:
            make_room(game, state)
        return InputError(
            f"{game.name} has more moves at {game.notation.write_position(state)} than random "
            f"games suggest. Put max_moves = {game.max_moves} in its class."
        )
