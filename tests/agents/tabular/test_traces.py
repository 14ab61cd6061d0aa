"""Eligibility traces, against the book's pseudocode in plain NumPy and against the forward view."""

import gymnasium
import numpy as np
import pytest

import tdgame
from tdgame.core.errors import InputError
from tdgame.lookup.tasks import find_task

WALK, GAMMA, LAMBDA = "tdgame/RandomWalk-v0", 0.95, 0.8


class Watched(gymnasium.Wrapper):
    """Keeps each episode as its observations, actions and rewards, and whether it terminated."""

    def __init__(self, name):
        super().__init__(find_task(name).env)
        self.episodes = []

    def reset(self, **arguments):
        observation, info = super().reset(**arguments)
        self.episodes.append({"s": [observation], "a": [], "r": []})
        return observation, info

    def step(self, action):
        observation, reward, terminated, *rest = super().step(action)
        for key, item in zip("sar", (observation, action, reward), strict=True):
            self.episodes[-1][key].append(item)
        return observation, reward, terminated, *rest


def on_a_line():
    """The random walk, seen as a number, so that neighbouring states share tiles."""
    env, box = Watched(WALK), gymnasium.spaces.Box(0, 4, (1,))
    return gymnasium.wrappers.TransformObservation(env, lambda s: np.float32([s]), box), env


def learn(kind, tiles, **given):
    """Return the weights after a few episodes, and each episode's feature vectors and rewards."""
    env, watched = on_a_line() if tiles else (Watched(WALK),) * 2
    given = {"alpha": 0.3, "gamma": GAMMA, "lambda_": LAMBDA, "initial": 0.5, "seed": 3} | given
    given |= {"tiles": 2, "tilings": 4} if tiles else {}
    agent = tdgame.train(env, kind, episodes=6, epsilon=0.6, **given)

    def x(state, action):
        vector, rows = np.zeros(agent.weights.shape), np.empty(agent.features.active, int)
        agent.features.encode(np.float32([state]) if tiles else state, rows)
        vector[rows, action] = 1
        return vector.ravel()

    episodes = [
        ([*map(x, episode["s"], episode["a"]), np.zeros(agent.weights.size)], episode["r"])
        for episode in watched.episodes
    ]
    start = np.full(agent.weights.size, 0.5 / agent.features.active)
    return agent.weights.ravel(), start, episodes, agent.features.active


def lambda_return(rewards, next_values):
    """Weigh the n-step returns, the longest of which takes all the weight that is left."""
    returns = [
        np.dot(rewards[:n], GAMMA ** np.arange(n)) + GAMMA**n * next_values[n - 1]
        for n in range(1, len(rewards) + 1)
    ]
    weights = (1 - LAMBDA) * LAMBDA ** np.arange(len(returns))
    weights[-1] = LAMBDA ** (len(returns) - 1)
    return weights @ returns


@pytest.mark.parametrize("tiles", [False, True], ids=["table", "tiles"])
@pytest.mark.parametrize("traces", ["accumulating", "replacing"])
def test_sarsa_lambda_makes_the_updates_of_the_books_algorithm(traces, tiles):
    learned, w, episodes, active = learn("sarsa-lambda", tiles, traces=traces)
    for xs, rewards in episodes:
        z = np.zeros_like(w)
        for x, reward, x2 in zip(xs, rewards, xs[1:], strict=False):
            z = z + x if traces == "accumulating" else np.where(x, 1, z)
            w = w + 0.3 / active * (reward + GAMMA * w @ x2 - w @ x) * z
            z = GAMMA * LAMBDA * z
    assert learned == pytest.approx(w, abs=1e-10)


