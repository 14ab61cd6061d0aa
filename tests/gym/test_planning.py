"""Dynamic programming and evaluation, against published values."""

import json

import gymnasium
import numpy as np
import pytest

import tdgame
from tdgame.cli.wording import describe_evaluation
from tdgame.core.errors import InputError
from tdgame.gym.table_env import TableEnv


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("FrozenLake-v1", 0.74419),
        ("FrozenLake8x8-v1", 0.91322),
        ("Taxi-v4", 7.93),
        ("CliffWalking-v1", -13),
        ("CliffWalkingSlippery-v1", -64.709),
        ("tdgame/WindyGridworld-v0", -15),
        ("tdgame/MaximizationBias-v0", 0),
    ],
)
def test_solve_finds_the_optimum(name, value):
    assert tdgame.solve(name).value == pytest.approx(value, rel=1e-5)


def test_a_saved_solution_falls_short_only_by_not_watching_the_clock(cli, tmp_path):
    file = tmp_path / "lake.safetensors"
    assert cli("solve", "FrozenLake-v1", "--out", file).exit_code == 0
    found = json.loads(cli("evaluate", "FrozenLake-v1", file, "--json").stdout)
    assert (found["value"], found["optimal"]) == pytest.approx((0.740, 0.74419), abs=2e-4)
    assert found["exact"]


@pytest.mark.parametrize(("limit", "value"), [(5, 0), (6, 1)])
def test_the_optimum_respects_the_time_limit(limit, value):
    options = {"is_slippery": False, "max_episode_steps": limit}
    assert tdgame.solve("FrozenLake-v1", options=options).value == value


def test_a_sampled_interval_holds_the_exact_value():
    agent = tdgame.solve("FrozenLake-v1").agent
    wrapped = gymnasium.Wrapper(gymnasium.make("FrozenLake-v1"))
    sampled = tdgame.evaluate(wrapped, agent, games=600, seed=0)
    assert (sampled.exact, sampled.optimal) == (False, None)
    assert sampled.interval[0] < tdgame.evaluate("FrozenLake-v1", agent).value < sampled.interval[1]


def test_a_policy_that_loops_is_cut_off_and_the_output_says_so():
    agent = tdgame.train("CliffWalking-v1", steps=1, seed=0)
    agent.weights[:] = np.eye(4)[0]  # always up
    exact = tdgame.evaluate("CliffWalking-v1", agent)
    wrapped = gymnasium.Wrapper(gymnasium.make("CliffWalking-v1"))
    sampled = tdgame.evaluate(wrapped, agent, games=2)
    for found in exact, sampled:
        assert (found.value, found.exact) == (-10_000, False)
        assert "100% of the episodes were stopped at the cap" in describe_evaluation(found)


@pytest.mark.parametrize("limit", [-1, pytest.param(10**9, marks=pytest.mark.slow)])
def test_a_goal_beyond_the_cap_is_found(limit):
    options = {"states": 20_001, "max_episode_steps": limit}
    found = tdgame.solve("tdgame/RandomWalk-v0", options=options)
    assert found.value == 1
    assert found.agent.act(10_000) == 1


def test_episodes_longer_than_the_cap_are_evaluated_whole():
    found = tdgame.evaluate("tdgame/RandomWalk-v0", "random", options={"states": 401})
    assert (found.value, found.optimal, found.exact) == (pytest.approx(0.5), 1, True)
    rarely_ends = TableEnv([[[(1 - 1e-6, 0, -1, False), (1e-6, 0, -1, True)]]], 0)
    assert tdgame.evaluate(rarely_ends, "random").value == pytest.approx(-1e6)


def test_a_loop_that_pays_nothing_has_an_exact_value():
    env = TableEnv([[[(1, 1, 3, False)]], [[(1, 1, 0, False)], [(1, 1, -5, True)]]], 0)
    solution = tdgame.solve(env)
    found = tdgame.evaluate(env, solution.agent)
    assert (solution.value, found.value, found.exact) == (3, 3, True)


def test_a_trap_that_can_be_avoided_does_not_hide_the_optimum():
    env = TableEnv([[[(1, 1, 0, False)], [(1, 0, 2, True)]], [[(1, 1, -1, False)]]], 0)
    assert tdgame.solve(env).value == 2


@pytest.mark.parametrize("reward", [1, -1])
def test_a_return_without_bound_is_refused_and_never_called_exact(reward):
    env = TableEnv([[[(1, 0, reward, False)]]], 0)
    with pytest.raises(InputError, match="max_episode_steps"):
        tdgame.solve(env)
    found = tdgame.evaluate(env, "perfect")
    assert (found.value, found.optimal, found.exact) == (10_000 * reward, None, False)


def test_a_time_limit_above_the_cap_is_kept_exactly():
    env = gymnasium.wrappers.TimeLimit(TableEnv([[[(1, 0, 1, False)]]], 0), 250_000)
    found = tdgame.evaluate(env, "random")
    assert (found.value, found.optimal, found.exact) == (250_000, 250_000, True)


def test_random_is_sampled_repeatably_where_there_is_no_model():
    one, other = (tdgame.evaluate("Blackjack-v1", "random", games=3000, seed=1) for _ in range(2))
    assert one == other
    assert one.interval[0] < -0.39 < one.interval[1]


def test_a_task_without_a_model_cannot_be_solved():
    with pytest.raises(InputError, match="tdgame train Blackjack-v1"):
        tdgame.solve("Blackjack-v1")
