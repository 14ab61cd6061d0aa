import signal

import pytest

import tdgame
from tdgame.training import periodic_evaluation
from tdgame.training.loop import Interrupted


def test_a_request_to_stop_cuts_a_long_measurement_short(monkeypatch):
    played, play_match = [], periodic_evaluation.play_match

    def interrupted(game, player, opponent, games, *rest, **options):
        played.append(games)
        signal.raise_signal(signal.SIGTERM)
        return play_match(game, player, opponent, games, *rest, **options)

    monkeypatch.setattr(periodic_evaluation, "play_match", interrupted)
    with pytest.raises(Interrupted):
        tdgame.train("backgammon", resume="pretrained", episodes=100_000, workers=1)
    assert sum(played) == 200  # of the 4,000 that so long a run has earned
