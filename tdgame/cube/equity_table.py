"""The match equity table: the chance to win a match from each score, between equal players.

It depends on how a game's wins divide into gammons and backgammons. A game that has no published
table gets one that is worked out from those shares.
"""

from functools import cache, partial
from statistics import NormalDist

import numpy as np

from tdgame.cube.janowski import no_double_equities
from tdgame.cube.rules import Cube, CubeGame
from tdgame.cube.tree import grow_tree

# With a whole game ahead, the cube is used better than from near a take point. This value brings
# a table for backgammon closest to those that were rolled out.
_EFFICIENCY = 0.82
_QUANTILES = np.array([NormalDist().inv_cdf((n + 0.5) / 16) for n in range(16)])


def winning_chance(game: CubeGame, cube: Cube) -> float:
    """Return a player's chance to win the match, before a game at this score begins."""
    return (1 + _before_game(game, *cube.away, cube.crawford)) / 2


def utility(game: CubeGame, cube: Cube, points: int) -> float:
    """Value the points won in a game: as they are for money, and from −1 to 1 in a match."""
    if not cube.length:
        return points
    following = cube.next_game(points)
    return _before_game(game, *following.away, following.crawford)


@cache
def _before_game(game: CubeGame, away: int, their_away: int, crawford: bool) -> float:
    if min(away, their_away) <= 0 or away == their_away:
        return float(np.sign(their_away - away))
    if away < their_away:
        return -_before_game(game, their_away, away, crawford)
    if game.match_equities:
        table, is_post_crawford = _published(game.match_equities), their_away == 1 and not crawford
        chance = table[-1, away - 1] if is_post_crawford else table[away - 1, their_away - 1]
        return 2 * float(chance) - 1
    return _worked_out(game, away, their_away, crawford)


_published = cache(np.loadtxt)


def _worked_out(game: CubeGame, away: int, their_away: int, crawford: bool) -> float:
    # The trailer's equities, over the positions in which it may first double.
    cube = Cube(length=away, score=(0, away - their_away), crawford=crawford)
    tree, _ = grow_tree(game, [cube], partial(utility, game))
    p, shares = 0.5 + game.opening_spread * _QUANTILES[:, np.newaxis], np.array(game.win_shares)
    estimates = np.hstack([p * shares, (1 - p) * shares[::-1], 0 * p, 0 * p]).astype(np.float32)
    efficiency = np.full(len(p), _EFFICIENCY, np.float32)
    no_double_equities(tree, np.zeros(len(p), np.int64), efficiency, estimates)
    # After the Crawford game the trailer doubles at once, and the leader may pass for nothing.
    no_double, double_take = estimates[:, -2:].T
    equity = double_take.clip(max=1) if their_away == 1 and not crawford else no_double
    win, loss = tree.cash[0], -tree.cash[1]
    return float(loss + (win - loss) * (1 + float(equity.mean())) / 2)
