"""The brief checks that a plugin game must pass before compiled code trusts it."""

from __future__ import annotations

import itertools
from contextlib import suppress
from functools import cache, partial

import numpy as np

from tdgame.core.arrays import State
from tdgame.core.errors import InputError
from tdgame.core.game import ONGOING, Game
from tdgame.plugins.validator import RuleError, Turn, Validator
from tdgame.search.simulate import random_play

_MOST_CELLS = 2**27  # of afterstates, so that a game with huge states is also checked briefly


@cache
def validate_game(game: Game) -> None:
    """Refuse a game that breaks the protocol within a few hundred random turns."""
    from tdgame.board.game import BoardGame
    from tdgame.board.plain import compile_game

    if isinstance(game, BoardGame):  # it has tried its rules already, and checks every call
        return
    turns = itertools.count()

    def stop_in_time(turn: Turn) -> None:
        if next(turns) * len(turn.state) * game.max_moves > _MOST_CELLS:
            raise StopIteration

    try:
        with suppress(StopIteration):
            Validator(game).play(10, 300, stop_in_time)
    except RuleError as fault:
        raise InputError(f"{game.argument}: {fault} See: {game.command('check')}") from fault
    if game.rules.compiled:
        game.notation.try_position = partial(validate_position, game)
    else:
        compile_game(game)


def validate_position(game: Game, state: State) -> None:
    """If a cell is outside its usual range, try the position in Python, which checks bounds."""
    low, high = _usual_cells(game)
    if ((low <= state) & (state <= high)).all():
        return
    try:
        validator = Validator(game)
        if validator.outcome(state) == ONGOING:
            for roll in range(len(game.rolls)):
                for after in validator.moves(state, roll).after:
                    validator.outcome(after)
    except RuleError as fault:
        raise InputError(f"That is not a position of {game.name}: {fault}") from fault


@cache
def _usual_cells(game: Game) -> tuple[State, State]:
    states = np.concatenate(list(random_play(game, 200)))
    return states.min(axis=0), states.max(axis=0)
