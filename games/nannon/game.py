"""Nannon as a game."""

from functools import cached_property
from pathlib import Path

import numpy as np

from tdgame.core.arrays import Floats, States
from tdgame.core.game import Game, Outcome, Roll

from . import rules
from .controls import NannonControls
from .notation import NannonNotation


class Nannon(Game):
    """A tiny backgammon: six spots, three checkers a side and one die."""

    name = "nannon"
    start = np.array([0, -1, 1, 1, 0, 0, -1, -1, 1, 0], np.int8)
    max_moves = rules.CHECKERS
    outcomes = (
        Outcome("win gammon", 2),
        Outcome("win", 1),
        Outcome("loss", -1),
        Outcome("lose gammon", -2),
    )
    # The opening roll is the difference of two unequal dice.
    rolls = tuple(Roll(str(die), 1, 6 - die) for die in range(1, 7))
    knots = ((-3, -2, -1, 0),) * 2 + ((-1, 0, 1),) * rules.SPOTS + ((0, 1, 2, 3),) * 2
    moves = staticmethod(rules.moves)
    outcome = staticmethod(rules.outcome)
    web_board = Path(__file__).with_name("board.js")

    def exclude_outcomes(self, states: States, chances: Floats) -> None:
        """A side that has a checker safe cannot lose a gammon."""
        for safe, gammon, single in (rules.THEIR_SAFE, 0, 1), (rules.OWN_SAFE, 3, 2):
            excluded = chances[:, gammon] * (states[:, safe] != 0)
            chances[:, single] += excluded
            chances[:, gammon] -= excluded

    @cached_property
    def notation(self) -> NannonNotation:
        return NannonNotation(self)

    @cached_property
    def controls(self) -> NannonControls:
        return NannonControls(self)
