import numpy as np
import pytest

from tdgame.cube.equity_table import winning_chance
from tdgame.cube.rules import MAX_LENGTH, Cube
from tdgame.games.backgammon.game import Backgammon, Hypergammon


class Unpublished(Backgammon):
    match_equities = None


PUBLISHED, WORKED_OUT, HYPERGAMMON = Backgammon(), Unpublished(), Hypergammon()


def chance(game, away, their_away, crawford=None):
    crawford = min(away, their_away) == 1 if crawford is None else crawford
    score = MAX_LENGTH - away, MAX_LENGTH - their_away
    return winning_chance(game, Cube(length=MAX_LENGTH, score=score, crawford=crawford))


@pytest.mark.parametrize(
    ("score", "kazaross"),
    [
        ((2, 1), 0.32264),
        ((3, 1), 0.24924),
        ((2, 3), 0.59947),
        ((2, 4), 0.66870),
        ((3, 4), 0.57150),
        ((2, 7), 0.84225),
        ((2, 1, False), 0.48803),
    ],
)
def test_a_table_that_is_worked_out_comes_close_to_the_published_one(score, kazaross):
    assert chance(PUBLISHED, *score) == pytest.approx(kazaross, abs=1e-5)
    assert chance(WORKED_OUT, *score) == pytest.approx(kazaross, abs=0.005)


def test_two_away_in_the_crawford_game_takes_a_gammon_or_two_wins():
    gammons = sum(HYPERGAMMON.win_shares[:2])
    assert chance(HYPERGAMMON, 2, 1) == pytest.approx((gammons + (1 - gammons) / 2) / 2, abs=1e-5)


@pytest.mark.parametrize("game", [PUBLISHED, HYPERGAMMON])
def test_every_point_helps_and_the_two_chances_add_up(game):
    aways = range(1, MAX_LENGTH + 1)
    table = np.array([[chance(game, away, theirs) for theirs in aways] for away in aways])
    assert (np.diff(table, axis=0) < 0).all()
    assert table + table.T == pytest.approx(np.ones_like(table))
