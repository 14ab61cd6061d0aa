"""Dynamic programming and evaluation, against published values."""

import json

import gymnasium
import numpy as np
import pytest

import tdgame
from tdgame.cli.wording import describe_evaluation
from tdgame.core.errors import InputError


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
        assert found.value == -10_000
        assert "100% of the episodes were stopped at the cap" in describe_evaluation(found)


def test_random_is_sampled_repeatably_where_there_is_no_model():
    one, other = (tdgame.evaluate("Blackjack-v1", "random", games=3000, seed=1) for _ in range(2))
    assert one == other
    assert one.interval[0] < -0.39 < one.interval[1]


def test_a_task_without_a_model_cannot_be_solved():
    with pytest.raises(InputError, match="tdgame train Blackjack-v1"):
        tdgame.solve("Blackjack-v1")
