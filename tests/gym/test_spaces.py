"""Finite spaces of every kind, masks, and rewards in arrays."""

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces
from gymnasium.spaces import Box, Dict, Discrete, MultiBinary, MultiDiscrete, OneOf, Text, Tuple
from gymnasium.utils.env_checker import data_equivalence

import tdgame
from tdgame.agents.tabular import tabular
from tdgame.core.errors import InputError
from tdgame.gym.numbering import numbering
from tdgame.gym.states_met import StatesMet
from tdgame.gym.task import GymTask

SMALL = [
    Discrete(3, start=-7),
    MultiDiscrete([[2, 3], [1, 2]], start=[[1, -1], [0, 9]]),
    MultiBinary([2, 2]),
    Box(np.array([-1, 5]), np.array([1, 6]), dtype=np.int8),
    Box(0, 1, (3,), bool),
    Text(2, min_length=0, charset="cab"),
    OneOf([Discrete(2), MultiBinary(2)]),
    Dict(b=Tuple([Discrete(2), Dict(c=MultiBinary(1))]), a=Discrete(3, start=1)),
]
ORDINALS = "first", "second", "third", "fourth", "fifth"


class Words(gymnasium.Space):
    """A space of the user's own, as MiniGrid has for its missions."""


def one_hot(cell, dtype):
    return (np.arange(50) == cell).astype(dtype)


OBSERVATIONS = {
    "nested": (Dict(a=Tuple([Dict(b=Box(0, 4, (1,), int))])), lambda c: {"a": ({"b": [c]},)}),
    "integer box": (Box(0, 10**6, (2,), int), lambda c: np.array([c, 7], np.int32)),
    "image": (Box(0, 255, (5, 10, 1), np.uint8), lambda c: one_hot(c, np.uint8).reshape(5, 10, 1)),
    "one-hot floats": (Box(0, 1, (50,)), lambda c: one_hot(c, np.float32)),
    "whole floats": (Box(0, 10**5, (2,)), lambda c: np.float32([c, 0])),
    "fractions": (Dict(x=Box(0, 1, (1,))), lambda c: {"x": np.float32([c / 7])}),
    "bits": (MultiBinary(50), lambda c: one_hot(c, np.int8)),
    "huge": (Discrete(10**15), lambda c: c * 10**14),
    "many": (MultiDiscrete([1000] * 9), lambda c: np.full(9, c)),
    "text": (Text(30), ORDINALS.__getitem__),
    "one of": (OneOf([Text(9), Discrete(9)]), lambda c: (c % 2, c if c % 2 else str(c))),
    "sequence": (spaces.Sequence(Discrete(2)), lambda c: (0,) * c),
    "stack": (spaces.Sequence(Discrete(2), stack=True), lambda c: np.zeros(c, int)),
    "graph": (
        spaces.Graph(Discrete(5), None),
        lambda c: spaces.GraphInstance(np.array([c]), None, None),
    ),
    "own": (Dict(mission=Words()), lambda c: {"mission": ORDINALS[c]}),
}


class Lock(gymnasium.Env):
    """Each cell has its own action that leads on. Steps cost 1, so the best return is −4.

    A masked action raises. It would look best to a learner, since it never costs anything.
    """

    def __init__(self, observations=None, actions=None, masks=None):
        self.observation_space, self.see = observations or (Discrete(5), int)
        self.action_space, self.masks = Discrete(3) if actions is None else actions, masks
        self.actions = numbering(self.action_space, 100)
        if masks == "observation":
            self.observation_space = Dict(at=self.observation_space, action_mask=MultiBinary(3))

    def look(self):
        mask = np.array([(a - self.cell) % 3 != 1 for a in range(3)], np.int8)
        if self.masks == "observation":
            return {"at": self.see(self.cell), "action_mask": mask}, {}
        return self.see(self.cell), {"action_mask": mask} if self.masks else {}

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.cell = self.clock = 0
        return self.look()

    def step(self, action):
        assert self.action_space.contains(action)
        turn = (self.actions.number(action) - self.cell) % 3
        assert not (self.masks and turn == 1), "a masked action was played"
        self.cell, self.clock = self.cell + (turn == 0), self.clock + 1
        observation, info = self.look()
        return observation, -1.0, self.cell == 4, self.clock == 30, info


def saved_return(env, folder, learner="q-learning"):
    tdgame.train(env, learner, steps=1500, alpha=0.8, seed=0, out=folder / "m.safetensors")
    return tdgame.evaluate(env, folder / "m.safetensors", games=2).value


@pytest.mark.parametrize("space", SMALL, ids=str)
def test_numbers_and_elements_correspond_one_to_one(space):
    found = numbering(space, 100)
    elements = [found.element(number) for number in range(found.size)]
    assert all(map(space.contains, elements))
    assert list(map(found.number, elements)) == list(range(found.size))
    space.seed(0)
    samples = [space.sample() for _ in range(300)]
    assert len(set(map(found.number, samples))) == found.size
    for sample in samples[:20]:
        flat = spaces.flatten(space, found.element(found.number(sample)))
        assert data_equivalence(flat, spaces.flatten(space, sample))


