"""A model knows what it was trained on."""

import itertools
import sys
from pathlib import Path

import gymnasium
import pytest

import tdgame
from tdgame.core.errors import InputError
from tdgame.lookup.tasks import find_task

PINNED = {
    "tictactoe": "324e290fad227372",
    "connect-four": "c359fd96254ff9a1",
    "nannon": "12a801ed5763d200",
    "backgammon": "df5de3ed0eb0283c",
    "Taxi-v4": "b413251e981fa3ea",
}
HEAP = """
import numpy as np, tdgame

class Heap(tdgame.Game):
    max_moves = 3

    def __init__(self, sticks=21):
        self.start = np.array([sticks], np.int8)

    @staticmethod
    def moves(state, roll, after, again):
        takes = [take for take in (1, 2, 3) if take <= state[0]]
        for row, take in enumerate(takes):
            after[row, 0] = state[0] - take
        return len(takes)

    @staticmethod
    def outcome(state):
        return 2 if state[0] == 0 else tdgame.ONGOING
"""
CORRIDOR = """
import gymnasium, numpy as np

class Corridor(gymnasium.Env):
    observation_space, action_space = gymnasium.spaces.Discrete(5), gymnasium.spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.at = 2
        return self.at, {}

    def step(self, action):
        self.at += 2 * int(action) - 1
        return self.at, float(self.at == 4), self.at in (0, 4), False, {}

gymnasium.register("Corridor-v0", Corridor, max_episode_steps=20)
"""
PETTINGZOO = """
import pettingzoo
from pettingzoo.classic.tictactoe.tictactoe import raw_env

class Noughts(raw_env):
    def last(self, observe=True):
        observation, reward, *rest = super().last(observe)
        return observation, 1 * reward, *rest

pettingzoo.register("aec", "mine/noughts-v0", Noughts)
"""


@pytest.fixture
def write(tmp_path):
    numbers = itertools.count()

    def write(text, name="game.py"):
        (folder := tmp_path / str(next(numbers))).mkdir()
        (folder / name).write_text(text)
        return str(folder / name)

    return write


@pytest.fixture
def install(write, monkeypatch):
    """Import a module anew, as a later process would."""

    def install(text):
        sys.modules.pop("my_env", None)
        monkeypatch.syspath_prepend(Path(write(text, "my_env.py")).parent)

    yield install
    gymnasium.registry.pop("Corridor-v0", None)
    sys.modules["pettingzoo"].aec_registry.pop("mine/noughts-v0", None)


def trained(task, **more):
    return tdgame.train(task, episodes=50, seed=0, workers=1, save=True, **more).file


@pytest.mark.parametrize(
    ("old", "new"),
    [("return 2 if", "return 0 if"), ("=21", "=22"), ("<= state[0]]", "<= state[0] != 3 + take]")],
)
def test_a_model_of_other_rules_is_refused_everywhere(write, old, new):
    file, edited = trained(write(HEAP)), write(HEAP.replace(old, new))
    for use in (
        lambda: tdgame.hint(edited, "5", agent=file),
        lambda: tdgame.hint(edited, "5"),
        lambda: tdgame.evaluate(edited, "trained"),
        lambda: tdgame.train(edited, resume=file),
        lambda: tdgame.evaluate(edited, tdgame.load(file, write(HEAP))),
    ):
        with pytest.raises(InputError, match="other rules"):
            use()


def test_a_solution_of_other_rules_is_refused(write):
    file = tdgame.solve(write(HEAP), save=True).file
    with pytest.raises(InputError, match="other rules"):
        tdgame.load(file, write(HEAP.replace("=21", "=20")))


def test_a_renamed_and_rewritten_copy_of_the_rules_keeps_its_models(write):
    file = trained(write(HEAP))
    copy = write(HEAP.replace("(1, 2, 3)", "(3, 2, 1)").replace("Heap", "Nim"), "nim.py")
    assert tdgame.load(file, copy).file == tdgame.load("trained", copy).file == file


