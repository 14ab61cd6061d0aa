import json
import signal
import time

import numpy as np
import pytest

import tdgame
from tdgame.evaluation.statistics import wilson_interval
from tdgame.training.loop import Interrupted

QUICK = {"seed": 0, "workers": 1}


def test_a_signal_cuts_a_long_measurement_short():
    class Slow(tdgame.Player):
        def choose(self, moves, rng):
            signal.raise_signal(signal.SIGTERM)
            time.sleep(60)
            raise AssertionError("The measurement went on.")

    slow = Slow.create(tdgame.load("random", "nannon").task, {})
    with pytest.raises(Interrupted) as stopped:
        tdgame.train("nannon", episodes=1000, against=slow, **QUICK)
    assert stopped.value.agent.model.run.episodes > 0


def test_against_gives_win_rates_that_a_long_match_bears_out():
    agent = tdgame.train("tictactoe", episodes=400, against="random", **QUICK)
    curve = agent.curve
    found = tdgame.evaluate("tictactoe", agent, against="random", games=20_000, **QUICK)
    assert curve.measure == "points a game against random"
    assert found.value == pytest.approx(2 * found.win_rate + found.draw_rate - 1)
    assert curve.win_rate_interval[-1, 0] < found.win_rate < curve.win_rate_interval[-1, 1]
    assert curve.interval[-1, 0] < found.value < curve.interval[-1, 1]
    assert np.ptp(curve.win_rate_interval[-1]) < 0.2


def test_wilsons_interval_has_its_published_values():
    assert wilson_interval(81 / 263, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)
    assert wilson_interval(0, 20) == pytest.approx((0, 0.1611), abs=1e-4)


def test_the_metric_does_not_change_the_model():
    plain, measured = (
        tdgame.train("tictactoe", episodes=300, against=against, **QUICK).model.tensors
        for against in (None, "random")
    )
    assert all(np.array_equal(plain[name], measured[name]) for name in plain)


def test_a_curve_keeps_its_opponent_when_it_is_resumed_or_else_starts_anew(tmp_path):
    first = tdgame.train("tictactoe", episodes=60, against="random", out=tmp_path / "a", **QUICK)
    same = tdgame.train("tictactoe", episodes=60, resume=first.file, **QUICK).curve
    other = tdgame.train("tictactoe", episodes=60, resume=first.file, against="perfect").curve
    assert same.measure == "points a game against random"
    assert same.episodes[0] < 60 < same.episodes[-1]
    assert np.isfinite(same.win_rate).all()
    assert other.measure == "points a game against perfect"
    assert other.episodes[0] > 60


def test_the_opponent_of_a_resumed_curve_is_never_imported(tmp_path):
    plugin, agent = tmp_path / "plugin.py", tdgame.train("tictactoe", episodes=20, **QUICK)
    plugin.write_text("import pathlib; pathlib.Path(__file__).with_name('ran').touch()")
    for opponent in plugin, f"trained:learner={plugin}":
        agent.model.run.measure = f"points a game against {opponent}"
        agent.save(tmp_path / "model")
        further = tdgame.train("tictactoe", resume=agent.file, episodes=5, save=True)
        assert "best response" in further.curve.measure
    assert not (tmp_path / "ran").exists()


def test_against_trained_means_the_model_from_before_the_run(cli):
    arguments = "train", "tictactoe", "--episodes", 20, "--json"
    cli(*arguments)
    found = json.loads(cli(*arguments, "--against", "trained").stdout)
    assert found["measure"] == "points a game against tictactoe-1"
    assert [e["against"] for e in found["evaluations"]] == ["tictactoe-1"]


@pytest.mark.slow
def test_a_rating_goes_on_rising_after_random_is_always_beaten():
    game = {"task": "connect-four", "options": {"rows": 5, "columns": 6}}
    curve = tdgame.train(**game, episodes=30_000, **QUICK).curve
    assert curve.measure == "Elo above random"
    beyond = curve.strength[curve.strength > 510]  # where it wins 95%
    assert beyond[-1] > beyond[0] + 100
