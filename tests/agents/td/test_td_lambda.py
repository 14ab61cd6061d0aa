import numpy as np
import pytest

from tdgame.agents.td.td_lambda import Trajectory, lambda_returns

# Three moves in turn. The third wins, and the movers before it thought 0.5 and 0.4.
WINS = [0.5, 0.4, 1.0]


def returns(lam, wins=WINS, again=False, cut=False, game=0, gamma=1.0):
    best = np.array([[win, 1 - win] for win in wins], np.float32)
    game, again, cut = (np.full(len(wins), column) for column in (game, again, cut))
    trajectory, views = Trajectory(game, best, (~again).astype(np.int8), cut), [[0, 1], [1, 0]]
    return lambda_returns(trajectory, np.zeros_like(best), np.array(views), lam, gamma)[:, 0]


def test_lambda_zero_is_the_one_step_target():
    assert returns(0.0) == pytest.approx(WINS)


def test_lambda_one_is_the_result_from_each_movers_side():
    assert returns(1.0) == pytest.approx([1, 0, 1])


def test_a_half_blends_them():
    assert returns(0.5) == pytest.approx([(0.5 + 0.8) / 2, (0.4 + 0) / 2, 1])


def test_a_player_who_moves_again_keeps_their_point_of_view():
    assert returns(1.0, again=[False, True, False]) == pytest.approx([0, 1, 1])


def test_the_return_stops_at_an_exploratory_move():
    assert returns(1.0, cut=[False, True, False]) == pytest.approx([0.6, 0.4, 1])


def test_interleaved_games_do_not_mix():
    assert returns(1.0, [0.5, 0.5, 1.0, 0.0], game=[0, 1, 0, 1]) == pytest.approx([0, 1, 1, 0])


def test_the_discount_shrinks_the_value_at_each_move():
    assert 2 * returns(1.0, gamma=0.5) - 1 == pytest.approx([0.125, -0.25, 0.5])


@pytest.mark.parametrize("seed", range(5))
def test_the_recursion_equals_the_weighted_sum_of_n_step_returns(seed):
    rng = np.random.default_rng(seed)
    wins, lam = rng.random(8), rng.random()
    n_step = np.where(np.arange(8) % 2, 1 - wins, wins)
    weights = np.append((1 - lam) * lam ** np.arange(7), lam**7)
    assert returns(lam, wins)[0] == pytest.approx(weights @ n_step, abs=1e-6)
