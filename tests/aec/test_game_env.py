import copy
import pickle
import subprocess
import sys
from itertools import pairwise

import numpy as np
import pettingzoo
import pytest
from pettingzoo.test import api_test, render_test, seed_test
from pettingzoo.utils.wrappers import BaseWrapper, TerminateIllegalWrapper

import tdgame
import tdgame.envs
from tdgame.aec.external import ExternalGame
from tdgame.aec.game_env import GameEnv
from tdgame.core.controls import Turn
from tdgame.core.errors import IllegalMoveError, InputError
from tdgame.evaluation.match import play_match
from tdgame.lookup.tasks import find_task
from tdgame.plugins.registry import find_game

GAMES = ["tictactoe", "connect-four", "nannon", "backgammon", "nackgammon", "hypergammon-1"]
pytestmark = pytest.mark.filterwarnings("ignore:Observation numpy array is all zeros")


class Counting(tdgame.Game):
    """Add 1 or 2 to reach 5. Adding 2 earns another move."""

    name, start, max_moves = "counting", np.zeros(1, np.int8), 2

    @staticmethod
    def moves(state, roll, after, again):
        after[:2, 0], again[1] = state[0] + np.array([1, 2]), True
        return 2

    @staticmethod
    def outcome(state):
        return 0 if state[0] >= 5 else tdgame.ONGOING


class Scrambled(tdgame.Evaluator):
    """Has an arbitrary but fixed opinion of every position."""

    def values(self, states):
        return np.sin(states @ np.sqrt(np.arange(2, 2 + states.shape[1])))


def finish(env, act):
    """Return each agent's last reward, and what was seen on the way."""
    rewards, seen = {}, []
    for agent in env.agent_iter():
        observation, rewards[agent], terminated, truncated, _ = env.last()
        seen.append(observation["observation"].tolist())
        env.step(None if terminated or truncated else act(observation))
    return rewards, seen


def first_legal(observation):
    return observation["action_mask"].argmax()


@pytest.mark.parametrize("game", [*GAMES, Counting()])
def test_pettingzoos_own_tests_pass(game):
    def make(render_mode=None):
        return tdgame.env(game, render_mode)

    api_test(make(), num_cycles=100)
    seed_test(make, num_cycles=50)
    render_test(make)


