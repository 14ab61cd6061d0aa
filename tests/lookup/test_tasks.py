import pickle
import shlex

import numpy as np
import pytest

import tdgame
from tdgame.core.errors import InputError
from tdgame.core.options import read_value
from tdgame.lookup.tasks import find_task


class Heap(tdgame.Game):
    """Take one or two. Whoever takes the last wins."""

    max_moves = 2

    def __init__(self, sticks=7):
        if sticks < 1:
            raise ValueError("a heap needs a stick")
        self.start = np.array([sticks], np.int8)

    @staticmethod
    def moves(state, roll, after, again):
        count = min(2, state[0])
        after[:count, 0] = state[0] - 1 - np.arange(count)
        return count

    @staticmethod
    def outcome(state):
        return 2 if state[0] == 0 else tdgame.ONGOING


@pytest.mark.parametrize(("sticks", "value"), [(6, -1), (7, 1), (9, -1)])
def test_a_games_options_reach_its_constructor(sticks, value):
    assert tdgame.solve(__file__, options={"sticks": sticks}).value == value


def test_an_option_at_its_default_gives_the_same_task():
    assert find_task(__file__, {"sticks": 7}) is find_task(__file__)
    assert find_task("FrozenLake-v1", {"is_slippery": "yes", "map_name": "4x4"}).options == {}


@pytest.mark.parametrize(
    ("task", "options", "message"),
    [
        (__file__, {"stick": 3}, "Did you mean sticks"),
        (__file__, {"sticks": 0}, "a heap needs a stick. Check the options: sticks"),
        ("nannon", {"size": 3}, "takes no options"),
        ("FrozenLake-v1", {"slippery": False}, "Did you mean is_slippery"),
        ("classic/tictactoe-v3", {"screen_hight": 3}, "Did you mean screen_height"),
    ],
)
def test_a_wrong_option_is_named(task, options, message):
    with pytest.raises(InputError, match=message):
        find_task(task, options)


def test_a_pickled_game_is_the_same_game():
    made = Heap(4)
    made.max_turns = 9
    for game in find_task(made), find_task(__file__, {"sticks": 4}):
        copy = pickle.loads(pickle.dumps(game))
        assert (copy.start[0], copy.options, copy.max_turns) == (4, {"sticks": 4}, game.max_turns)


def test_an_environment_takes_the_games_options():
    env = tdgame.env(__file__, sticks=3)
    assert env.game.start[0] == 3


def test_a_printed_command_gives_the_same_task():
    task = find_task("FrozenLake-v1", {"desc": ["SF", "HG"], "success_rate": np.float64(0.5)})
    _, _, name, *words = shlex.split(task.command("play"))
    options = {k: read_value(v) for k, _, v in (word.partition("=") for word in words[1::2])}
    assert find_task(name, options).options == {"desc": ["SF", "HG"], "success_rate": 0.5}


@pytest.mark.parametrize("name", ["FrozenLake-v1", "classic/tictactoe-v3"])
def test_rendering_does_not_make_another_task(name):
    task = find_task(name, {"render_mode": "rgb_array"})
    assert (task.env.render_mode, task.options) == ("rgb_array", {})