@pytest.mark.parametrize("tiles", [False, True], ids=["table", "tiles"])
@pytest.mark.parametrize("alpha", [0.3, "1/n"])
@pytest.mark.parametrize("kind", ["true-online-sarsa", "sarsa-lambda:traces=dutch"])
def test_true_online_sarsa_equals_the_online_lambda_return_algorithm(kind, alpha, tiles):
    learned, w, episodes, active = learn(kind, tiles, alpha=alpha)
    visits = np.zeros_like(w)
    for xs, rewards in episodes:
        start, next_values, alphas = w, [], []
        for h in range(1, len(rewards) + 1):  # at each step, redo the whole episode so far
            next_values.append(w @ xs[h])
            visits += xs[h - 1]
            alphas.append((1 / np.maximum(visits, 1) if alpha == "1/n" else alpha) / active)
            w = start
            for t in range(h):
                target = lambda_return(rewards[t:h], next_values[t:])
                w = w + alphas[t] * (target - w @ xs[t]) * xs[t]
    assert learned == pytest.approx(w, abs=1e-10)


@pytest.mark.parametrize("tiles", [False, True], ids=["table", "tiles"])
def test_offline_updates_use_the_values_from_before_the_episode(tiles):
    learned, w, episodes, active = learn("sarsa-lambda:updates=offline", tiles)
    for xs, rewards in episodes:
        next_values = [w @ x for x in xs[1:]]
        for t, x in enumerate(xs[:-1]):
            w = w + 0.3 / active * (lambda_return(rewards[t:], next_values[t:]) - w @ x) * x
    assert learned == pytest.approx(w, abs=1e-10)


@pytest.mark.parametrize("seed", range(3))
def test_with_frozen_values_accumulating_traces_sum_to_the_lambda_return_update(seed):
    given = {"alpha": 1e-8, "lambda_": LAMBDA, "initial": 0.3, "episodes": 5, "seed": seed}
    backward = tdgame.predict(WALK, method="td-lambda:traces=accumulating", **given)
    forward = tdgame.predict(WALK, method="td-lambda:updates=offline", **given)
    assert (backward.values - 0.3) / 1e-8 == pytest.approx((forward.values - 0.3) / 1e-8, abs=1e-5)


@pytest.mark.parametrize("traces", ["accumulating", "replacing", "dutch"])
def test_traces_with_a_lambda_of_zero_are_td0(traces):
    given = {"alpha": 0.2, "episodes": 30, "seed": 0}
    found = tdgame.predict(WALK, method="td-lambda", traces=traces, lambda_=0, **given)
    assert found.values == pytest.approx(tdgame.predict(WALK, **given).values, abs=1e-12)


def test_dutch_traces_with_a_lambda_of_one_are_monte_carlo():
    given = {"alpha": 0.2, "episodes": 30, "seed": 0}
    online = tdgame.predict(WALK, method="true-online-td", lambda_=1, **given)
    assert online.values == pytest.approx(
        tdgame.predict(WALK, method="monte-carlo", **given).values
    )


@pytest.mark.parametrize("traces", ["accumulating", "replacing", "dutch"])
@pytest.mark.parametrize("lam", [0.5, 0.95])
def test_the_default_step_size_finds_the_values_of_the_random_walk(traces, lam):
    found = tdgame.predict(
        WALK, method="td-lambda", traces=traces, lambda_=lam, steps=10**6, seed=0
    )
    assert found.values == pytest.approx(np.arange(1, 6) / 6, abs=0.02)


def test_a_trace_does_not_outlive_an_episode_that_is_cut_off():
    given = {"options": {"max_episode_steps": 1}, "alpha": 0.5, "episodes": 40, "seed": 0}
    traced = tdgame.train("CliffWalking-v1", "sarsa-lambda:traces=accumulating", **given)
    assert traced.weights == pytest.approx(
        tdgame.train("CliffWalking-v1", "sarsa", **given).weights
    )


@pytest.mark.parametrize(
    ("learner", "words"),
    [
        ("q-lambda:traces=dutch", "use sarsa-lambda"),
        ("sarsa-lambda:traces=french", "accumulating or replacing or dutch"),
        ("sarsa-lambda:traces=dutch,updates=offline", "update online"),
    ],
)
def test_settings_that_do_not_go_together_are_refused(learner, words):
    with pytest.raises(InputError, match=words):
        tdgame.train(WALK, learner)
