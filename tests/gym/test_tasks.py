"""Which tasks are taken, by which back end, and what their ends mean."""

import functools
import shlex
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces, wrappers
from gymnasium.envs.toy_text import FrozenLakeEnv
from gymnasium.utils.env_checker import check_env

import tdgame
import tdgame.envs
from tdgame.core.errors import InputError, TdgameError
from tdgame.gym.task import GymTask
from tdgame.gym.tiles import Tiles

TEXTBOOK = [name for name in gymnasium.registry if name.startswith("tdgame/")]
LEARNERS = "q-learning sarsa expected-sarsa double-q n-step-q n-step-sarsa q-lambda".split()  # noqa: SIM905
LEARNERS += ["sarsa-lambda", "monte-carlo", "true-online-sarsa", "dyna-q"]


class OneState(gymnasium.Env):
    """The last action pays 1 and the other nothing. Every step ends in the same way."""

    def __init__(self, space=None, terminated=False, truncated=False, first=0, reward=1.0):
        self.observation_space = spaces.Discrete(1) if space is None else space
        self.observation_space.seed(0)
        self.observation = self.observation_space.sample()
        self.action_space = spaces.Discrete(2, start=first)
        self.ends, self.reward = (terminated, truncated), reward

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return self.observation, {}

    def step(self, action):
        assert self.action_space.contains(action)
        return self.observation, self.reward * (action - self.action_space.start), *self.ends, {}


class Generous(FrozenLakeEnv):
    def step(self, action):
        observation, reward, *rest = super().step(action)
        return observation, reward + 1, *rest


def lake():
    return gymnasium.make("FrozenLake-v1")


def patched():
    env = lake()
    env.unwrapped.step = lambda action: (0, 1.0, True, False, {})
    return env


def with_bad_table():
    env = lake()
    env.unwrapped.P[0][0] = [(0.5, 1, 0, False)]
    return env


@pytest.mark.parametrize("name", TEXTBOOK)
def test_a_textbook_task_passes_check_env_and_learns_compiled(name):
    check_env(gymnasium.make(name).unwrapped)
    assert "compiled" in tdgame.train(name, steps=100).model.run.route


@pytest.mark.parametrize(
    "name", ["FrozenLake-v1", "CliffWalkingSlippery-v1", "tdgame/MaximizationBias-v0"]
)
def test_the_two_back_ends_learn_the_same_values(name):
    given = {"gamma": 0.5, "alpha": "1/n^0.7", "steps": 20_000, "seed": 0, "values": "q"}
    compiled = tdgame.predict(name, **given)
    stepped = tdgame.predict(gymnasium.Wrapper(gymnasium.make(name)), **given)
    assert (compiled.route[:8], stepped.route) == ("compiled", "env.step")
    start = np.argmax(compiled.task.transitions.starts)
    assert stepped.values[start] == pytest.approx(compiled.exact[start], rel=0.15, abs=0.05)
    assert compiled.values[start] == pytest.approx(compiled.exact[start], rel=0.15, abs=0.05)
    assert stepped.episodes == pytest.approx(compiled.episodes, rel=0.05, abs=5)


def test_noisy_rewards_have_their_spread_on_the_compiled_back_end():
    found = tdgame.predict("tdgame/MaximizationBias-v0", steps=90_000, record=True, seed=0)
    rewards = found.history[0]["reward"][found.history[0]["state"] == 1]
    assert (rewards.mean(), rewards.std()) == pytest.approx((-0.1, 1), abs=0.02)


@pytest.mark.parametrize(
    "make",
    [
        lambda: wrappers.TransformReward(lake(), lambda reward: -reward),
        lambda: wrappers.TransformObservation(lake(), lambda s: 15 - s, spaces.Discrete(16)),
        lambda: wrappers.TransformAction(lake(), lambda a: 3 - a, spaces.Discrete(4)),
        lambda: gymnasium.make("Taxi-v4", fickle_passenger=True),
        Generous,
        patched,
        with_bad_table,
    ],
)
def test_a_wrapped_or_altered_environment_is_stepped(make):
    assert tdgame.train(make(), steps=50).model.run.route == "env.step"


def test_a_patched_class_is_stepped(monkeypatch):
    step = FrozenLakeEnv.step
    monkeypatch.setattr(FrozenLakeEnv, "step", functools.wraps(step)(lambda e, a: step(e, 0)))
    assert GymTask.find("FrozenLake-v1").transitions is None


def test_an_edited_table_is_learned_as_edited_and_not_filed_as_the_plain_task():
    env = lake()
    env.unwrapped.P[0][3] = [(1.0, 15, 7.0, True)]
    agent = tdgame.train(env, steps=20_000, seed=0)
    assert agent.values(0)[3] == pytest.approx(7)
    assert not agent.model.known_by_name