def test_registering_imports_no_game():
    code = (
        "import sys, pettingzoo, tdgame.envs\n"
        "assert not [m for m in sys.modules if m.startswith('tdgame.games.backgammon')]\n"
        "print(pettingzoo.make('aec', 'tdgame/hypergammon-2-v0').game.name)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "hypergammon-2\n"


@pytest.mark.parametrize("name", GAMES)
def test_step_and_the_compiled_route_play_the_same_game(name, monkeypatch):
    game = find_game(name)
    agent = Scrambled.create(game, {})
    match = play_match(game, agent, agent, 6, seed=0, record=True)
    for plays, points in zip(match.plays[::2], match.points[:, 0], strict=True):
        rolls = iter([play.roll for play in plays])
        with monkeypatch.context() as patch:
            patch.setattr(game, "throw", lambda *_, r=rolls, **__: np.array([next(r)]))
            rewards, seen = finish(env := tdgame.env(name), agent.act)
        assert [rewards[seat] for seat in env.possible_agents] == [points, -points]
        later = iter(seen)
        for before, play in pairwise(plays):
            assert (
                game.controls.observe(game.controls.begin(before.after, play.roll)).tolist()
                in later
            )
        assert game.controls.observe(Turn(plays[-1].after, ())).tolist() in later


def test_the_opening_roll_is_no_double_and_later_ones_can_be():
    env, agent = tdgame.env("backgammon"), tdgame.load("random", "backgammon")
    for seed in range(100):
        env.reset(seed=seed)
        high, low, *rest = env.last()[0]["observation"][-4:]
        assert high > low > 0 and rest == [0, 0]
    assert any(cells[-1] for cells in finish(env, agent.act)[1])


def test_a_backgammon_action_always_means_the_same_step():
    env = tdgame.env("backgammon")
    env.reset(seed=0)
    while not any(env.terminations.values()):
        agent, before = env.agent_selection, env.last()[0]
        action = before["action_mask"].nonzero()[0][-1]
        env.step(action)
        change = env.observe(agent)["observation"][:28].clip(0) - before["observation"][:28].clip(0)
        source, die = action // 6 + 1, action % 6 + 1
        step = {source + 1: -1, source - die + 1 if source > die else 27: 1}
        assert {cell: change[cell] for cell in change.nonzero()[0]} == (
            step if action < 150 else {}
        )


def test_a_player_may_move_twice_and_win_by_it():
    env = tdgame.env(Counting())
    for action in 0, 1, 1:
        env.step(action)
    assert env.rewards == {"player_0": -1, "player_1": 1}


def test_a_game_that_goes_on_too_long_is_truncated():
    game = Counting()
    game.max_turns = 2
    env = tdgame.env(game)
    env.step(0), env.step(0)
    assert env.last()[1:4] == (0, False, True)


@pytest.mark.parametrize("flags", ["terminations", "truncations"])
@pytest.mark.parametrize("seats", [[0], [1], [0, 1]])
def test_a_wrapper_may_end_the_game(flags, seats):
    env = tdgame.env("backgammon")
    for seat in seats:
        getattr(env, flags)[env.possible_agents[seat]] = True
    rewards, seen = finish(env, first_legal)
    assert list(rewards.values()) == [0, 0] and len(seen) <= 4 and not env.agents


def test_pettingzoos_wrapper_makes_an_illegal_action_lose():
    env = TerminateIllegalWrapper(tdgame.env("tictactoe"), illegal_reward=-1)
    env.reset()
    assert finish(env, lambda _: 4)[0] == dict(zip(env.possible_agents, [0, -1], strict=True))


def test_an_observation_flattens_as_in_the_classic_games():
    ours, theirs = tdgame.env("tictactoe"), pettingzoo.make("aec", "classic/tictactoe-v3")
    orders = [list(env.observation_space(env.possible_agents[0])) for env in (ours, theirs)]
    assert orders[0] == orders[1]


@pytest.mark.parametrize("action", [150, 151, -1, None, 1.5, "3"])
def test_an_illegal_action_raises_and_changes_nothing(action):
    env, twin = tdgame.env("backgammon"), tdgame.env("backgammon")
    env.reset(seed=1), twin.reset(seed=1)
    with pytest.raises(IllegalMoveError):
        env.step(action)
    assert finish(env, first_legal) == finish(twin, first_legal)


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_goes_on_with_the_game_and_its_dice(clone):
    env = tdgame.env("backgammon")
    env.reset(seed=2)
    for _ in range(7):
        env.step(first_legal(env.last()[0]))
    twin = clone(env)
    assert find_task(twin).name == "backgammon"
    assert finish(twin, first_legal) == finish(env, first_legal)


def test_writing_to_an_observation_does_not_change_the_game():
    for name in GAMES:
        env = tdgame.env(name)
        expected = copy.deepcopy(seen := env.last()[0])
        seen["observation"][:], seen["action_mask"][:] = 1, 1
        assert all(map(np.array_equal, env.last()[0].values(), expected.values()))


def test_every_frame_has_the_same_size():
    env = tdgame.env("hypergammon-1", "rgb_array")
    env.reset(seed=0)
    frames = [env.render()]
    finish(env, lambda observation: frames.append(env.render()) or first_legal(observation))
    assert len({frame.shape for frame in frames}) == 1
    assert (frames[0] != frames[-1]).any()


def test_only_the_plain_environment_takes_the_compiled_route(monkeypatch):
    class Derived(GameEnv):
        pass

    game, patched = find_game("tictactoe"), tdgame.env("tictactoe")
    assert find_task("tdgame/tictactoe-v0") is game
    assert find_task(pettingzoo.make("aec", "tdgame/tictactoe-v0", render_mode="ansi")) is game
    patched.step = lambda action: None
    for env in BaseWrapper(tdgame.env("tictactoe")), Derived("tictactoe"), patched:
        task = find_task(env)
        assert isinstance(task, ExternalGame) and task.name != game.name and not task.known_by_name
    monkeypatch.setattr(GameEnv, "last", lambda self: None, raising=False)
    assert isinstance(find_task(tdgame.env("tictactoe")), ExternalGame)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [("tictactoe", "classic/tictactoe-v3"), ("connect-four", "classic/connect_four-v3")],
)
def test_our_agents_play_unchanged_in_pettingzoos_environments(ours, theirs):
    agent, env = Scrambled.create(find_game(ours), {}), pettingzoo.make("aec", theirs)
    env.reset()
    assert finish(env, agent.act) == finish(tdgame.env(ours), agent.act)


@pytest.mark.parametrize("name", ["tictactoe", "nannon", "backgammon"])
def test_act_refuses_what_is_no_observation_of_the_mover(name):
    env, agent = tdgame.env(name), tdgame.load("random", name)
    good = env.last()[0]
    cells, mask = good.values()
    wrong = [None, 3, "text", cells, {"observation": cells}, env.observe(env.possible_agents[1])]
    garbled = [cells[:-1], cells + 100, cells + 0.5, cells * np.nan, np.ones_like(cells), None]
    wrong += [{"observation": bad, "action_mask": mask} for bad in garbled]
    for observation in [*wrong, tdgame.env("connect-four").last()[0]]:
        with pytest.raises(InputError):
            agent.act(observation)
    assert mask[agent.act({"observation": cells.astype(float).tolist(), "action_mask": mask})]
