"""Cubeful equities from cubeless chances, by Janowski's blend of a dead and a live cube.

A dead cube is never turned again, so the equity is the mean utility of the outcomes. With a live
cube the chance to win, p, moves smoothly and each side doubles just at the other's take point, so
the equity is linear in p between the two take points. Real cubes lie between, at efficiency x.

A row of *estimates* has the chances, then the equity in a *column* for each state of the cube:
column 0 is the cube as it stands, and column 1 + 2 × link + first is `chains[row, first, link]`.
All are normalised so that a single win with the cube as it stands is 1, and a single loss −1.
"""

from typing import NamedTuple

from tdgame.core.arrays import Floats, Ints
from tdgame.core.game import ONGOING
from tdgame.cube.tree import LINKS, NONE, CubeTree
from tdgame.jit.compiler import kernel

_TINY = 1e-9
_TIE_BREAK = 2e-4  # of moves that all lead to a pass, the best without a cube comes first
_DELAY = 0.005  # what it costs to put off a double that risks nothing, so that it is not put off


class _Line(NamedTuple):
    """A live cube's equity, from the own take point to the opponent's, and at p = 0 and p = 1."""

    low: float
    at_low: float
    high: float
    at_high: float
    loss: float
    win: float


@kernel
def no_double_equities(tree: CubeTree, rows: Ints, efficiency: Floats, estimates: Floats) -> None:
    """Write the columns after each row's chances, for a player who does not double this turn."""
    outcomes = tree.utilities.shape[1]
    for i, root in enumerate(rows):
        chances, equities = estimates[i][:outcomes], estimates[i][outcomes:]
        x, p = float(efficiency[i]), 0.0
        for k in range(outcomes // 2):
            p += chances[k]
        my_line, after_mine = _follow_chain(tree, root, 0, chances, p, x, equities)
        their_line, after_theirs = _follow_chain(tree, root, 1, chances, p, x, equities)
        line = _with_double(_dead_line(tree, root, chances, p), my_line, tree, root, 0)
        blend = _blend(_with_double(line, their_line, tree, root, 1), p, x)
        blend = _with_free_double(blend, after_mine, tree, root, 0)
        equities[0] = normalised(tree, root, _with_free_double(blend, after_theirs, tree, root, 1))


@kernel
def equities_after_moves(
    tree: CubeTree, rows: Ints, results: Ints, ahead: Floats, estimates: Floats, values: Floats
) -> None:
    """Write the mover's columns and value after each move, if the opponent uses the cube best.

    `ahead` has the opponent's estimates after each move that does not end the game.
    """
    outcomes, going = tree.utilities.shape[1], 0
    for move, root in enumerate(rows):
        equities = estimates[move][outcomes:]
        for column in range(len(equities)):
            row = tree.chains[root, (column - 1) % 2, (column - 1) // 2] if column else root
            if row == NONE:
                equities[column] = 0
            elif results[move] != ONGOING:
                equities[column] = normalised(tree, root, tree.utilities[row, results[move]])
            else:
                equities[column] = -_best_action(tree, root, row, column, ahead[going][outcomes:])
        going += results[move] == ONGOING
        cubeless = 0.0
        for k in range(outcomes):
            cubeless += estimates[move, k] * tree.utilities[root, k]
        values[move] = equities[0] + _TIE_BREAK * (normalised(tree, root, cubeless) - equities[0])


@kernel
def _best_action(tree: CubeTree, root: int, row: int, column: int, theirs: Floats) -> float:
    """Return the opponent's equity in one of the mover's columns. Its chains are swapped."""
    same = 1 + ((column - 1) ^ 1) if column else 0
    taken = same + 2 if column else 1
    if taken >= len(theirs) or tree.chains[row, 1, 0] == NONE:
        return float(theirs[same])
    passed = -normalised(tree, root, -tree.cash[row ^ 1])
    return float(max(theirs[same], min(theirs[taken], passed)))


@kernel
def normalised(tree: CubeTree, row: int, utility: float) -> float:
    win, loss = tree.cash[row], -tree.cash[row ^ 1]
    return float((2 * utility - win - loss) / (win - loss))


@kernel
def _follow_chain(
    tree: CubeTree, root: int, first: int, chances: Floats, p: float, x: float, equities: Floats
) -> tuple[_Line, float]:
    """Work back from the last redouble, writing the columns. Return the first double's result."""
    line, blend = _Line(0.0, 0.0, 1.0, 0.0, 0.0, 0.0), 0.0
    for link in range(LINKS - 1, -1, -1):
        row, column = tree.chains[root, first, link], 1 + 2 * link + first
        if row != NONE:
            taken, line = line, _dead_line(tree, row, chances, p)
            if link == LINKS - 1:
                blend = _blend(line, p, x)
            else:
                owner = (first + link + 1) % 2
                line = _with_double(line, taken, tree, row, owner)
                blend = _with_free_double(_blend(line, p, x), blend, tree, row, owner)
        if column < len(equities):
            equities[column] = normalised(tree, root, blend)
    return line, blend


@kernel
def _dead_line(tree: CubeTree, row: int, chances: Floats, p: float) -> _Line:
    """Its ends are the mean utilities of a loss and of a win: single, if there is none."""
    wins = len(chances) // 2
    win, loss = _TINY * tree.utilities[row, wins - 1], _TINY * tree.utilities[row, wins]
    q = 0.0
    for k in range(wins):
        win += chances[k] * tree.utilities[row, k]
        loss += chances[wins + k] * tree.utilities[row, wins + k]
        q += chances[wins + k]
    win, loss = win / (p + _TINY), loss / (q + _TINY)
    return _Line(0.0, loss, 1.0, win, loss, win)


@kernel
def _with_double(line: _Line, taken: _Line, tree: CubeTree, row: int, side: int) -> _Line:
    """End the line where `taken` is worth the same as a pass. Side 0 is on roll, and 1 is not."""
    if tree.chains[row, side, 0] == NONE:
        return line
    passed = -tree.cash[row ^ 1] if side else tree.cash[row]
    share = (passed - taken.at_low) / max(taken.at_high - taken.at_low, _TINY**2)
    point = min(max(taken.low + share * (taken.high - taken.low), 0.0), 1.0)
    if side == 0:
        return _Line(line.low, line.at_low, point, passed, line.loss, line.win)
    return _Line(point, passed, line.high, line.at_high, line.loss, line.win)


@kernel
def _blend(line: _Line, p: float, x: float) -> float:
    if p < line.low:
        live = _between(p, 0.0, line.loss, line.low, line.at_low)
    elif p > line.high:
        live = _between(p, line.high, line.at_high, 1.0, line.win)
    else:
        live = _between(p, line.low, line.at_low, line.high, line.at_high)
    return x * live + (1 - x) * (p * line.win + (1 - p) * line.loss)


@kernel
def _with_free_double(blend: float, taken: float, tree: CubeTree, row: int, side: int) -> float:
    """A player who would lose the match with this game anyway doubles at the first chance."""
    doubled = tree.chains[row, side, 0]
    if doubled == NONE:
        return blend
    win, loss = tree.cash[row], -tree.cash[row ^ 1]
    delay = _DELAY * (win - loss) / 2
    if side == 0 and loss == tree.utilities[doubled, -1]:
        return float(max(blend, min(taken, win) - delay))
    if side == 1 and win == tree.utilities[doubled, 0]:
        return float(min(blend, max(taken, loss) + delay))
    return blend


@kernel
def _between(p: float, low: float, at_low: float, high: float, at_high: float) -> float:
    return at_low + (at_high - at_low) * min((p - low) / max(high - low, _TINY), 1.0)
