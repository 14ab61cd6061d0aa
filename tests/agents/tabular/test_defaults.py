"""What the default settings reach. benchmarks/single_agent.py measures more seeds."""

import pytest

import tdgame

OTHERS = ["expected-sarsa", "double-q", "n-step-q", "n-step-sarsa", "q-lambda", "sarsa-lambda"]
OTHERS += ["true-online-sarsa", "dyna-q"]


def reached(task, learner, seed=0, games=None, **budget):
    agent = tdgame.train(task, learner, seed=seed, **budget)
    return tdgame.evaluate(task, agent, seed=1, games=games).value


@pytest.mark.parametrize(("learner", "cliff"), [("q-learning", -13), ("sarsa", -17)])
def test_a_tenth_of_the_budget_solves_taxi_and_the_cliff(learner, cliff):
    assert reached("Taxi-v4", learner, steps=3_000_000) >= 7.9
    assert reached("CliffWalking-v1", learner, steps=3_000_000) >= cliff


@pytest.mark.slow
@pytest.mark.parametrize(("learner", "cliff"), [("q-learning", -13), ("sarsa", -17)])
@pytest.mark.parametrize("seed", range(2))
def test_q_learning_and_sarsa_solve_the_toy_tasks(learner, cliff, seed):
    goals = {"FrozenLake-v1": 0.73, "FrozenLake8x8-v1": 0.85, "Taxi-v4": 7.9}
    for task, goal in (goals | {"CliffWalking-v1": cliff}).items():
        assert reached(task, learner, seed) >= goal


@pytest.mark.slow
@pytest.mark.parametrize("learner", [*OTHERS, "q-lambda:variant=watkins", "monte-carlo"])
def test_every_other_learner_solves_the_lake_and_taxi(learner):
    assert reached("FrozenLake-v1", learner) >= 0.70
    assert reached("Taxi-v4", learner) >= 7.5


@pytest.mark.slow
@pytest.mark.parametrize(("task", "goal"), [("MountainCar-v0", -125), ("CartPole-v1", 450)])
def test_sarsa_lambda_on_tiles_solves_the_control_tasks(task, goal):
    assert reached(task, "sarsa-lambda", games=50) >= goal
