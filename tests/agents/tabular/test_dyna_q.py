"""Dyna-Q, against Q-learning and against dynamic programming."""

import gymnasium
import numpy as np
import pytest

import tdgame
from tdgame.agents.tabular import dyna_q
from tdgame.core.errors import InputError
from tdgame.gym.table_env import TableEnv

MAZE = "tdgame/DynaMaze-v0"


@pytest.mark.parametrize(("task", "steps"), [("FrozenLake-v1", 5000), ("MountainCar-v0", 500)])
def test_without_planning_it_is_q_learning(task, steps):
    dyna = tdgame.train(task, "dyna-q:planning=0", steps=steps, seed=0)
    assert dyna.weights.any()
    assert dyna.weights == pytest.approx(tdgame.train(task, steps=steps, seed=0).weights)


def test_planning_finds_the_optimal_values_from_few_steps():
    given = {"steps": 6000, "gamma": 0.95, "alpha": 1, "epsilon": 1, "seed": 0}
    agent = tdgame.train(MAZE, "dyna-q:planning=30", **given)
    assert agent.value(18) == pytest.approx(0.95**13)  # the start is 14 steps from the goal
    assert tdgame.train(MAZE, "q-learning", **given).value(18) < 0.95**13


def test_the_model_draws_outcomes_as_often_as_they_came():
    chance = [(0.8, 1, 0, False), (0.15, 2, 0, False), (0.05, 0, 10, True)]
    env = TableEnv([[chance], [[(1, 0, 1, True)]], [[(1, 0, -4, True)]]], 0, noise={1: 1})
    agent = tdgame.train(env, "dyna-q:planning=20", steps=100_000, gamma=1, seed=0)
    assert agent.v_table == pytest.approx([0.8 - 0.6 + 0.5, 1, -4], abs=0.05)


def test_an_interrupted_run_resumes_with_its_model(tmp_path):
    def interrupt(learner):
        if learner.run.fraction > 0.5:
            raise KeyboardInterrupt

    given, file = {"agent": "dyna-q", "steps": 20_000, "seed": 1}, tmp_path / "m.safetensors"
    with pytest.raises(KeyboardInterrupt):
        tdgame.train("FrozenLake-v1", out=file, checkpoint=0.0001, on_progress=interrupt, **given)
    resumed = tdgame.train("FrozenLake-v1", resume=file)
    assert np.array_equal(resumed.weights, tdgame.train("FrozenLake-v1", **given).weights)


@pytest.mark.parametrize("name", ["action", "allowed", "features", "actions"])
def test_a_saved_model_that_points_outside_the_table_is_refused(name, tmp_path):
    agent = tdgame.train(MAZE, "dyna-q", steps=100, seed=0)
    agent.model.tensors[f"model.{name}"].flat[0] = 54
    agent.save(tmp_path / "m.safetensors")
    with pytest.raises(InputError, match="damaged"):
        tdgame.train(MAZE, resume=tmp_path / "m.safetensors", steps=10)


def test_a_full_model_goes_on_planning_with_what_it_has(monkeypatch):
    monkeypatch.setattr(dyna_q, "_ROOM", 100)
    agent = tdgame.train(gymnasium.make("Blackjack-v1"), "dyna-q", steps=500, seed=0)
    assert len(agent.model.tensors["model.count"]) == 10
