from pathlib import Path

import numpy as np
import pytest

import tdgame

PIG = str(Path(__file__).parents[2] / "examples/pig.py")


@pytest.mark.parametrize(
    ("game", "simulations", "games"),
    [("connect-four", 100, 20), ("backgammon", 30, 30), (PIG, 100, 100)],
)
def test_mcts_beats_random_with_dice_and_repeated_turns(game, simulations, games):
    agents = [f"mcts:simulations={simulations}", "random"]
    assert tdgame.tournament(game, agents, games=games, seed=0).pairs[0].interval[0] > 0


def test_mcts_holds_perfect_to_a_draw_at_tictactoe():
    agents = ["mcts:simulations=5000", "perfect"]
    assert tdgame.tournament("tictactoe", agents, games=20, seed=0).pairs[0].draws == 20


@pytest.mark.parametrize(("game", "state"), [(PIG, [92, 94, 0]), (PIG, [85, 98, 4])])
def test_its_values_approach_the_exact_ones(game, state):
    mcts, perfect = tdgame.load("mcts:simulations=200000", game), tdgame.load("perfect", game)
    moves, rng = mcts.game.rules.moves(np.array(state, np.int8), 2), np.random.default_rng(0)
    found, exact = mcts.score(moves, rng).values, perfect.score(moves, rng).values
    assert found.argmax() == exact.argmax()
    assert found.max() == pytest.approx(exact.max(), abs=0.05)