@pytest.mark.parametrize("name", OBSERVATIONS)
def test_any_finite_observations_are_learned_saved_and_loaded(name, tmp_path):
    assert saved_return(Lock(OBSERVATIONS[name]), tmp_path) == -4


@pytest.mark.parametrize("space", SMALL, ids=str)
def test_any_finite_actions_are_learned(space, tmp_path):
    assert saved_return(Lock(actions=space), tmp_path) == -4


def flags(*bits):
    return np.array(bits, np.int8)


@pytest.mark.parametrize(
    ("space", "mask"),
    [
        (Discrete(3, start=4), flags(1, 0, 1)),
        (MultiDiscrete([2, 2]), (flags(0, 1), flags(1, 1))),
        (MultiDiscrete([[2], [3]]), ((flags(1, 1),), (flags(1, 0, 1),))),
        (MultiBinary(3), flags(0, 2, 1)),
        (Tuple([Discrete(2), MultiBinary(2)]), (flags(1, 0), flags(2, 1))),
        (Dict(b=Discrete(2), a=Discrete(3)), {"a": flags(0, 1, 1), "b": None}),
    ],
    ids=str,
)
def test_a_mask_allows_what_gymnasium_samples_under_it(space, mask):
    found = numbering(space, 100)
    space.seed(0)
    sampled = {found.number(space.sample(mask)) for _ in range(100)}
    assert set(np.flatnonzero(found.allowed(mask))) == sampled


def test_a_flat_mask_covers_each_part_or_each_action_unless_it_could_be_either():
    def allowed(counts, mask):
        task = GymTask.find(Lock(actions=MultiDiscrete(counts)))
        return task.allowed(0, {"action_mask": mask}).tolist()

    assert allowed([2, 3], [False, True, True, False, True]) == [3, 5]
    assert allowed([2, 3], flags([0, 1, 0], [1, 0, 0])) == [1, 3]
    with pytest.raises(InputError, match="could be"):
        allowed([2, 2], flags(1, 0, 1, 1))
    with pytest.raises(InputError, match="action_mask"):
        allowed([2, 3], flags(1, 1))


@pytest.mark.parametrize(
    "learner", ["sarsa", "expected-sarsa", "double-q", "q-lambda", "true-online-sarsa", "dyna-q"]
)
def test_learners_bootstrap_from_allowed_actions_only(learner):
    given = {"steps": 2000, "gamma": 1, "alpha": 0.5, "seed": 0}
    assert tdgame.train(Lock(masks="info"), learner, **given).value(0) == pytest.approx(-4, abs=0.1)


@pytest.mark.parametrize("where", ["info", "observation"])
@pytest.mark.parametrize(
    "observations",
    [None, OBSERVATIONS["text"], (Box(0, 5, (1,)), lambda c: np.float32([c + 0.5]))],
    ids=["table", "states met", "tiles"],
)
def test_no_command_plays_a_masked_action(where, observations, tmp_path, capsys):
    env, file = Lock(observations, masks=where), tmp_path / "m.safetensors"
    assert saved_return(env, tmp_path) == -4
    resumed = tdgame.train(env, resume=file, steps=50)
    assert resumed.act(env.reset()[0]) == 0  # with no info, it remembers the mask
    assert np.isnan(resumed.values(env.reset()[0])).tolist() == [False, True, False]
    assert tdgame.evaluate(env, "random", games=100, seed=0).value == pytest.approx(-8, abs=1)
    found = tdgame.predict(env, file, method="monte-carlo", epsilon=1, gamma=1, steps=1500, seed=0)
    assert found.value(env.reset()[0]) == pytest.approx(-8, abs=1.5)
    assert tdgame.compare(env, "q-learning", runs=2, steps=800).learners[0].finals.max() == -4
    tdgame.play(env, file)
    assert "A return of -4" in capsys.readouterr().out


def test_a_users_agent_gets_the_info_if_it_asks():
    class First(tdgame.Agent):
        def act(self, observation, info):
            return int(info["action_mask"].argmax())

    task = GymTask.find(Lock(masks="info"))
    assert tdgame.evaluate(task, First(task, None), games=2).value == -30


def test_taxis_mask_is_not_taken_for_legality():
    task = GymTask.find(gymnasium.Wrapper(gymnasium.make("Taxi-v4")))
    observation, info = task.env.reset(seed=0)
    assert not info["action_mask"].all()
    assert task.allowed(observation, info) is None


