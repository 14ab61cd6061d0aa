"""Plays as players write them: 24/20*/15, bar/22, 13/7(2), 6/off."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations, pairwise

import numpy as np

from tdgame.core.arrays import Ints, State, States
from tdgame.core.errors import AmbiguousMoveError, IllegalMoveError, MalformedMoveError

from . import steps
from .rules import BAR, OFF, OWN_BAR

HELP = "Type a move as 13/9, 8/5 6/5, 24/18(2), bar/22 or 6/off."

Dice = tuple[int, ...]
Leg = tuple[int, int]  # from a point to a point, by one die or several

_NAMES = ["off", *map(str, range(1, BAR)), "bar"]
_POINTS = {name: point for point, name in enumerate(_NAMES)}
_POINTS |= {"0": OFF, "o": OFF, "25": BAR, "b": BAR}
_PASS = r"\b(?:pass|can(?:not|['’]t) move|no (?:move|play))\b"  # also for one die of a roll
_PATH = re.compile(r"(\w+(?:(?:\*?/|\*)\w+)+)\*?(?:\(([1-4])\)\*?)?")


def write(state: State, dice: Dice, after: States) -> list[str]:
    return list(map(_write_route, steps.routes(state, dice, after)))


@lru_cache(maxsize=2**16)
def _write_route(route: int) -> str:
    """Join each checker's steps. A stop is named if it hits, or if another stop would have."""
    paths: dict[int, list[str]] = {}  # by where they have got to
    named = False
    for source, die, hits, telling in steps.unpack(route):
        path = paths[source].pop() if paths.get(source) else _NAMES[source]
        if "/" in path and not (path.endswith("*") or named):
            path = path.rpartition("/")[0]
        target, named = max(source - die, OFF), telling
        paths.setdefault(target, []).append(f"{path}/{_NAMES[target]}{'*' * hits}")
    written = [path for ending in paths.values() for path in ending]
    # Checkers that go the same way are written once, even if only the first of them hits.
    counts = Counter(path.rstrip("*") for path in written)
    order = sorted(counts, key=lambda path: [-_POINTS[p.rstrip("*")] for p in path.split("/")])
    texts = (p + "*" * (p + "*" in written) + f"({counts[p]})" * (counts[p] > 1) for p in order)
    return " ".join(texts) or "pass"


def read(state: State, dice: Dice, after: States, text: str) -> int:
    """Return the row of `after` that the text reaches."""
    typed = " ".join(text.split())
    legs = _read_legs(typed)
    own, boards = _points(state).clip(0), _points(-after[:, ::-1])
    for source, target in legs:
        own[source] -= 1
        own[target] += 1
    own[OFF] = 0
    blots = _points(state) == -1
    named = blots & np.isin(np.arange(BAR + 1), [target for _, target in legs])
    hit = blots & (boards != -1)
    distance = np.abs(boards.clip(0) - own).sum(axis=1) + (named & ~hit).sum(axis=1)
    rows = np.flatnonzero(distance == 0)
    if len(rows) > 1:
        # A hit on the way is meant only by a star that no named stop accounts for.
        on_the_way = len(legs) == 1 and "*" in typed and not named.any()
        meant = rows[(hit[rows] != named).any(axis=1) == on_the_way]
        rows = meant if len(meant) else rows
    if len(rows) and not _wrong_leg(state, legs):
        if len(rows) == 1:
            return int(rows[0])
        ways = " or ".join(write(state, dice, after[rows]))
        raise AmbiguousMoveError(f"{typed} can be played in two ways. Did you mean {ways}?")
    moved = (boards.clip(0) - own) @ np.arange(BAR + 1)
    nearest = write(state, dice, after[np.lexsort((np.abs(moved), distance))[:1]])[0]
    if nearest == "pass":
        advice = "You cannot move, so type pass."
    else:
        advice = f"Did you mean {nearest}?" if legs else f"Try {nearest}."
    why = _wrong_leg(state, legs) or _wrong_play(state, dice, after, legs, own)
    raise IllegalMoveError(
        f"{typed or 'A pass'} is not legal with {dice[0]}-{dice[1]}: {why}. {advice}"
    )


