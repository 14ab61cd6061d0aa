"""Plays a Board's random games with every move tried both compiled and in Python."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tdgame.board import comparison
from tdgame.board.compiled import DIFFERS
from tdgame.board.game import BoardGame
from tdgame.board.sample import Sample
from tdgame.core.arrays import State
from tdgame.core.errors import InputError

_NOTATION_EVERY = 7  # turns, since it is slow


class Played(NamedTuple):
    turns: int
    scores: list[float] | None  # None if the game was cut off


def checked_games(game: BoardGame) -> Iterator[Played]:
    """Play without end, and raise InputError at the first fault."""
    for seed in range(1, 1 << 62):
        sample = Sample(game.setup, games=1, seed=seed, longest=game.max_turns)
        for number, (state, step, after) in enumerate(comparison.replay(game.interpreter, sample)):
            method = comparison.misplayed(game, state, step, after)
            if method := method or comparison.difference(game, state, step.roll):
                if not game.rules.compiled:
                    raise game.interpreter.unsteady(state, step.roll, step.moves)
                position = game.notation.write_position(state)
                raise game.setup.error(f"At {position}, {DIFFERS}.", method)
            if (seed + number) % _NOTATION_EVERY == 0:
                _check_notation(game, state, step.roll, after)
        yield Played(len(sample.steps), sample.steps[-1].scores)


def _check_notation(game: BoardGame, state: State, roll: int, after: State) -> None:
    notation = game.notation
    notation.draw(after)
    rows, name = game.rules.moves(state, roll).after, notation.write_move(state, roll, after)
    if not np.array_equal(rows[notation.read_move(state, roll, name)], after):
        raise InputError(f"Two moves are written {name} at {notation.write_position(state)}.")
