"""Returns from all rolls, and games that start from exploring starts."""

from dataclasses import replace

import numpy as np
import pytest

import tdgame
from tdgame.agents.td.settings import TdSettings
from tdgame.agents.td.td_lambda import self_play, targets
from tdgame.plugins.registry import find_game
from tdgame.solver.solver import solve_if_small

BACKGAMMON = find_game("backgammon")
GREEDY = TdSettings(lambda_=0.4, gamma=1.0, epsilon=0.0, wander=0.0)


class Exact(tdgame.Evaluator):
    def values(self, states):
        return self.options.value(states)


def errors(player, settings):
    states, trajectory = self_play(player, 300, settings, np.random.default_rng(0))
    returns = targets(player, states, trajectory, settings)
    return returns @ player.game.points - player.values(states)


@pytest.mark.parametrize("lam", [0.0, 0.4, 1.0])
@pytest.mark.parametrize("epsilon", [0.0, 0.3])
def test_without_luck_a_perfect_players_returns_are_the_exact_values(lam, epsilon):
    game, settings = find_game("nannon"), replace(GREEDY, lambda_=lam, epsilon=epsilon)
    perfect = Exact(game, solve_if_small(game))
    assert errors(perfect, settings).std() > 0.2
    assert np.abs(errors(perfect, replace(settings, all_rolls=1))).max() < 1e-3


def test_a_network_learns_from_all_rolls_and_does_so_reproducibly():
    first, second = (
        tdgame.train("hypergammon-1", layers="32-16", all_rolls=1, episodes=6000, seed=0, workers=2)
        for _ in range(2)
    )
    assert tdgame.evaluate("hypergammon-1", first).value > -0.01
    assert np.array_equal(first.model.tensors["value.0"], second.model.tensors["value.0"])


@pytest.mark.parametrize("game", ["connect-four", "nannon", "classic/tictactoe-v3"])
def test_all_rolls_is_refused_where_it_cannot_apply(game):
    with pytest.raises(tdgame.InputError, match="all_rolls"):
        tdgame.train(game, all_rolls=0.5)


def test_practice_positions_are_legal_and_unfinished():
    rng = np.random.default_rng(0)
    for _ in range(2000):
        state = BACKGAMMON.practice(rng)
        assert state.clip(min=0).sum() == -state.clip(max=0).sum() == 15
        assert state[:2].max() <= 0 <= state[-2:].min()  # the bars and the trays
        assert max(-state[0], state[-1]) < 15


def test_a_game_with_fewer_checkers_practises_from_its_start():
    game = find_game("hypergammon")
    assert np.array_equal(game.practice(np.random.default_rng(0)), game.start)


@pytest.mark.parametrize("share", [0.0, 0.3, 1.0])
def test_the_given_share_of_games_starts_from_practice(share):
    player, games = tdgame.load("pretrained", BACKGAMMON), 200
    states, _ = self_play(player, games, replace(GREEDY, practice=share), np.random.default_rng(0))
    after_one_move = states[:games]
    unusual = (after_one_move.clip(min=0) != BACKGAMMON.start.clip(min=0)).any(axis=1)
    assert unusual.mean() == pytest.approx(share, abs=0.1)


def test_a_network_that_outgrew_its_pruning_network_stays_so_when_trained_further(tmp_path):
    file, brief = tmp_path / "model.safetensors", {"episodes": 4, "workers": 1}
    assert tdgame.train("backgammon", practice=0.5, **brief).prunes_own_moves
    assert not tdgame.train(
        "backgammon", practice=0.5, all_rolls=1, out=file, **brief
    ).prunes_own_moves
    assert not tdgame.train(
        "backgammon", resume=file, practice=0, all_rolls=0, **brief
    ).prunes_own_moves


def test_a_network_tells_apart_the_positions_that_only_practice_reaches():
    class Sticks(tdgame.Game):
        start, max_moves = np.array([5], np.int8), 1

        @staticmethod
        def moves(state, roll, after, again):
            after[0] = state - 1
            return 1

        @staticmethod
        def outcome(state):
            return tdgame.ONGOING if state[0] else 2

        def practice(self, rng):
            return np.array([10], np.int8)

    agent = tdgame.train(
        Sticks(), layers="16", practice=0.5, episodes=3000, batch=16, seed=0, workers=1
    )
    assert agent.values(np.arange(6, 10, dtype=np.int8)[:, None]) == pytest.approx(
        [-1, 1, -1, 1], abs=0.2
    )
