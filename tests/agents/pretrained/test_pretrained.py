"""The shipped players, also where self-play rarely goes."""

from pathlib import Path

import numpy as np
import pytest

import tdgame
from tdgame.agents import pretrained
from tdgame.plugins import registry
from tdgame.search.simulate import random_play

BUILT_IN = [
    name
    for name, point in registry.installed(registry.GAMES).items()
    if point.module.startswith("tdgame.")
]


SOLVED = ["tictactoe", "nannon", "hypergammon-1"]


@pytest.mark.parametrize("game", [*SOLVED, pytest.param("hypergammon-2", marks=pytest.mark.slow)])
def test_a_small_games_player_is_close_to_perfect(game):
    result = tdgame.evaluate(game, "pretrained")
    assert result.exact
    assert result.value > (-0.001 if game in SOLVED else -0.02)


@pytest.mark.parametrize("game", sorted({*BUILT_IN} - {*SOLVED}))
def test_every_other_built_in_game_has_a_player_that_beats_random(game):
    assert tdgame.evaluate(game, "pretrained", against="random", games=400, seed=0).value > 0.5


@pytest.mark.parametrize("depth", [0, 1, 2])
def test_connect_four_never_allows_a_win_at_once_that_it_could_prevent(depth):
    player = tdgame.load("pretrained", "connect-four", depth=depth)
    rules = player.game.rules
    moves = rules.expand_all_rolls(np.concatenate(list(random_play(player.game, 200))))
    going = moves.outcome == tdgame.ONGOING
    replies, is_safe = rules.expand_all_rolls(moves.after[going]), ~going
    is_safe[going] = ~np.logical_or.reduceat(replies.outcome == 0, replies.first[:-1])
    could_be = np.logical_or.reduceat(is_safe, moves.first[:-1])
    assert (could_be & ~is_safe[moves.first[:-1]]).sum() > 300
    assert np.array_equal(is_safe[player.choose(moves, None)], could_be)


def test_the_models_take_ten_megabytes_at_most():
    files = Path(pretrained.__file__).parent.glob("*.safetensors")
    assert 0 < sum(file.stat().st_size for file in files) <= 10**7
