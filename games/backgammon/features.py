"""Features for a network: what a player counts at a glance, such as shots, primes and the race.

All of it follows from the board and the rules. None of it says what is good.
"""

from typing import NamedTuple

import numpy as np

from tdgame.core.arrays import Ints, State
from tdgame.jit.compiler import kernel
from tdgame.jit.vector import count_bits, highest_bit, lowest_bit, reverse_bits

from .rules import (
    BAR,
    DICE,
    HOME,
    OWN_BAR,
    OWN_OFF,
    POINTS,
    SIZE,
    THEIR_BAR,
    THEIR_OFF,
    points_above,
)

_POINT = (-15, -5, -3, -2, -1, 0, 1, 2, 3, 5, 15)
_OFF, _BAR = (0, 1, 6, 11, 14, 15), (0, 1, 2, 3, 15)
_BOARD = [[-n for n in _OFF[::-1]], [-n for n in _BAR[::-1]], *[_POINT] * 24, _BAR, _OFF]
_SIDE = {
    "rolls that hit": (0, 11, 20, 36),
    "rolls that hit twice": (0, 6, 36),
    "pips that a roll can expect to hit, times 5": (0, 15, 40, 120),
    "rolls that make a point": (0, 14, 36),
    "home points": (0, 1, 2, 3, 4, 5, 6),
    "longest prime": (0, 2, 3, 4, 5, 6),
    "rearmost checker": (0, 6, 12, 18, 21, 25),
    "rolls that do not free it": (0, 16, 26, 36),
    "rolls that would not free the worst-placed checker": (0, 16, 26, 36),
    "blots in contact": (0, 2, 10),
    "most advanced anchor": (0, 1, 3, 6, 7),
    "pips to bring all home": (0, 5, 18, 50, 127),
    "pips to spare in the outfield": (0, 12, 40, 127),
    "pips to break contact, halved": (0, 10, 35, 127),
}
_BOTH = {
    "lead in the race": (-127, -112, -85, -45, 0, 45, 85, 112, 127),
    "lead in the race to win a gammon": (-127, -100, -50, 0, 70, 127),
    "lead in the race to save one": (-127, -70, 0, 50, 100, 127),
    "length of the race, halved": (0, 10, 30, 70, 127),
}
KNOTS = (*_BOARD, *_SIDE.values(), *_SIDE.values(), *_BOTH.values())
FEATURE_COUNT = len(KNOTS) - SIZE
_PER_SIDE = len(_SIDE)

# The 15 rolls of two different dice, and a sixteenth that moves nothing, to fill the vectors.
_HIGH, _LOW = np.array([*(dice for dice in DICE if dice[0] != dice[1]), (40, 40)]).T.copy()
_USEFUL = 0b1111111000  # new points are worth making from the 3 to the 9 point


def _count_stuck_rolls() -> Ints:
    """For each way to block the 12 points ahead, count the rolls that do not pass all blocks."""
    blocks = np.arange(1 << 12)  # bit 12 − d is the point d pips ahead
    stuck = np.zeros(len(blocks), np.int8)
    for first in range(1, 7):
        for second in range(1, 7):
            no_way = (blocks >> 12 - first & 1) * (blocks >> 12 - second & 1)
            blocks_left = blocks & (2 << 12 - first - second) - 1 & -8  # the furthest 3 are no wall
            stuck += (no_way | blocks_left | blocks >> 12 - first - second & 1) != 0
    return stuck


_STUCK = _count_stuck_rolls()


class Side(NamedTuple):
    """One side's checkers as masks of its own points, with at least 1, 2 and 3 of them."""

    held: int
    made: int
    spare: int
    on_bar: int


