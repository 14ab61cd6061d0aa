"""How well the cube can be used from a position: Janowski's x."""

import numpy as np

from tdgame.core.arrays import Floats, States
from tdgame.jit.compiler import kernel
from tdgame.jit.vector import highest_bit, lowest_bit

from .rules import BAR, points_above

# The published values, which GNU Backgammon also uses. A longer race has more chances to double.
_SHORT_RACE, _LONG_RACE = 0.6, 0.7
_RACE_BASE, _RACE_PER_PIP = 0.55, 0.00125
# In the last rolls the cube dies. This line fits the exact equities of small bear-offs.
_DEAD_PIPS, _END_PER_PIP = 2, 0.06


def cube_efficiency(states: States, in_contact: float) -> Floats:
    efficiency = np.empty(len(states), np.float32)
    _fill(np.ascontiguousarray(states), in_contact, efficiency)
    return efficiency


@kernel
def _fill(states: States, in_contact: float, efficiency: Floats) -> None:
    for i in range(len(states)):
        if lowest_bit(~points_above(states[i], -1)) < highest_bit(points_above(states[i], 0)):
            efficiency[i] = in_contact
            continue
        pips = their_pips = 0
        for point in range(1, BAR):
            pips += point * max(states[i, point + 1], 0)
            their_pips -= point * min(states[i, BAR + 1 - point], 0)
        race = min(max(_RACE_BASE + _RACE_PER_PIP * pips, _SHORT_RACE), _LONG_RACE)
        efficiency[i] = min(race, _END_PER_PIP * max(min(pips, their_pips) - _DEAD_PIPS, 0))
