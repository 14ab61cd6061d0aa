"""`predict` and `compare` in single-agent tasks."""

import json

import gymnasium
import numpy as np
import pytest

import tdgame
from tdgame.core.errors import InputError

WALK = "tdgame/RandomWalk-v0"


@pytest.mark.parametrize("method", ["monte-carlo", "td0", "n-step", "td-lambda"])
def test_each_method_finds_the_values_of_the_random_walk(cli, method):
    arguments = "--method", method, "--steps", "1e6", "--seed", 0, "--json"
    found = json.loads(cli("predict", WALK, *arguments).stdout)
    truth = np.arange(1, 6) / 6
    assert found["exact"] == pytest.approx(truth)
    assert found["values"] == pytest.approx(truth, abs=0.02)
    assert found["error"] == pytest.approx(np.sqrt(np.mean((found["values"] - truth) ** 2)))


def test_action_values_of_the_random_walk_are_its_neighbours_values():
    found = tdgame.predict(WALK, values="q", steps=10**6, seed=0)
    truth = np.array([[k - 1, k + 1] for k in range(1, 6)]) / 6
    assert found.exact == pytest.approx(truth)
    assert found.values == pytest.approx(truth, abs=0.02)


def test_monte_carlo_by_default_is_the_mean_of_the_returns():
    found = tdgame.predict(WALK, method="monte-carlo", episodes=20, record=True, seed=0)
    steps = found.history[0]
    returns = np.bincount(steps["episode"], steps["reward"])[steps["episode"]]
    assert found.values == pytest.approx([returns[steps["state"] == s].mean() for s in range(5)])


@pytest.mark.parametrize("method", ["monte-carlo", "td0"])
def test_a_rarely_met_state_is_not_left_near_its_initial_value(method):
    found = tdgame.predict("Blackjack-v1", method=method, values="q", steps=5000, seed=0)
    assert np.mean([found.value((21, card, 0))[1] for card in range(2, 11)]) < -0.8  # always bust


def test_recording_without_a_budget_stays_small():
    assert tdgame.predict(WALK, record=True).history[0].nbytes <= 32_000_000


def test_epsilon_may_follow_the_methods_name():
    found = tdgame.predict("CliffWalking-v1", "perfect", method="td0:epsilon=0.5", steps=10)
    assert np.count_nonzero(~np.isnan(found.exact)) == 37


def test_an_action_with_several_names_has_one_value():
    found = tdgame.predict("tdgame/MaximizationBias-v0", values="q", steps=10**6, seed=0)
    assert found.values[0] == pytest.approx([-0.1, 0] * 5, abs=0.02)


def test_a_saved_agents_values_are_measured_where_it_goes(tmp_path):
    tdgame.solve("CliffWalking-v1", out=tmp_path / "m.safetensors")
    found = tdgame.predict("CliffWalking-v1", tmp_path / "m.safetensors", gamma=1, episodes=2000)
    assert found.value(36) == pytest.approx(-13)
    assert np.count_nonzero(~np.isnan(found.exact)) == 13
    assert found.error.mean < 1e-6


def test_epsilon_lets_a_fixed_policy_try_every_action():
    found = tdgame.predict("FrozenLake-v1", "perfect", values="q", epsilon=0.5, steps=10**6, seed=0)
    assert np.count_nonzero(~np.isnan(found.exact)) == 11 * 4
    assert found.error.mean < 0.02


def test_values_that_do_not_exist_are_refused():
    stuck = tdgame.train("CliffWalking-v1", steps=1, seed=0)
    with pytest.raises(InputError, match="gamma below 1"):
        tdgame.predict("CliffWalking-v1", stuck, gamma=1)


def test_the_td_error_of_every_step_is_kept():
    found = tdgame.predict(WALK, episodes=30, alpha=0.1, initial=0.5, record=True, seed=0)
    steps, v, errors = found.history[0], np.full(5, 0.5), []
    for step, then in zip(steps, [*steps[1:], None], strict=True):
        ahead = v[then["state"]] if then is not None and then["episode"] == step["episode"] else 0
        errors.append(step["reward"] + ahead - v[step["state"]])
        v[step["state"]] += 0.1 * errors[-1]
    assert len(errors) == found.steps
    assert found.td_errors == pytest.approx(errors)
    assert found.values == pytest.approx(v)