def test_compiled_rules_are_the_same_rules_in_python(write):
    in_python = HEAP.replace("        return 2 if", "        object()\n        return 2 if")
    compiled, plain = find_task(write(HEAP)), find_task(write(in_python))
    assert compiled.rules.compiled and not plain.rules.compiled
    assert len(plain.fingerprint) > 1 and plain.fingerprint.items() < compiled.fingerprint.items()


def test_the_fingerprints_in_saved_models_stay_valid():
    assert {name: next(iter(find_task(name).fingerprint.values())) for name in PINNED} == PINNED


def test_a_game_takes_its_models_options_and_refuses_others(write):
    file = trained(game := write(HEAP), options={"sticks": 9})
    assert tdgame.load(file, game).task.start[0] == 9
    assert tdgame.hint(game, "start", agent=file).state[0] == 9
    with pytest.raises(InputError, match="with sticks=9, not with the default options"):
        tdgame.evaluate(game, file, options={"sticks": 21})
    assert tdgame.load("trained", game).file == file
    with pytest.raises(InputError, match="Your latest has sticks=9"):
        tdgame.evaluate(game, "trained", options={"sticks": 21})


def test_an_environment_has_its_models_options_unless_others_are_given():
    dry = tdgame.train(
        "FrozenLake-v1", options={"is_slippery": "no"}, steps=50_000, save=True, seed=0
    )
    for agent in dry, dry.file, dry.file.stem, "trained", None:
        assert tdgame.evaluate("FrozenLake-v1", agent).value == 1
    assert tdgame.show("FrozenLake-v1").file == dry.file
    assert tdgame.evaluate("FrozenLake-v1", dry.file, options={"is_slippery": True}).value < 0.2
    usual = tdgame.train("FrozenLake-v1", steps=100, save=True)
    assert not usual.model.options and tdgame.load("trained", "FrozenLake-v1").file == usual.file


@pytest.mark.filterwarnings("ignore:.*Overriding")
@pytest.mark.parametrize(
    ("task", "code", "old", "new"),
    [
        ("my_env:Corridor-v0", CORRIDOR, "== 4)", "== 0)"),
        ("my_env:mine/noughts-v0", PETTINGZOO, "1 * reward", "-1 * reward"),
    ],
    ids=["gymnasium", "pettingzoo"],
)
def test_an_edited_environment_is_told_from_an_unchanged_one(install, task, code, old, new):
    install(code)
    file = trained(task)
    install(code + "# a comment")
    assert tdgame.load("trained", task).file == file
    install(code.replace(old, new))
    with pytest.raises(InputError, match="other rules"):
        tdgame.load(file, task)


@pytest.mark.parametrize("draw", ["np.random.random() < 1e-9", "np.random.default_rng().random()"])
def test_an_environment_that_ignores_its_seed_keeps_its_models(install, draw):
    install(CORRIDOR.replace("float(self.at == 4)", f"float({draw})"))
    assert find_task("my_env:Corridor-v0").fingerprint == {}


def test_an_altered_object_does_not_become_the_plain_tasks_trained():
    lake, pole = gymnasium.make("FrozenLake-v1"), gymnasium.make("CartPole-v1")
    lake.unwrapped.P[0][3], pole.unwrapped.gravity = [(1.0, 15, 7.0, True)], 1.6
    for env in lake, pole:
        trained(env)
        with pytest.raises(InputError, match="other rules"):
            tdgame.load("trained", env.spec.id)


def test_a_model_of_other_features_is_refused(write):
    code = (
        HEAP + "    feature_count = 1\n    @staticmethod\n    def features(s, f): f[0] = s[0] % 4\n"
    )
    with pytest.raises(InputError, match="other rules"):
        tdgame.load(trained(write(code)), write(code.replace("% 4", "% 3")))
