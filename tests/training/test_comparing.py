"""Sweeps, metrics, bands, files, and going on after an interruption."""

import csv
import json
import os
import signal
from pathlib import Path

import numpy as np
import pytest

import tdgame
from tdgame.plots.comparison import curves_chart, moving_average, sweep_chart

EXAMPLES = Path(__file__).parents[2] / "examples"
QUICK = {"seed": 0, "workers": 1}


def test_a_sweep_is_the_comparison_of_each_combination_by_its_name():
    given = {"runs": 3, "episodes": 30, **QUICK}
    sweep = {"Alpha": [0.5, 0.1], "n": "1,4"}
    found = tdgame.compare("Taxi-v4", "n-step-q:epsilon=0.1", "sarsa", sweep=sweep, **given)
    names = [entry.name for entry in found.learners]
    assert names[1::4] == ["n-step-q:epsilon=0.1,alpha=0.5,n=4", "sarsa:alpha=0.1"]
    for swept, named in zip(
        found.learners, tdgame.compare("Taxi-v4", names, **given).learners, strict=True
    ):
        assert np.array_equal(swept.curves, named.curves)
    one, four, sarsa = sweep_chart(found).lines
    assert [one.label[-5:], four.label[-5:], sarsa.label] == ["n = 1", "n = 4", "sarsa"]
    assert list(four.x) == [0.1, 0.5]
    assert list(four.y) == [found.learners[k].learning.mean for k in (3, 1)]


def test_a_divergence_is_one_result_of_a_sweep(cli, tmp_path):
    given = "Taxi-v4", EXAMPLES / "q_learning.py", "--sweep", "alpha=0.5,1e200", "--episodes", 20
    given += "--runs", 2, "--workers", 1
    with np.errstate(all="ignore"):
        found = json.loads(cli("compare", *given, "--json", "--plot", tmp_path / "a.svg").stdout)
        assert "diverged" in cli("compare", *given).stdout
    assert [entry["diverged"] for entry in found["learners"]] == [False, True]
    assert found["learners"][1]["final"] is None


@pytest.mark.parametrize(("against", "name"), [(None, "pretrained"), ("random", "random")])
def test_unlike_learners_share_a_metric(against, name):
    given = {"against": against, "runs": 2, "episodes": 40, **QUICK}
    found = tdgame.compare("tictactoe", "td", "q-learning", **given)
    assert found.measure == f"points a game against {name}"
    for entry in found.learners:
        low, high = entry.win_rate.interval
        assert 0 <= low <= entry.win_rate.mean < high <= 1


def test_bands_stay_within_what_is_possible():
    found = tdgame.compare("FrozenLake-v1", "sarsa", runs=3, episodes=500, **QUICK)
    (entry,) = found.as_json()["learners"]
    assert min(np.subtract(entry["curve"], entry["margin"])) < 0
    for edges in entry["band"], curves_chart(found, None).lines[0].edges():
        assert np.min(edges) == 0
        assert np.max(edges) <= 1


def test_smoothing_is_a_centred_mean_that_spares_the_start():
    curve = np.random.default_rng(0).random(100)
    (smoothed,) = moving_average(curve[np.newaxis], 9)
    assert smoothed[12:-4] == pytest.approx(np.convolve(curve, np.ones(9) / 9, "same")[12:-4])
    assert smoothed[:3] == pytest.approx(curve[:3])


def test_the_csv_has_every_run_and_replaces_only_its_own_kind(tmp_path):
    file, given = tmp_path / "runs.csv", {"sweep": "alpha=0.1,0.5", "episodes": 5, **QUICK}
    for runs in 1, 3:
        found = tdgame.compare("Taxi-v4", runs=runs, csv=file, **given)
    rows = list(csv.DictReader(file.read_text().splitlines()))
    assert [(row["alpha"], row["seed"]) for row in rows[2:4]] == [("0.1", "2"), ("0.5", "0")]
    assert [float(row["episodes=5"]) for row in rows[3:]] == list(found.learners[1].curves[:, 4])
    file.write_text("name,grade\n")
    with pytest.raises(tdgame.InputError, match="not an earlier comparison"):
        tdgame.compare("Taxi-v4", csv=file, **given)


def interrupt(*arguments, **given):
    def halfway(done):
        if done >= 0.5:
            signal.raise_signal(signal.SIGTERM)

    with pytest.raises(KeyboardInterrupt):
        tdgame.compare(*arguments, on_progress=halfway, **given)


@pytest.mark.parametrize(("task", "learner"), [("Blackjack-v1", "sarsa"), ("tictactoe", "td")])
def test_an_interrupted_comparison_goes_on_to_the_same_result(task, learner, home):
    given, heard = {"runs": 4, "episodes": 20, "workers": 1}, []
    interrupt(task, learner, **given)
    found = tdgame.compare(task, learner, on_progress=heard.append, **given)
    whole = tdgame.compare(task, learner, seed=found.seed, **given)
    assert heard == [0.75, 1]
    assert np.array_equal(found.learners[0].curves, whole.learners[0].curves)
    assert not list(home.glob("comparisons/*"))


@pytest.mark.parametrize("change", ["setting", "code", "damage"])
def test_runs_are_not_kept_across_a_change(change, home, tmp_path):
    (file := tmp_path / "q.py").write_text((EXAMPLES / "q_learning.py").read_text())
    given, heard = {"runs": 2, "episodes": 5, **QUICK}, []
    interrupt("FrozenLake-v1", file, **given)
    if change == "setting":
        given["alpha"] = 0.2
    elif change == "code":
        os.utime(file, (0, 0))
    else:
        next(home.glob("comparisons/*/*")).write_text("cut")
    tdgame.compare("FrozenLake-v1", file, on_progress=heard.append, **given)
    assert heard == [0.5, 1]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("sarsa --sweep alpah=0.1,0.2", "Did you mean alpha"),
        ("sarsa --sweep alpha=0.1,x", "alpha must be"),
        ("sarsa --sweep alpha=0.1,0.2 --alpha 0.3", "both set and swept"),
        ("sarsa:alpha=0.3 --sweep alpha=0.1,0.2", "both set and swept"),
        ("sarsa --against random", "one player"),
        ("sarsa --plot a.png --csv a.png", "both name"),
    ],
)
def test_bad_input_gets_one_line(cli, arguments, words):
    result = cli("compare", "Taxi-v4", *arguments.split())
    assert (result.exit_code, result.stderr.count("\n")) == (2, 1)
    assert words in result.stderr


@pytest.mark.parametrize("typed", ["α=0.1,0.5", "alpha=[0.1, 0.5]", "Alpha = .1; .5"])
def test_a_sweep_is_read_as_people_type_it(typed):
    found = tdgame.compare("FrozenLake-v1", "sarsa", sweep=typed, episodes=2, runs=1, workers=1)
    assert [entry.settings["alpha"] for entry in found.learners] == [0.1, 0.5]