def test_prediction_works_without_a_model():
    cards = tdgame.predict("Blackjack-v1", values="q", steps=8000, alpha="1/n", seed=0)
    assert (cards.values.shape, cards.exact, cards.error) == ((32, 11, 2, 2), None, None)
    assert cards.value((20, 10, 0))[0] > 0 > cards.value((20, 10, 0))[1]
    pole = tdgame.predict("CartPole-v1", method="td-lambda", steps=10_000, seed=0)
    assert pole.value([0, 0, 0, 0]) == pytest.approx(19.5, abs=5)  # random lasts about 22 steps


@pytest.mark.parametrize("name", ["FrozenLake-v1", "Blackjack-v1"])
def test_a_run_of_compare_is_the_run_that_train_makes_with_its_seed(name):
    found = tdgame.compare(name, "sarsa", runs=3, episodes=400, seed=5, workers=1)
    run = tdgame.train(name, "sarsa", episodes=400, seed=7).model.run
    assert found.learners[0].lengths[2].sum() == run.steps


def test_compare_does_not_depend_on_the_number_of_workers():
    one, two = (
        tdgame.compare("Taxi-v4", ["sarsa", "double-q"], runs=9, steps=9999, seed=0, workers=n)
        for n in (1, 2)
    )
    for a, b in zip(one.learners, two.learners, strict=True):
        assert np.array_equal(a.curves, b.curves)
        assert np.array_equal(a.finals, b.finals)


@pytest.mark.slow
def test_stepped_runs_go_to_other_processes_and_come_back_the_same():
    one, two = (
        tdgame.compare("CartPole-v1", "sarsa", runs=4, episodes=20, seed=0, workers=n)
        for n in (1, 2)
    )
    assert np.array_equal(one.learners[0].curves, two.learners[0].curves)


def test_an_environment_object_is_compared_with_its_wrappers():
    env = gymnasium.wrappers.TransformReward(gymnasium.make("FrozenLake-v1"), lambda reward: 2)
    (entry,) = tdgame.compare(env, "sarsa", runs=2, episodes=20, workers=2).learners
    assert np.array_equal(entry.curves, 2 * entry.lengths)


def test_compare_prints_a_table_and_draws_its_curves(cli, tmp_path):
    learners = "sarsa:alpha=0.5", "q-learning"
    given = "compare", "CliffWalking-v1", *learners, "--episodes", 300, "--alpha", 0.4, "--seed", 0
    printed = cli(*given, "--plot", tmp_path / "c.svg").stdout
    sarsa, q = json.loads(cli(*given, "--json").stdout)["learners"]
    assert (sarsa["settings"]["alpha"], q["settings"]["alpha"]) == (0.5, 0.4)
    assert q["final"] == {"mean": -13, "interval": [-13, -13]}
    assert len(q["curve"]) == len(q["margin"]) == 300
    assert all(name in printed and name in (tmp_path / "c.svg").read_text() for name in learners)


def test_a_shared_setting_goes_to_the_learners_that_have_it():
    found = tdgame.compare("Taxi-v4", "sarsa", "q-lambda", runs=1, episodes=1, lambda_=0.25)
    assert [entry.settings.get("lambda") for entry in found.learners] == [None, 0.25]


def test_compare_sweeps_lambda_in_a_game():
    found = tdgame.compare(
        "tictactoe", "td:lambda=0", "td:lambda=1", runs=2, episodes=3000, seed=0, workers=1
    )
    assert [entry.settings["lambda"] for entry in found.learners] == [0, 1]
    assert "against" in found.measure
    assert not np.array_equal(*(entry.curves for entry in found.learners))


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("compare Taxi-v4 sarsa sarsaa", "Did you mean sarsa"),
        ("compare Taxi-v4 sarsa random", "does not learn"),
        ("compare Taxi-v4 sarsa --runs 0", "runs must be"),
        ("compare Taxi-v4 sarsa --lambda 0.5", "sarsa-lambda"),
        ("predict Taxi-v4 --lambda 0.5", "--method td-lambda"),
        ("predict tictactoe", "is a game"),
        ("predict Taxi-v4 --method td1", "td0"),
        ("predict Taxi-v4 --values w", "v or q"),
        ("experiment clif", "Did you mean cliff"),
        ("experiment cliff --positive 2", "Only dopamine"),
        ("experiment dopamine --negative -1", "negative must be"),
    ],
)
def test_bad_input_gets_one_line(cli, arguments, words):
    result = cli(*arguments.split())
    assert (result.exit_code, result.stderr.count("\n")) == (2, 1)
    assert words in result.stderr