def _points(states: States) -> Ints:
    """Index the cells by point, with nothing at OFF."""
    points = states[..., 1 : OWN_BAR + 1].astype(int)
    points[..., OFF] = 0
    return points


def _read_legs(typed: str) -> list[Leg]:
    tidy = re.sub(r" ?(?:->|[-/–→]) ?", "/", typed.lower())
    tidy = re.sub(r" ?(?:\( ?(\d) ?\)|[x×] ?(\d))", r"(\1\2)", tidy).replace(" *", "*")
    words = re.sub(f"[,;]|{_PASS}", " ", tidy).rstrip(". ").split()
    if len(words) % 2 == 0 and all(word.rstrip("*") in _POINTS for word in words):  # 8 5 6 5
        words = [f"{a}/{b}" for a, b in zip(words[::2], words[1::2], strict=True)]
    legs: list[Leg] = []
    for word in words:
        found = _PATH.fullmatch(word)
        stops = re.split(r"[*/]+", found[1]) if found else []
        if not found or not _POINTS.keys() >= set(stops):
            raise MalformedMoveError(f"{typed!r} is not a move. {HELP}")
        legs += list(pairwise(_POINTS[stop] for stop in stops)) * int(found[2] or 1)
    return legs


def _wrong_leg(state: State, legs: list[Leg]) -> str | None:
    for source, target in legs:
        if target >= source:
            return "your checkers move from higher points to lower ones"
        if target > OFF and state[target + 1] < -1:
            return f"the {target} point is blocked"
    return None


def _wrong_play(state: State, dice: Dice, after: States, legs: list[Leg], own: Ints) -> str:
    """Name the first rule that the play breaks. `own` is where it leaves the mover's checkers."""
    if not legs:
        return "you must move if you can"
    if own.min() < 0:
        point = int(own.argmin())
        where = "the bar" if point == BAR else f"the {point} point"
        return f"you have {'too few checkers' if state[point + 1] > 0 else 'no checker'} on {where}"
    if own[BAR] and any(source < BAR or source - target > 6 for source, target in legs):
        return "you must enter from the bar first"
    if own[7:].any() and any(target == OFF for _, target in legs):
        return "you can bear off only once all your checkers are home"
    shares = list(_shares(legs, dice))
    if not shares:
        return "the dice do not fit those distances"
    share = max(shares, key=lambda share: sum(map(len, share)))
    for (source, _), used in zip(legs, share, strict=True):
        orders = [source - np.cumsum(order[:-1], dtype=int) for order in (used, used[::-1])]
        blocked = [
            [stop for stop in order if stop > OFF and state[stop + 1] < -1] for order in orders
        ]
        if all(blocked):
            points = sorted({int(stops[0]) for stops in blocked}, reverse=True)
            return f"the way is blocked on {' and '.join(map(str, points))}"
    needed = steps.unpack(max(steps.routes(state, dice, after)))
    if sum(map(len, share)) < len(needed):
        return f"you must play {'both' if len(dice) == 2 else len(needed)} dice when you can"
    if len(needed) == 1 and share == ((dice[1],),) and dice[1] < needed[0].die:
        return "when only one die can be played, it must be the higher"
    if any(target == OFF for _, target in legs):
        return "a larger die bears off only from your highest point"
    return "the dice do not fit those distances"


def _shares(legs: list[Leg], dice: Dice) -> Iterator[tuple[Dice, ...]]:
    """List the ways to share out some of the dice so that each leg gets its distance."""
    if not legs:
        yield ()
        return
    source, target = legs[0]
    for used in {used for count in range(len(dice)) for used in combinations(dice, count + 1)}:
        pips = sum(used)
        if pips == source - target or (target == OFF and pips - used[0] < source < pips):
            rest = tuple((Counter(dice) - Counter(used)).elements())
            yield from ((used, *others) for others in _shares(legs[1:], rest))