def test_a_plain_object_is_the_task_of_its_id_and_options(tmp_path):
    env = gymnasium.make("FrozenLake-v1", is_slippery=False, max_episode_steps=7)
    tdgame.train(env, steps=50_000, seed=0).save(tmp_path / "m.safetensors")
    task = tdgame.load(tmp_path / "m.safetensors").task
    assert task.options == {"is_slippery": False, "max_episode_steps": 7}


def test_a_cart_pole_with_other_gravity_is_not_filed_as_the_plain_one():
    env = gymnasium.make("CartPole-v1")
    assert GymTask.find(env).known_by_name
    env.unwrapped.gravity = 1.6
    assert not GymTask.find(env).known_by_name


def test_the_users_wrappers_see_every_step():
    env = wrappers.RecordEpisodeStatistics(lake())
    run = tdgame.train(env, episodes=40, seed=0).model.run
    assert (len(env.length_queue), sum(env.length_queue)) == (40, run.steps)


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize(
    ("terminated", "truncated", "value"),
    [(True, False, 1), (True, True, 1), (False, True, 2), (False, False, 2)],
)
def test_only_termination_stops_the_bootstrap(learner, terminated, truncated, value):
    env = OneState(terminated=terminated, truncated=truncated)
    agent = tdgame.train(
        env, learner, steps=600, gamma=0.5, alpha=0.5, epsilon=0, initial=3, seed=0
    )
    assert agent.values(0)[1] == pytest.approx(value, abs=1e-3)


def test_the_compiled_back_end_bootstraps_at_the_time_limit():
    given = {"options": {"max_episode_steps": 1}, "gamma": 0.5, "alpha": 1, "initial": 8}
    agent = tdgame.train("CliffWalking-v1", episodes=50, epsilon=1, seed=0, **given)
    assert agent.model.run.steps == 50
    assert agent.values(36)[0] == -1 + 0.5 * 8


@pytest.mark.parametrize(
    "space",
    [
        spaces.Discrete(3, start=-7),
        spaces.MultiDiscrete([[2, 3], [4, 5]], start=[[1, -1], [0, 9]]),
        spaces.Tuple([spaces.Discrete(2, start=5), spaces.Tuple([spaces.MultiDiscrete([2, 2])])]),
        spaces.Box(-np.inf, np.inf, (2, 2)),
        spaces.Box(0, 0, (1,)),
    ],
)
def test_spaces_need_not_start_at_zero_or_have_bounds(space):
    env = OneState(space, terminated=True, first=-4)
    assert tdgame.train(env, steps=200, epsilon=0.5, seed=0).act(env.observation) == -3


@pytest.mark.parametrize("observation", [1, -1, 0.5, None])
def test_an_observation_outside_the_space_is_refused(observation):
    env = OneState()
    env.observation = observation
    with pytest.raises(InputError, match="not in the task's space"):
        tdgame.train(env, steps=10)


def test_tiles_stay_in_bounds_and_are_shared_by_neighbours_only():
    task = GymTask.find("MountainCar-v0")
    tiles = Tiles(task, np.array([[0.0, 0.0], [1.0, 1.0]]), 4, 8)

    def active(*point):
        tiles.encode(point, rows := np.empty(8, np.int64))
        assert 0 <= rows.min() <= rows.max() < tiles.size
        return set(rows)

    assert len(active(0.5, 0.5) & active(0.5 + 1 / 32, 0.5)) == 7
    assert not active(0.5, 0.5) & active(0.5, 0.75)
    assert active(np.inf, -1e300) == active(1, 0)
    with pytest.raises(InputError):
        active(np.nan, 0)


def test_a_continuing_task_has_a_curve_of_its_reward_a_step():
    run = tdgame.train(OneState(), steps=3000, seed=0).model.run
    assert (run.episodes, run.steps, run.measure) == (0, 3000, "reward a step")
    assert run.curve[-1].strength == 1


@pytest.mark.parametrize("name", ["frozenlake-V1", " FrozenLake ", "gymnasium:FrozenLake-v1"])
def test_an_id_may_be_typed_loosely(name):
    assert GymTask.find(name).name == "FrozenLake-v1"


