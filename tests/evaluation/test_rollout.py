import json

import numpy as np
import pytest

import tdgame
from tdgame.cube.rules import Cube
from tdgame.plugins.registry import find_game
from tdgame.search.simulate import sample_states

GAME = find_game("hypergammon-2")
STATES = np.random.default_rng(0).choice(np.unique(sample_states(GAME), axis=0), 60, replace=False)


def rollout(position, roll=None, game=GAME, **arguments):
    return tdgame.rollout(game, position, roll, **{"seed": 0, "workers": 1} | arguments)


@pytest.mark.parametrize("cube", [None, Cube(), Cube(jacoby=True)])
def test_with_exact_values_no_luck_is_left(cube):
    position = GAME.notation.write_id(STATES[0], cube)
    exact = {m.move: m.value for m in tdgame.hint(GAME, position, "21", "perfect").moves}
    for move in rollout(position, "21", agent="perfect", games=20, moves=3).moves:
        assert move.interval == pytest.approx((exact[move.move],) * 2, abs=1e-4)


def test_with_exact_values_the_cube_actions_are_exact():
    position = GAME.notation.write_id(STATES[1], Cube())
    found = rollout(position, agent="perfect", games=20).cube
    assert found == pytest.approx(tdgame.hint(GAME, position, agent="perfect").cube, abs=1e-4)


def test_intervals_hold_the_exact_equity_about_as_often_as_they_claim():
    held = []
    for seed, state in enumerate(STATES):
        position = GAME.notation.write_id(state, Cube())
        exact = tdgame.hint(GAME, position, agent="perfect").cube
        found = rollout(position, games=96, seed=seed).cube_intervals
        held += [low <= getattr(exact, key) <= high for key, (low, high) in list(found.items())[:2]]
    assert np.mean(held) > 0.85


@pytest.mark.parametrize("cube", [None, Cube(2, 1)])
@pytest.mark.parametrize("agent", ["pretrained:depth=1", "pretrained:nodes=100"])
def test_a_player_that_searches_comes_near_the_exact_values(agent, cube):
    position = GAME.notation.write_id(STATES[2], cube)
    exact = {m.move: m.value for m in tdgame.hint(GAME, position, "21", "perfect").moves}
    for move in rollout(position, "21", agent=agent, games=30, moves=2).moves:
        low, high = move.interval
        assert abs(move.value - exact[move.move]) < high - low < 0.2


def test_taking_the_luck_out_narrows_the_interval():
    low, high = rollout("start", games=96).interval
    assert high - low < 0.2 * 2 * 1.96 * 1.5 / 96**0.5  # a game's own deviation is over 1.5


def test_a_player_without_values_gets_the_plain_mean():
    last_roll = "XGID=--B---------------------a-:0:0:1:00:0:0:0:0:10"
    low, high = rollout(last_roll, agent="random", games=2000).cube_intervals["no_double"]
    assert low < 16 / 36 < high < low + 0.1


def test_a_move_that_ends_the_game_is_not_played_out():
    best = rollout("XGID=--B---------------------a-:1:1:1:65:0:0:0:0:10", games=10).moves[0]
    assert (best.move, best.value) == ("2/off(2)", 1)


def test_any_game_with_dice_is_rolled_out():
    exact = tdgame.hint("nannon", "start", 3, "perfect").moves[0]
    best = rollout("start", 3, "nannon", agent="perfect", games=10).moves[0]
    assert (best.move, best.value) == (exact.move, pytest.approx(exact.value, abs=1e-4))


def test_the_result_depends_on_the_seed_and_not_on_the_workers():
    alone, shared = (rollout("start", "43", games=100, workers=n).moves for n in (1, 2))
    assert alone == shared != rollout("start", "43", games=100, seed=1).moves


@pytest.mark.parametrize(
    ("arguments", "why"),
    [({"game": "tictactoe"}, "no dice"), ({"games": 1}, "games"), ({"roll": "77"}, "not a roll")],
)
def test_bad_input_is_refused(arguments, why):
    with pytest.raises(tdgame.InputError, match=why):
        rollout("start", **arguments)


def test_the_command_gives_each_value_an_interval(cli):
    position = GAME.notation.write_id(GAME.start, Cube(length=5))
    command = "rollout", GAME.name, position, "--games", 20
    assert "double, take" in cli(*command).stdout
    cube = json.loads(cli(*command, "--json").stdout)["cube"]
    assert all(low <= cube[key] <= high for key, (low, high) in cube["interval"].items())
    moves = json.loads(cli(*command, "--roll", 43, "--json").stdout)["moves"]
    assert all(move["interval"][0] < move["value"] < move["interval"][1] for move in moves)
