"""Backgammon, and the variants that differ from it only in how the checkers start."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from types import MappingProxyType

import numpy as np

from tdgame.core.arrays import Floats, State, States
from tdgame.core.game import Outcome, Roll
from tdgame.core.moves import Moves
from tdgame.cube.rules import CubeGame

from . import bearoff, excluded, exploring_starts, race, rules
from .controls import BackgammonControls
from .cube_efficiency import cube_efficiency
from .features import FEATURE_COUNT, KNOTS, write_features
from .notation import BackgammonNotation
from .raw_inputs import raw_inputs


def starting_position(checkers: Mapping[int, int]) -> State:
    """Set up both sides from the number of checkers on each of one side's points."""
    own = np.zeros(rules.SIZE, np.int8)
    for point, count in checkers.items():
        own[point + 1] = count
    return own - own[::-1]


class Backgammon(CubeGame):
    """Backgammon: a game is worth 1, 2 or 3 points, times the cube if there is one."""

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
    match_equities: Path | None = Path(__file__).with_name("match_equities.txt")
    win_shares, opening_spread = (0.012, 0.261, 0.727), 0.033
    contact_efficiency = 0.72  # Janowski's x before a race begins, from rollouts with the cube
    web_board = Path(__file__).with_name("board.js")

    def practice(self, rng: np.random.Generator) -> State:
        is_full_set = self.start.clip(0).sum() == rules.CHECKERS
        return exploring_starts.position(rng) if is_full_set else self.start

    def correct(self, states: States, chances: Floats) -> None:
        bearoff.correct(states, chances)

    def exclude_outcomes(self, states: States, chances: Floats) -> None:
        excluded.exclude_outcomes(states, chances)

    def tie_breaks(self, moves: Moves) -> Floats:
        return race.tie_breaks(moves)

    def raw_inputs(self, states: States, colour: int) -> Floats:
        return raw_inputs(states, colour)

    def cube_efficiency(self, states: States) -> Floats:
        return cube_efficiency(states, self.contact_efficiency)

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


class _FewCheckers(Backgammon):
    """Gammons are much more common, and one roll changes more."""

    match_equities = None
    contact_efficiency = 0.55  # fits the exact equities with two checkers
    knots = ()


class Hypergammon(_FewCheckers):
    """Backgammon with three checkers a side."""

    name = "hypergammon"
    start = starting_position({24: 1, 23: 1, 22: 1})
    win_shares, opening_spread = (0.039, 0.548, 0.413), 0.033


class Hypergammon2(_FewCheckers):
    """Backgammon with two checkers a side."""

    name = "hypergammon-2"
    start = starting_position({24: 1, 23: 1})
    win_shares, opening_spread = (0.069, 0.697, 0.234), 0.042
    suggested = MappingProxyType({"td": {"epsilon": 0.03}})  # a best response finds rare positions


class Hypergammon1(_FewCheckers):
    """Backgammon with one checker a side."""

    name = "hypergammon-1"
    start = starting_position({24: 1})
    win_shares, opening_spread = (0.086, 0.914, 0.0), 0.153
