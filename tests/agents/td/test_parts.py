"""The settings that take a part of `td` away."""

import numpy as np
import pytest

import tdgame
from tdgame.core.errors import InputError
from tdgame.plugins.registry import find_game

GAME = find_game("backgammon")
STATES = np.array([GAME.practice(np.random.default_rng(seed)) for seed in range(20)])
PARTS = ["optimiser=adam", "features=no", "pruning=no"]


def train(settings="", episodes=50, **more):
    learner = f"td:layers=64-32,{settings}".rstrip(",")
    return tdgame.train(GAME, learner, episodes=episodes, seed=0, workers=1, **more)


def size(agent):
    return sum(tensor.size for tensor in agent.model.tensors.values())


@pytest.mark.parametrize("part", PARTS)
def test_without_a_part_it_still_learns_and_plays_the_same_after_loading(part, tmp_path):
    file = tmp_path / "model.safetensors"
    agent = train(part, 2000, out=file)
    assert tdgame.evaluate(GAME, agent, against="random", games=100, seed=0).value > 1.5
    assert np.array_equal(tdgame.load(file).chances(STATES), agent.chances(STATES))


def test_adam_trains_the_same_network_to_other_weights():
    soap, adam = train(), train("optimiser=adam")
    assert size(soap) == size(adam)
    assert not np.allclose(soap.chances(STATES), adam.chances(STATES), atol=1e-4)


def test_without_features_the_network_reads_only_the_board():
    full, bare = (train(settings).model.tensors["value.knots"] for settings in ("", "features=no"))
    assert (len(full), len(bare)) == (len(GAME.start) + GAME.feature_count, len(GAME.start))


def test_without_pruning_there_is_no_second_network():
    full, bare = (set(train(settings).model.tensors) for settings in ("", "pruning=no"))
    assert bare == {name for name in full if not name.startswith("scout.")} != full


@pytest.mark.parametrize("key", ["features", "pruning"])
def test_resuming_keeps_the_shape_of_the_model(key, tmp_path):
    file = tmp_path / "model.safetensors"
    first = train(f"{key}=no", out=file)
    assert size(tdgame.train(GAME, resume=file, episodes=10, workers=1)) == size(first)
    with pytest.raises(InputError, match=f"{key}=no"):
        tdgame.train(GAME, f"td:{key}=yes", resume=file, episodes=10)
