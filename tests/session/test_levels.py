from itertools import pairwise

import numpy as np
import pytest

import tdgame
from tdgame.api.play import find_opponent
from tdgame.plugins.registry import find_game
from tdgame.session import levels

WEAKER = ["beginner", "casual", "intermediate", "expert"]


@pytest.mark.parametrize("name", ["tictactoe", "nannon", "backgammon"])
def test_each_level_gives_away_less_than_the_one_before_and_far_less_than_random(name):
    game, rng = find_game(name), np.random.default_rng(1)
    judge = tdgame.load("pretrained", game)
    moves = levels._sample(judge, games=40 if name == "backgammon" else 400)
    values = judge.score(moves, rng).values
    players = [tdgame.load("random", game), *(find_opponent(game, level=n) for n in WEAKER), judge]
    losses = [(values[moves.best(values)] - values[p.choose(moves, rng)]).mean() for p in players]
    assert all(worse > better for worse, better in pairwise(losses))
    assert losses[1] < losses[0] / 2


def test_even_a_beginner_takes_a_win_on_the_spot():
    game = find_game("tictactoe")
    states = np.tile(game.notation.read_position("XX.OO....").state, (500, 1))
    moves = game.rules.expand(states, np.zeros(500))
    rows = find_opponent(game, level=" Beginner").choose(moves, np.random.default_rng(0))
    assert (moves.outcome[rows] == 0).all()


@pytest.mark.parametrize(
    ("game", "depth"), [("connect-four", 0), ("nannon", 4), ("hypergammon", 2), ("backgammon", 2)]
)
def test_the_depth_follows_from_the_size_of_the_game(game, depth):
    agent = tdgame.load("pretrained", game)
    assert find_opponent(agent.game, agent).options.depth == depth
    assert agent.options.depth == 0


@pytest.mark.parametrize(
    ("agent", "depth"), [("pretrained:depth=0", 0), ("pretrained: Depth=1", 1)]
)
def test_a_depth_that_is_given_stands(agent, depth):
    assert find_opponent(find_game("tictactoe"), agent).options.depth == depth
