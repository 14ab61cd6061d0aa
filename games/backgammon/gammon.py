"""Saving the gammon in a race: the chance to bring all checkers home and bear one off in time.

Moving inside the home board wastes pips, unless it fills a gap that the last die could fall into.
A table weighs the two. It knows the checkers outside, and which home points are held. It supposes
that a point stays held when a checker leaves it, which is nearly true of a full set of checkers.
"""

from itertools import combinations
from typing import Any

import numpy as np

from tdgame.core.arrays import Floats, Ints, States
from tdgame.core.game import RULED_OUT
from tdgame.core.moves import Moves
from tdgame.jit.cache import stored
from tdgame.jit.compiler import kernel

from . import bearoff
from .rules import THEIR_OFF

_PIPS, _ROLLS = 22, 7  # the table's reach: pips to bring all home, and rolls to spare
_NOTICEABLE = 0.002  # a smaller chance than this is for the network to weigh
_FAR_WASTE = 1  # pips that may go to fill a gap while the table is out of reach
_DISTANCES = np.arange(1, 13)  # from home, of the points 7 to 18
_PLACE_VALUES = np.append(1, np.cumprod(_PIPS // _DISTANCES + 1)[:-1])
_MASKS = 64


def rule_out_wasteful(moves: Moves, their_boards: Ints, ratings: Floats) -> None:
    """Rule out the plays that save fewer gammons, in the rows that have a board's code."""
    rows = np.flatnonzero((their_boards != 0) & (ratings > RULED_OUT / 2))
    own = -np.minimum(moves.after[rows, 25:1:-1], 0)  # on the points 1 to 24
    pips = own[:, 6:] @ np.arange(1, 19)
    decisions = moves.first.searchsorted(rows, side="right")
    _, starts, groups = np.unique(decisions, return_index=True, return_inverse=True)
    is_near = (pips <= _PIPS) & ~own[:, 18:].any(axis=1)
    all_near = np.logical_and.reduceat(is_near, starts)[groups]

    saves = np.zeros(len(rows))
    if all_near.any():
        near = rows[all_near]
        needs = bearoff.rolls_needed(their_boards[near])
        has_one_off = moves.after[near, THEIR_OFF] != 0
        saves[all_near] = np.where(has_one_off, 1, _chance_to_save(own[all_near], needs))
    saves_fewer = saves < np.maximum.reduceat(saves, starts)[groups] - _NOTICEABLE
    wastes = pips > np.minimum.reduceat(pips, starts)[groups] + _FAR_WASTE
    ratings[rows[np.where(all_near, saves_fewer, wastes)]] += RULED_OUT


def _chance_to_save(own: States, needs: Floats) -> Floats:
    """The opponent is on roll, and needs n rolls with the chance needs[:, n]."""
    codes, table = _table()
    outside = codes.searchsorted(own[:, 6:18] @ _PLACE_VALUES)
    within = table[outside, (own[:, :6] > 0) @ (1 << np.arange(6))]
    spare_rolls = np.clip(np.arange(needs.shape[1]) - 1, 0, _ROLLS)
    chances: Floats = (needs * within[:, spare_rolls]).sum(axis=1)
    return chances


@stored
def _table() -> tuple[Ints, Floats]:
    """Return the codes of the checkers outside, and by code, mask and n the chance in n rolls."""
    counts = np.zeros((1, 0), int)
    for distance in _DISTANCES:
        rooms = (_PIPS - counts @ _DISTANCES[: distance - 1]) // distance + 1
        counts = np.column_stack(
            [counts.repeat(rooms, axis=0), np.hstack([*map(np.arange, rooms)])]
        )
    counts = counts[(counts @ _PLACE_VALUES).argsort()]
    codes = counts @ _PLACE_VALUES
    # For each die, where a checker from each distance leaves the others, or −1 if there is none.
    shifted = [np.append(np.zeros(die, int), _PLACE_VALUES[:-die]) for die in range(1, 7)]
    reached = [codes.searchsorted(codes[:, None] - _PLACE_VALUES + to) for to in shifted]
    targets = np.where(counts > 0, reached, -1)

    def play(die: int, after: Floats) -> Floats:
        before = after.copy()
        _play_best(die, targets[die - 1], after, before)
        return before

    chances: list[Any] = [np.zeros((len(codes), _MASKS), np.float32)]
    for _ in range(_ROLLS):
        last = {die: play(die, chances[-1]) for die in range(1, 7)}
        total = sum(play(die, play(die, play(die, last[die]))) for die in last)
        for low, high in combinations(last, 2):
            total += 2 * np.maximum(play(high, last[low]), play(low, last[high]))
        chances.append(total / np.float32(36))
    return codes, np.stack(chances, axis=2)


@kernel
def _play_best(die: int, targets: Ints, after: Floats, before: Floats) -> None:
    """Raise each chance `before` the die to the best that a step with it leads to."""
    for i in range(len(targets)):
        for distance in range(1, targets.shape[1] + 1):
            target = targets[i, distance - 1]
            if target >= 0:
                filled = 1 << 5 + distance - die if distance <= die else 0
                for mask in range(_MASKS):
                    before[i, mask] = max(before[i, mask], after[target, mask | filled])
    for mask in range(_MASKS):
        for point in range(die, 6):  # from 0, as the bits count
            filled = mask | 1 << point - die
            for i in range(len(targets) if mask >> point & 1 and filled != mask else 0):
                before[i, mask] = max(before[i, mask], after[i, filled])
        if mask >> die - 1 & 1 or not mask >> die:
            before[0, mask] = 1  # all are home, and this die bears one off
