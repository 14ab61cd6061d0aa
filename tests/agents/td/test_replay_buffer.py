import numpy as np
import pytest

from tdgame.agents.td.replay_buffer import ReplayBuffer
from tdgame.agents.values.value_function import Samples


def add(buffer, rng, number, size=200):
    """Add a round whose targets count on from the last round's, and whose states name it."""
    states = np.full((size, 2), number % 128, np.int8)
    targets = (number * 200 + np.arange(size, dtype=np.float32))[:, None]
    states, targets = buffer.add_and_sample(Samples(states, targets), rng)
    drawn = targets.ravel().astype(int)
    assert np.array_equal(states[:, 0], drawn // 200 % 128)
    return drawn


def test_a_short_buffer_is_sampled_whole():
    buffer, rng = ReplayBuffer(), np.random.default_rng(0)
    assert len(add(buffer, rng, 0, size=0)) == 0
    for number in range(8):
        assert np.array_equal(add(buffer, rng, number), np.arange(200 * (number + 1)))


def test_a_position_is_sampled_about_eight_times_in_a_hundred_rounds_and_then_forgotten():
    buffer, rng = ReplayBuffer(), np.random.default_rng(0)
    rounds = [add(buffer, rng, number) for number in range(250)]
    assert rounds[-1].min() // 200 == 150
    assert all(len(np.unique(drawn)) == len(drawn) for drawn in rounds)
    times = np.bincount(np.concatenate(rounds))[100 * 200 : 150 * 200]
    assert times.mean() == pytest.approx(8, abs=0.1)