@kernel
def write_features(state: State, features: State) -> None:
    own = Side(
        points_above(state, 0),
        points_above(state, 1),
        points_above(state, 2),
        np.int64(state[OWN_BAR]),  # type: ignore[arg-type]
    )
    their = Side(
        _turned(~points_above(state, -1)),
        _turned(~points_above(state, -2)),
        _turned(~points_above(state, -3)),
        -int(state[THEIR_BAR]),
    )
    own_pips, own_saving = _describe(state, 1, own, their, features)
    their_pips, their_saving = _describe(state, -1, their, own, features[_PER_SIDE:])
    both = features[2 * _PER_SIDE :]
    both[0] = _lead(own_pips, their_pips)
    both[1] = _lead(own_pips, their_saving) if their_saving else -127
    both[2] = _lead(own_saving, their_pips) if own_saving else 127
    both[3] = min(127, (own_pips + their_pips) // 2)


@kernel
def _lead(own: int, their: int) -> float:
    """Weigh the lead of the side on roll from −127 to 127, most finely where the race is close."""
    lead = their - own + 4  # being on roll is worth half a roll
    variance = 2.3 * (own + their)  # of the pips rolled in a race that long
    return float(np.rint(127 * lead / np.sqrt(lead * lead + 3 * variance)))


@kernel
def _turned(mask: int) -> int:
    """Renumber a mask for the other side: point p is their point 25 − p."""
    turned: int = reverse_bits(mask) >> 38 & (1 << 26) - 1
    return turned


@kernel
def _describe(state: State, sign: int, side: Side, other: Side, cells: State) -> tuple[int, int]:
    """Fill one side's cells. Return its pips, wastage included, to bear off all, and one."""
    rear, their_rear = highest_bit(side.held), BAR - highest_bit(other.held)
    blocks, blots = _turned(other.made) & POINTS, _turned(other.held & ~other.made) & POINTS
    if rear > their_rear:
        cells[0], cells[1], cells[2], cells[3] = _count_shots(side, POINTS & ~blocks, blots)
        cells[4] = count_bits(side.made & HOME)
        run, ahead = side.made & POINTS & -(1 << their_rear), blocks << 12
        while run:
            run &= run >> 1
            cells[5] += 1
        cells[7] = _STUCK[ahead >> rear & 4095]
        worst = 0
        for point in range(19, BAR + 1):
            worst = max(worst, _STUCK[ahead >> point & 4095])
        cells[8] = worst
        cells[9] = count_bits(side.held & ~side.made & POINTS & -(1 << their_rear))
        anchors = side.made & POINTS & -(1 << 18)
        cells[10] = BAR - lowest_bit(anchors) if anchors else 0
    cells[6] = max(rear, 0)

    pips = outside = crossings = spare = behind = 0
    rest = side.held
    while rest:
        point = lowest_bit(rest)
        rest &= rest - 1
        count = sign * state[np.uint64(point + 1 if sign > 0 else 26 - point)]
        pips += count * max(point, 3) - max(3 - point, 0) // 2  # low stacks waste pips
        outside += count * max(point - 6, 0)
        crossings += count * max((point - 1) // 6, 0)
        spare += count * max(point - 6, 0) * (point < 18)
        behind += count * max(point - their_rear + 1, 0) * (point > their_rear)
    cells[11], cells[12] = min(127, outside), min(127, spare)
    cells[13] = min(127, behind // 2)
    has_one_off = state[OWN_OFF if sign > 0 else THEIR_OFF] != 0
    return pips + 7, 0 if has_one_off else outside + crossings + 6


@kernel
def _count_shots(side: Side, free: int, blots: int) -> tuple[int, int, int, int]:
    """Of 36 rolls, count those that hit, hit twice and make a point, and the pips they hit."""
    bar, board = 1 << BAR, side.held & POINTS
    first = bar if side.on_bar else board  # who may play the first die
    rest, go_on = (bar, 0) if side.on_bar > 1 else (board, -1)  # and the second
    builders, wanted = board & ~side.made | side.spare, _USEFUL & free & ~side.made
    pair = 0 if side.on_bar else -1  # both dice are free to meet on a point
    hits = twice = pips = points = 0
    for roll in range(len(_HIGH)):
        high, low = _HIGH[roll], _LOW[roll]
        by_high, by_low = first >> high & free, first >> low & free
        then_low = ((rest if by_high else 0) | by_high & go_on) >> low & free
        then_high = ((rest if by_low else 0) | by_low & go_on) >> high & free
        hit = (by_high | by_low | then_low | then_high) & blots
        both = (by_high & blots != 0) & (then_low & blots != 0)
        both |= (by_low & blots != 0) & (then_high & blots != 0)
        highs, lows = builders >> high & then_high, builders >> low & then_low
        hits += 2 * (hit != 0)
        twice += 2 * (both & (hit & hit - 1 != 0))
        pips += 2 * highest_bit(hit | 1)
        points += 2 * (wanted & ((highs | lows) & board | highs & lows & pair) != 0)
    for die in range(1, 7):
        reached, entered = 0, bar >> die & free
        for step in range(4):
            movers = bar if step < side.on_bar else board | reached
            reached |= movers >> die & free if entered or not side.on_bar else 0
        hit = reached & blots
        hits += hit != 0
        twice += hit & hit - 1 != 0
        pips += highest_bit(hit | 1)
        points += wanted & reached & side.made >> die != 0
    return hits, twice, pips * 5 // 36, points
