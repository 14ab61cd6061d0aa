from dataclasses import replace

import numpy as np
import pytest

import tdgame
from tdgame.agents.td.exploration import Exploration
from tdgame.agents.td.settings import TdSettings
from tdgame.agents.td.td_lambda import self_play
from tdgame.core.moves import Moves
from tdgame.plugins.registry import find_game

GREEDY = TdSettings(epsilon=0.0, wander=0.0)


def test_softmax_draws_each_move_in_proportion_to_its_exponential():
    values, count = np.array([0.3, 0.2, 0.0], np.float32), 20_000
    settings, rng = replace(GREEDY, temperature=0.1), np.random.default_rng(0)
    moves = Moves(np.arange(count + 1) * 3, *np.zeros((3, 3 * count)))
    exploration = Exploration(find_game("tictactoe"), 1, settings, rng)
    drawn = exploration.softmax(moves, np.tile(values, count), moves.first[:-1])
    odds = np.exp(values / 0.1)
    assert np.bincount(drawn % 3) / count == pytest.approx(odds / odds.sum(), abs=0.01)


def test_softmax_leaves_the_one_line_of_greedy_play_and_cuts_few_returns():
    player, rng = tdgame.load("pretrained", "connect-four"), np.random.default_rng(0)
    greedy, _ = self_play(player, 100, GREEDY, rng)
    varied, trajectory = self_play(player, 100, replace(GREEDY, temperature=0.07), rng)
    assert len(np.unique(greedy, axis=0)) <= 42
    assert len(np.unique(varied, axis=0)) > 1000
    assert 0 < trajectory.explored.mean() < 0.3


@pytest.mark.parametrize("setting", [{"temperature": 0.1}, {"patterns": "no"}])
def test_action_values_refuse_what_they_would_ignore(setting):
    with pytest.raises(tdgame.InputError, match=next(iter(setting))):
        tdgame.train("classic/tictactoe-v3", **setting)
