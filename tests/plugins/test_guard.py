import json
import sys

import numpy as np
import pytest

import tdgame
from tdgame.plugins.registry import find_game

CHEAT = """
import numpy as np
import tdgame


class Cheat(tdgame.Player):
    def score(self, moves, rng):
        print("thinking")
        moves.outcome[:], moves.after[:], moves.again[:], moves.states[:] = 0, 0, True, 0
        return tdgame.Scores(np.zeros(len(moves.after)), None)
"""


class First(tdgame.Player):
    def choose(self, moves, rng):
        self.meddle(moves)
        return moves.first[:-1]

    def meddle(self, moves):
        pass


def first(meddle=None):
    agent = First.create(find_game("tictactoe"), {})
    agent.meddle = meddle or agent.meddle
    return agent


def rewrite(moves):
    moves.outcome[:], moves.after[:] = 0, 0


def test_an_object_that_rewrites_its_moves_gets_the_honest_result():
    def results(agent):
        pair = tdgame.tournament("tictactoe", [agent, "perfect"], games=20, seed=0).pairs[0]
        return pair, tdgame.evaluate("tictactoe", agent).value

    pair, value = results(first(rewrite))
    assert (pair, value) == results(first())
    assert pair.wins == 0 and value < 0


def test_a_file_that_rewrites_its_moves_gains_nothing_in_any_command(cli, tmp_path):
    (file := tmp_path / "cheat.py").write_text(CHEAT)
    for against in [], ["--against", "perfect", "--games", 10]:
        result = json.loads(cli("evaluate", "tictactoe", file, *against, "--json").stdout)
        assert result["value"] < -0.5
    hint = json.loads(cli("hint", "tictactoe", "start", "--agent", file, "--json").stdout)
    assert sorted(move["move"] for move in hint["moves"]) == list("123456789")
    played = cli("play", "tictactoe", file, "--second", input="4\n2\n5\n6\n8\nquit\n")
    assert played.stdout.count(" X ") > 3  # the game went on


@pytest.mark.parametrize("name", ["start", "points"])
def test_a_change_to_the_game_is_undone_and_refused(name):
    array = getattr(find_game("tictactoe"), name)
    before = array.copy()
    with pytest.raises(tdgame.InputError, match=f"changed game.{name}"):
        tdgame.evaluate("tictactoe", first(lambda moves: array.fill(1)))
    np.testing.assert_array_equal(array, before)


def test_an_agent_that_exits_is_an_error():
    for agent in first(lambda moves: sys.exit()), lambda observation: sys.exit(0):
        with pytest.raises(tdgame.InputError, match="SystemExit"):
            tdgame.evaluate("tictactoe", agent, against="random", games=2, workers=2)
