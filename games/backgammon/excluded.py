"""Outcomes that the rules exclude, to which a network would still give a small chance."""

from tdgame.core.arrays import Floats, State, States
from tdgame.jit.compiler import kernel
from tdgame.jit.vector import highest_bit, lowest_bit

from .rules import BAR, OWN_OFF, THEIR_OFF, points_above


@kernel
def exclude_outcomes(states: States, chances: Floats) -> None:
    """Move the chance of each excluded outcome to the next one that is possible.

    The columns run from winning a backgammon to losing one.
    """
    for i in range(len(states)):
        state = states[i]
        # The most points that each side can lose.
        own, theirs = 1 if state[OWN_OFF] else 3, 1 if state[THEIR_OFF] else 3
        if highest_bit(points_above(state, 0)) < lowest_bit(~points_above(state, -1)):
            own, theirs = _worst_loss_in_race(state, 1), _worst_loss_in_race(state, -1)
        for column in range(3 - theirs):
            chances[i, 3 - theirs] += chances[i, column]
            chances[i, column] = 0
        for column in range(3 + own, 6):
            chances[i, 2 + own] += chances[i, column]
            chances[i, column] = 0


@kernel
def _worst_loss_in_race(state: State, sign: int) -> int:
    """Suppose that one side moves a single pip with each die, and the other throws double sixes."""
    pips = to_home = to_escape = sixes = 0
    for point in range(1, BAR):
        own = max(sign * state[point + 1 if sign > 0 else BAR + 1 - point], 0)
        other = max(-sign * state[BAR + 1 - point if sign > 0 else point + 1], 0)
        pips += own * point
        to_home += own * max(point - 6, 0)
        to_escape += own * max(point - 18, 0)
        sixes += other * ((point + 5) // 6)
    dice = 2 * ((sixes + 3) // 4 - (sign < 0))  # that this side is sure to play
    if pips <= dice:
        return 0
    if state[OWN_OFF if sign > 0 else THEIR_OFF] or to_home + 6 <= dice:
        return 1
    return 2 if to_escape <= dice else 3
