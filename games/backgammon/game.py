"""Backgammon, and the variants that differ from it only in how the checkers start."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from types import MappingProxyType

import numpy as np

from tdgame.core.arrays import Floats, State, States
from tdgame.core.game import Game, Outcome, Roll
from tdgame.core.moves import Moves

from . import bearoff, exploring_starts, race, rules
from .controls import BackgammonControls
from .features import FEATURE_COUNT, KNOTS, write_features
from .notation import BackgammonNotation


def starting_position(checkers: Mapping[int, int]) -> State:
    """Set up both sides from the number of checkers on each of one side's points."""
    own = np.zeros(rules.SIZE, np.int8)
    for point, count in checkers.items():
        own[point + 1] = count
    return own - own[::-1]


class Backgammon(Game):
    """Backgammon without the cube: a game is worth 1, 2 or 3 points."""

    name = "backgammon"
    start = starting_position({24: 2, 13: 5, 8: 3, 6: 5})
    max_moves = rules.MAX_PLAYS
    outcomes = (
        Outcome("win backgammon", 3),
        Outcome("win gammon", 2),
        Outcome("win", 1),
        Outcome("loss", -1),
        Outcome("lose gammon", -2),
        Outcome("lose backgammon", -3),
    )
    # Each player throws one die for the opening roll, so it is never a double.
    rolls = tuple(
        Roll(f"{high}{low}", 1, 0) if high == low else Roll(f"{high}{low}", 2)
        for high, low in rules.DICE
    )
    moves = staticmethod(rules.moves)
    outcome = staticmethod(rules.outcome)
    features = staticmethod(write_features)
    feature_count = FEATURE_COUNT
    knots = KNOTS
    web_board = Path(__file__).with_name("board.js")

    def practice(self, rng: np.random.Generator) -> State:
        is_full_set = self.start.clip(0).sum() == rules.CHECKERS
        return exploring_starts.position(rng) if is_full_set else self.start

    def correct(self, states: States, chances: Floats) -> None:
        bearoff.correct(states, chances)

    def tie_breaks(self, moves: Moves) -> Floats:
        return race.tie_breaks(moves)

    @cached_property
    def notation(self) -> BackgammonNotation:
        return BackgammonNotation(self)

    @cached_property
    def controls(self) -> BackgammonControls:
        return BackgammonControls(self)


class Nackgammon(Backgammon):
    """Backgammon with four checkers back, for longer and more tangled games."""

    name = "nackgammon"
    start = starting_position({24: 2, 23: 2, 13: 4, 8: 3, 6: 4})
    relative = "backgammon"


class Hypergammon(Backgammon):
    """Backgammon with three checkers a side."""

    name = "hypergammon"
    start = starting_position({24: 1, 23: 1, 22: 1})
    knots = ()


class Hypergammon2(Backgammon):
    """Backgammon with two checkers a side."""

    name = "hypergammon-2"
    start = starting_position({24: 1, 23: 1})
    knots = ()
    suggested = MappingProxyType({"td": {"epsilon": 0.03}})  # a best response finds rare positions


class Hypergammon1(Backgammon):
    """Backgammon with one checker a side."""

    name = "hypergammon-1"
    start = starting_position({24: 1})
    knots = ()