def test_a_task_comes_from_a_module_in_the_current_folder(tmp_path, monkeypatch, cli):
    source = "import gymnasium\ngymnasium.register('Pond-v0', {!r})"
    (tmp_path / "my_pond.py").write_text(source.format("gymnasium.envs.toy_text:FrozenLakeEnv"))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    trained = cli("train", "my_pond:Pond-v0", "--steps", 1000)
    assert "tdgame play my_pond:Pond-v0" in trained.stdout
    assert "add --task" in cli("show", "trained").stdout
    del gymnasium.registry["Pond-v0"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("Taxi-v3", "Use Taxi-v4"),
        ("CliffWalking-v0", "Use CliffWalking-v1"),
        ("Pendulum-v1", "action space Box"),
        ("no_such_module:A-v0", "no_such_module"),
        ("FrozenLake-v1 --option slippery=1", "slippery"),
        ("FrozenLake-v1 --option map_name=none", "another task each time"),
        ("FrozenLake-v1 --alpha 2", "step size"),
        ("FrozenLake-v1 --alpha 0", "step size"),
        ("FrozenLake-v1 --epsilon nan", "probability"),
        ("FrozenLake-v1 --lambda 0.5", "lambda"),
        ("FrozenLake-v1 --agent sarsa:tiles=4", "needs no tiles"),
        ("CartPole-v1 --agent sarsa:tiles=1000", "fewer tiles"),
        ("tictactoe --agent sarsa", "is a game"),
    ],
)
def test_bad_input_gets_one_line(cli, arguments, words):
    result = cli("train", *arguments.split())
    assert (result.exit_code, result.stderr.count("\n")) == (2, 1)
    assert words in result.stderr


@pytest.mark.parametrize(
    ("shore", "words"), [("", "never found a reward"), ("H", "does not earn the reward")]
)
def test_a_reward_that_is_never_found_is_named_with_a_command_that_finds_it(cli, shore, words):
    lake = "--option", f"desc=['{shore}S{'F' * 40}G']", "--option", "is_slippery=false"
    lake += "--option", "reward_schedule=(1,-1,0)"
    budget = "--steps", 300_000, "--seed", 0
    printed = cli("train", "FrozenLake-v1", *lake, *budget).stdout
    (advice,) = (line for line in printed.splitlines() if words in line)
    printed = cli(*shlex.split(advice.partition("tdgame ")[2]), *budget).stdout
    assert "a return of 1 " in printed
    assert words not in printed


def test_an_episode_that_never_ends_stops_a_budget_in_episodes():
    endless = {"desc": ["SF"], "max_episode_steps": -1}
    with pytest.raises(InputError, match="budget in steps"):
        tdgame.train("FrozenLake-v1", episodes=1, options=endless)
    with pytest.raises(InputError, match="has not ended"):
        tdgame.predict("CliffWalking-v1", tdgame.train("CliffWalking-v1", steps=1), episodes=1)


@pytest.mark.parametrize(
    "arguments",
    [
        "CliffWalking-v1 --agent sarsa:alpha=1,positive=5,negative=5",
        "MountainCar-v0 --agent q-learning:alpha=1,positive=3,negative=3",
    ],
)
def test_diverging_values_stop_the_run_and_are_not_saved(cli, home, arguments):
    result = cli("train", *arguments.split(), "--seed", 0, "--checkpoint", "0.001s")
    assert result.exit_code == 1
    assert "step size" in result.stderr
    for file in home.rglob("*.safetensors"):  # a checkpoint from before it happened
        assert abs(tdgame.load(file).weights).max() < 1e7


def test_a_reward_that_is_not_a_number_stops_the_run():
    with pytest.raises(TdgameError, match="not finite"):
        tdgame.train(OneState(reward=np.nan), steps=100)


@pytest.mark.parametrize(("name", "steps"), [("Taxi-v4", 10**5), ("CartPole-v1", 2000)])
def test_a_seed_repeats_a_model_and_a_file_keeps_it(tmp_path, name, steps):
    one, other = (tdgame.train(name, "double-q", steps=steps, seed=3) for _ in range(2))
    one.save(tmp_path / "m.safetensors")
    loaded = tdgame.load(tmp_path / "m.safetensors")
    observation, _ = one.task.env.reset(seed=0)
    assert np.array_equal(one.weights, other.weights)
    assert np.array_equal(one.values(observation), loaded.values(observation))
    assert not np.array_equal(one.weights, tdgame.train(name, "double-q", steps=steps).weights)


def test_an_interrupted_compiled_run_resumes_to_the_same_model(tmp_path):
    def interrupt(learner):
        if learner.run.fraction > 0.5:
            raise KeyboardInterrupt

    given = {"agent": "sarsa-lambda:alpha=1/n^0.6", "steps": 200_000, "seed": 1}
    file = tmp_path / "m.safetensors"
    with pytest.raises(KeyboardInterrupt):
        tdgame.train("Taxi-v4", out=file, checkpoint=0.001, on_progress=interrupt, **given)
    resumed = tdgame.train("Taxi-v4", resume=file)
    assert np.array_equal(resumed.weights, tdgame.train("Taxi-v4", **given).weights)
