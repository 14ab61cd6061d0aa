"""The book's experiments find what the book finds."""

import json

import pytest

# A fifth of the runs shows each finding. The slow tests repeat them with all.
SHARES = [pytest.param(0.2, id="a fifth"), pytest.param(None, marks=pytest.mark.slow, id="all")]


@pytest.fixture(params=SHARES)
def figures(request, cli, tmp_path):
    """Run an experiment, and return its table. With all the runs, also draw it."""

    def run(name, books_runs, *more):
        share, plot = request.param, tmp_path / "figure.png"
        size = ("--runs", int(share * books_runs), "--workers", 1) if share else ("--plot", plot)
        found = json.loads(cli("experiment", name, *size, *more, "--json").stdout)
        assert share or (found["runs"] >= books_runs and plot.stat().st_size)
        return found["figures"]

    return run


def test_td_beats_monte_carlo_at_every_step_size(figures):
    errors = {name: row["mean error"] for name, row in figures("random-walk", 100).items()}
    td, monte_carlo = ([e for name, e in errors.items() if name[0] == c] for c in "TM")
    assert max(td) < min(monte_carlo)


@pytest.mark.parametrize(
    ("name", "short", "middling", "long"),
    [("n-step", "n = 1", "n = 4", "n = 512"), ("lambda", "λ = 0", "λ = 0.8", "λ = 1")],
)
def test_a_middling_return_does_best(figures, name, short, middling, long):
    found = figures(name, 100)
    assert found[middling]["error"] + 0.04 < found[short]["error"] < found[long]["error"]
    assert found[short]["best α"] > found[middling]["best α"] > found[long]["best α"]


def test_sarsa_finds_the_way_through_the_wind(figures):
    found = figures("windy-gridworld", 100)["sarsa"]
    assert found["shortest greedy path"] == 15
    assert found["in the last 50"] < 25 < 300 < found["steps in the first episode"]


def test_sarsa_earns_more_on_the_cliff_and_q_learning_finds_the_edge(figures):
    sarsa, q = figures("cliff", 100).values()
    assert sarsa["return while exploring"] > q["return while exploring"] + 15
    assert q["greedy return"] == -13 > sarsa["greedy return"] >= -17


def test_double_q_escapes_the_maximization_bias(figures):
    q, double = figures("maximization-bias", 10_000).values()
    assert q["% left at the peak"] > 90 > 55 > double["% left at the peak"]
    assert q["% left at the end"] > 10 > double["% left at the end"] > 4


def test_the_td_error_moves_to_the_cue_and_dips_without_the_reward(figures):
    first, learned, withheld = (tuple(row.values()) for row in figures("dopamine", 100).values())
    assert first == pytest.approx((0, 1))
    assert learned[0] > 0.5 and learned[1] == pytest.approx(0.1, abs=0.03)
    assert withheld[1] == pytest.approx(-0.9, abs=0.05)


def test_blunted_negative_errors_make_the_reward_seem_surer_than_it_is(figures):
    found = figures("dopamine", 100, "--negative", 0.2)
    expected = 0.9 / (0.9 + 0.2 * 0.1)  # where the scaled errors balance
    assert found["learned, rewarded"]["δ at the reward"] == pytest.approx(1 - expected, abs=0.01)
    assert found["learned, withheld"]["δ at the reward"] == pytest.approx(-0.2 * expected, abs=0.01)


def test_planning_shortens_the_learning_of_the_maze(figures):
    none, some, much = (
        row["episodes of over 30 steps"] for row in figures("dyna-maze", 30).values()
    )
    assert none > 15 > 6 > some > much


@pytest.mark.slow
def test_true_online_td_does_best_and_accumulating_traces_are_the_most_fragile(cli):
    found = json.loads(cli("experiment", "true-online-td", "--runs", 20, "--json").stdout)
    traces, offline, online = found["figures"].values()
    assert online["error"] < min(offline["error"], traces["error"])
    assert traces["% of settings that do harm"] > 1.5 * online["% of settings that do harm"]


def test_the_lambda_experiment_names_the_algorithm_that_it_runs(cli):
    assert "offline λ-return algorithm" in cli("experiment", "lambda", "--runs", 1).stdout


@pytest.mark.slow
def test_td_errs_less_than_the_learner_of_1992_after_as_many_games(cli, monkeypatch, tmp_path):
    pytest.importorskip("gnubg_nn", reason="needs the extra `peers`")
    monkeypatch.setattr("tdgame.experiments.td_gammon.GAMES", 4000)
    plot = tmp_path / "figure.png"
    found = json.loads(
        cli("experiment", "td-gammon", "--workers", 1, "--plot", plot, "--json").stdout
    )
    old, *_, new = (row["error rate after 4,000 games"] for row in found["figures"].values())
    assert new < old / 2
    won = found["charts"][0]["lines"][0]["y"]
    assert won[0] < 10 and won[-1] > 40 and plot.stat().st_size
