"""The brief checks that a plugin game must pass before compiled code trusts it."""

from __future__ import annotations

from functools import cache, partial

import numpy as np

from tdgame.core.arrays import State
from tdgame.core.errors import InputError
from tdgame.core.game import ONGOING, Game
from tdgame.plugins.inspection import Fault, Inspector
from tdgame.search.simulate import random_play


@cache
def vet_game(game: Game) -> None:
    """Refuse a game that breaks the protocol within a few hundred random turns."""
    from tdgame.board.game import BoardGame

    if isinstance(game, BoardGame):  # it has tried its rules already, and checks every call
        return
    try:
        Inspector(game).play(games=10, turns=300)
    except Fault as fault:
        raise InputError(f"{game.argument}: {fault} See: tdgame check {game.argument}") from fault
    if game.rules.compiled:
        game.notation.try_position = partial(vet_position, game)


def vet_position(game: Game, state: State) -> None:
    """Try a position with an unheard-of cell in Python, which checks bounds, and refuse a fault."""
    low, high = _usual_cells(game)
    if ((low <= state) & (state <= high)).all():
        return
    try:
        inspector = Inspector(game)
        if inspector.outcome(state) == ONGOING:
            for roll in range(len(game.rolls)):
                for after in inspector.moves(state, roll).after:
                    inspector.outcome(after)
    except Fault as fault:
        raise InputError(f"That is not a position of {game.name}: {fault}") from fault


@cache
def _usual_cells(game: Game) -> tuple[State, State]:
    states = np.concatenate(list(random_play(game, 200)))
    return states.min(axis=0), states.max(axis=0)