def test_q_and_v_have_the_shape_of_the_observation_and_the_action():
    observations = Tuple([Discrete(2), Box(3, 5, (1,), int)]), lambda c: (c // 3, [3 + c % 3])
    env = Lock(observations, MultiDiscrete([1, 3]))
    agent = tdgame.train(env, steps=2000, gamma=1, alpha=1, seed=0)
    assert agent.v_table.tolist() == [[-4, -3, -2], [-1, 0, 0]]
    assert agent.q_table.shape == (2, 3, 1, 3)
    assert agent.q_table[0, 1, 0].tolist() == agent.values((0, [4])).tolist() == [-4, -3, -4]
    with pytest.raises(InputError, match="one at a time"):
        _ = tdgame.train(Lock(OBSERVATIONS["text"]), steps=1).v_table


def test_equal_observations_share_a_row_and_others_do_not():
    space = Tuple([Box(0, 99, (2,), np.uint8), Text(9), Text(9), Box(-1, 1, (1,))])
    table, row = StatesMet(GymTask.find(Lock((space, None)))), np.zeros(1, int)

    def rows(*observations):
        return [table.encode(observation, row, True) or row[0] for observation in observations]

    same = ([1, 2], "a", "bc", [0.0]), (np.array([1.0, 2.0]), np.str_("a"), "bc", [-0.0])
    assert rows(*same, ([1, 2], "ab", "c", [0]), ([2, 1], "a", "bc", [0])) == [1, 1, 2, 3]
    with pytest.raises(InputError, match="not in the task's space"):
        rows(([1.5, 2], "a", "b", [0]))


def counting(masks=None):
    """A lock whose observation also counts its resets, so that it never repeats."""
    env = Lock((MultiDiscrete([5, 10**9]), lambda cell: [cell, env.np_random.integers(10**9)]))
    env.masks = masks
    return env


def test_the_table_of_states_met_grows_and_keeps_what_it_learned():
    agent = tdgame.train(counting("info"), steps=900, alpha="1/n", gamma=0, initial=5, seed=0)
    assert (agent.weights == -1).sum() == 900
    assert agent.values([0, 0]).tolist() == [5, 5, 5]


def test_a_full_table_of_states_met_stops_the_run(monkeypatch):
    monkeypatch.setattr(tabular, "MAX_WEIGHTS", 300)
    with pytest.raises(InputError, match="observe less"):
        tdgame.train(counting(), steps=900)


def test_runs_that_meet_states_in_different_orders_are_averaged_by_state():
    def shuffled(cell):
        return f"{cell} {env.np_random.integers(3)}"

    env = Lock((Text(9), shuffled))
    found = tdgame.predict(env, method="monte-carlo", runs=8, steps=600, gamma=1, seed=0, workers=1)
    for cell in range(4):
        values = [found.value(f"{cell} {k}") for k in range(3)]
        assert values == pytest.approx([-3 * (4 - cell)] * 3, rel=0.25)


@pytest.mark.parametrize("dtype", [np.uint8, np.float32])
def test_a_small_grid_of_whole_numbers_has_a_map_of_its_cells(dtype):
    env = Lock((Box(dtype([0, 0]), dtype([19, 1]), dtype=dtype), lambda c: dtype([c, 1])))
    (chart,) = tdgame.show(tdgame.train(env, steps=1000, alpha=1, seed=0)).maps
    assert chart.symbols == [["0", "1", "2", "0", *[""] * 16], [""] * 20]


def test_whole_numbers_are_tiled_on_request(tmp_path):
    env = Lock((Box(0, 4, (1,), int), lambda cell: np.array([cell])))
    assert saved_return(env, tmp_path, "sarsa:tiles=8") == -4
    assert "bounds" in tdgame.train(env, resume=tmp_path / "m.safetensors", steps=9).model.tensors


@pytest.mark.parametrize("space", [Box(0, 1, (9,)), Dict(x=Box(0, 1, (2,)))])
def test_continuous_observations_that_cannot_be_tiled_are_refused(space):
    with pytest.raises(InputError, match="continuously"):
        tdgame.train(Lock((space, lambda cell: space.sample())), steps=9)


@pytest.mark.parametrize("space", [Text(50), MultiBinary(21), spaces.Sequence(Discrete(2))])
def test_too_many_actions_are_refused(space):
    with pytest.raises(InputError, match="distinct actions"):
        tdgame.train(Lock(actions=space))


def test_a_reward_in_an_array_is_used_if_it_is_one_number(tmp_path):
    def boxed(size):
        return gymnasium.wrappers.TransformReward(Lock(), lambda reward: np.full(size, reward))

    assert saved_return(boxed((1, 1)), tmp_path) == -4
    with pytest.raises(InputError, match=r"reward .* not one number"):
        tdgame.train(boxed(2), steps=9)


def test_a_mask_from_the_method_action_masks_is_obeyed(tmp_path):
    class Masked(gymnasium.Wrapper):
        def reset(self, **arguments):
            observation, self.info = self.env.reset(**arguments)
            return observation, {}

        def step(self, action):
            *result, self.info = self.env.step(action)
            return *result, {}

        def action_masks(self):
            return self.info["action_mask"]

    assert saved_return(Masked(Lock(masks="info")), tmp_path) == -4
