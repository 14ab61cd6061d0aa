"""The update rules, against sums that can be checked on paper and against the book's identities."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tdgame
from tdgame.agents.tabular import rules
from tdgame.agents.tabular.settings import read_schedule
from tdgame.core.run import Budget, Run
from tdgame.core.settings import Spec
from tdgame.gym.table_env import TableEnv
from tdgame.gym.task import GymTask
from tdgame.plugins.registry import find_agent

STATES, ACTIONS = 4, 3
seeds = st.integers(0, 10**6)
property_test = settings(derandomize=True, max_examples=15, deadline=None)


def random_task(seed):
    rng = np.random.default_rng(seed)

    def outcomes():
        after, rewards = rng.integers(STATES, size=3), rng.normal(size=3)
        return list(zip((0.5, 0.3, 0.2), after, rewards, (False, False, True), strict=True))

    return GymTask.find(TableEnv([[outcomes() for _ in range(ACTIONS)] for _ in range(STATES)], 0))


def learn(seed, learner, episodes=20, start=None, **given):
    """Return the action values after a run on a random task, and its episodes."""
    name, own = Spec.parse(learner)
    task, kind = random_task(seed), find_agent(name)
    given = {"alpha": 0.5, "epsilon": 0.3, "gamma": 0.9} | given | own
    chosen, budget = kind.plan(task, given, Budget(episodes, "episodes"), 1)
    subject = kind(task, chosen, Run(seed, budget))
    if start is not None:
        subject._agent.weights[:] = start
    steps = subject.advance(np.array([episodes]), record=True).steps
    return subject.weights(), [steps[steps["episode"] == k] for k in range(episodes)]


def frozen_update(seed, learner, **given):
    """Return some values, one episode, and the update / α when α is too small to move them."""
    q = np.random.default_rng(seed).normal(size=(STATES, ACTIONS))
    after, (episode,) = learn(seed, learner, 1, q, alpha=1e-7, **given)
    return q, episode, (after - q) / 1e-7


def n_step_return(episode, t, n, gamma, bootstrap):
    rewards = episode["reward"][t : t + n]
    tail = gamma**n * bootstrap(episode[t + n]) if t + n < len(episode) else 0
    return rewards @ gamma ** np.arange(len(rewards)) + tail


def test_each_bootstrap_matches_its_equation():
    q = np.array([1.0, 4.0, -2.0])
    assert rules.maximum(q) == 4
    assert rules.expectation(q, 0.3) == pytest.approx(0.1 * 1 + 0.8 * 4 + 0.1 * -2)


def test_the_lambda_return_blends_the_bootstrap_and_the_later_return():
    assert rules.lambda_return(1, bootstrap=10, later=20, gamma=0.5, lam=0.25) == 1 + 0.5 * 12.5


def test_errors_are_scaled_by_their_sign():
    assert [rules.td_error(target, 1, 2, 0.5) for target in (4, -3)] == [6, -2]


def test_ties_are_broken_evenly():
    q = np.array([1.0, 0.0, 1.0, 1.0])
    assert [rules.greedy(q, u) for u in (0.0, 0.33, 0.34, 0.66, 0.67, 0.99)] == [0, 0, 2, 2, 3, 3]


@pytest.mark.parametrize(
    ("text", "value"),
    [(0.1, 0.1), (1e-7, 1e-7), ("1/n", 1 / 16), (" 1 / N ** 0.5", 1 / 4), ("0.9..0.1", 0.2)],
)
def test_a_schedule_halfway_through_at_the_sixteenth_visit(text, value):
    assert rules.rate(read_schedule(text), 0.5, 16) == pytest.approx(value)


@pytest.mark.parametrize(
    ("learner", "n", "bootstrap"),
    [
        ("sarsa", 1, lambda q, a: q[a]),
        ("q-learning", 1, lambda q, a: q.max()),
        ("expected-sarsa", 1, lambda q, a: 0.7 * q.max() + 0.3 * q.mean()),
        ("n-step-sarsa:n=3", 3, lambda q, a: q[a]),
        ("n-step-q:n=2", 2, lambda q, a: q.max()),
        ("monte-carlo", 10**6, None),
    ],
)
@property_test
@given(seed=seeds)
def test_a_learner_makes_the_updates_of_the_books_algorithm(learner, n, bootstrap, seed):
    learned, episodes = learn(seed, learner, initial=0.25)
    q = np.full((STATES, ACTIONS), 0.25)
    for episode in episodes:
        for t, step in enumerate(episode):
            target = n_step_return(
                episode, t, n, 0.9, lambda then: bootstrap(q[then["state"]], then["action"])
            )
            pair = step["state"], step["action"]
            q[pair] += 0.5 * (target - q[pair])
    assert learned == pytest.approx(q)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("sarsa-lambda:lambda=0", "sarsa"),
        ("q-lambda:lambda=0", "q-learning"),
        ("q-lambda:lambda=0,variant=watkins", "q-learning"),
        ("sarsa-lambda:lambda=1", "monte-carlo"),
        ("n-step-sarsa:n=1", "sarsa"),
        ("n-step-q:n=1", "q-learning"),
        ("n-step-sarsa:n=1000", "monte-carlo"),
        ("q-lambda:lambda=1", "n-step-q:n=1000"),
        ("expected-sarsa:epsilon=0", "q-learning:epsilon=0"),
    ],
)
@property_test
@given(seed=seeds)
def test_these_are_the_same_method(one, other, seed):
    assert np.array_equal(learn(seed, one)[0], learn(seed, other)[0])


@pytest.mark.parametrize("learner", ["sarsa-lambda", "q-lambda"])
@property_test
@given(seed=seeds, lam=st.floats(0.9, 1))
def test_the_recursive_lambda_return_is_the_weighted_sum_of_n_step_returns(learner, seed, lam):
    q, episode, update = frozen_update(seed, learner, **{"lambda": lam})

    def bootstrap(then):
        return q[then["state"]].max() if learner == "q-lambda" else q[then["state"], then["action"]]

    expected = np.zeros_like(q)
    for t, step in enumerate(episode):
        left = len(episode) - t
        weights = [(1 - lam) * lam ** (n - 1) for n in range(1, left)] + [lam ** (left - 1)]
        returns = [n_step_return(episode, t, n, 0.9, bootstrap) for n in range(1, left + 1)]
        pair = step["state"], step["action"]
        expected[pair] += np.dot(weights, returns) - q[pair]
    assert update == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("learner", ["sarsa-lambda", "q-lambda:variant=watkins"])
@property_test
@given(seed=seeds, lam=st.floats(0.9, 1))
def test_with_frozen_values_accumulating_traces_sum_to_the_same_update(learner, seed, lam):
    q, episode, update = frozen_update(seed, learner, **{"lambda": lam})
    trace, expected, watkins = np.zeros_like(q), np.zeros_like(q), "watkins" in learner
    for step in episode:
        pair = step["state"], step["action"]
        if watkins and q[pair] < q[step["state"]].max():
            trace[:] = 0
        trace[pair] += 1
        expected += step["td_error"] * trace
        trace *= 0.9 * lam
    assert update == pytest.approx(expected, abs=1e-3)


@property_test
@given(seed=seeds, lam=st.floats(0, 1))
def test_cutting_a_long_lambda_return_short_changes_it_by_about_a_thousandth(seed, lam):
    task = TableEnv([[[(1, 0, 1, False)]]], 0)
    agent = tdgame.train(task, "sarsa-lambda", steps=2000, alpha=1e-9, gamma=0.9, lambda_=lam)
    left = np.arange(2000, 0, -1)
    returns = (1 - (0.9 * lam) ** left) / (1 - 0.9 * lam)
    assert agent.values(0)[0] / 1e-9 == pytest.approx(returns.sum(), rel=1.1e-3)


def test_one_over_n_is_the_sample_average():
    learned, episodes = learn(1, "monte-carlo", alpha="1/n", initial=5)
    returns = [
        n_step_return(episode, t, 10**6, 0.9, None)
        for episode in episodes
        for t, step in enumerate(episode)
        if step["state"] == step["action"] == 0
    ]
    assert learned[0, 0] == pytest.approx(np.mean(returns))


def test_double_q_judges_one_tables_choice_by_the_other():
    task = GymTask.find(TableEnv([[[(1, 1, 0, False)]], [[(1, 1, 0, True)]] * 2], 0))
    kind, updated = find_agent("double-q"), set()
    chosen, budget = kind.plan(task, {"alpha": 1, "gamma": 1, "initial": 9}, Budget(1, "steps"), 1)
    for seed in range(10):
        learner = kind(task, chosen, Run(seed, budget))
        learner._agent.weights[:, 1] = [[1, 2], [30, 20]]
        learner.learn()
        updated.add(tuple(learner.tensors()["weights"][:, 0, 0]))
    assert updated == {(20, 9), (9, 1)}
