import json

import pytest

import tdgame
from tdgame.cube.rules import Cube

GAME = "hypergammon-2"
ENTRY = """
import numpy as np
import tdgame


class Entry(tdgame.Evaluator):
    def chances(self, states):
        {body}
        return np.tile(np.float32([0, 0, 0.76, 0.24, 0, 0]), (len(states), 1))
"""


@pytest.fixture
def hold(tmp_path):
    def run(agents, **arguments):
        file, given = tmp_path / "record.jsonl", {"seed": 0, "workers": 1} | arguments
        result = tdgame.tournament(GAME, agents, record=file, **given)
        return result, [json.loads(line) for line in file.read_text().splitlines()]

    return run


def actions(game, player=None):
    return [m["cube"] for m in game["moves"] if "cube" in m and player in (None, m["player"])]


@pytest.mark.parametrize("jacoby", [False, True])
def test_a_money_game_scores_its_result_times_the_cube(hold, jacoby):
    result, games = hold(["pretrained", "pretrained:depth=1"], games=300, cube=True, jacoby=jacoby)
    unturned = set()
    for game in games:
        doublers = [move["player"] for move in game["moves"] if move.get("cube") == "double"]
        assert "aa" not in "".join(doublers) and "bb" not in "".join(doublers)
        level, last = abs(game["points"]) / 2 ** actions(game).count("take"), game["moves"][-1]
        is_passed = last.get("cube") == "pass"
        assert level in ((1,) if is_passed else (1, 2, 3))
        assert (game["points"] > 0) == ((last["player"] == "a") != is_passed)
        unturned |= set() if doublers else {level}
    assert (unturned <= {1}) == jacoby
    assert max(actions(game).count("take") for game in games) > 1
    assert result.pairs[0].points_per_game == pytest.approx(sum(g["points"] for g in games) / 300)


def test_matches_keep_the_score_and_the_crawford_rule(hold):
    result, games = hold(["pretrained", "pretrained:depth=1"], games=60, match=5)
    cube, winners, crawford_games = Cube(length=5), [], 0
    for game in games:
        assert tuple(game["score"]) == cube.score
        assert not (cube.crawford and actions(game))
        crawford_games += cube.crawford
        if (cube := cube.next_game(int(game["points"]))).is_over:
            cube, winners = Cube(length=5), [*winners, game["points"] > 0]
    assert (len(winners), sum(winners)) == (60, result.pairs[0].wins)
    assert crawford_games > 5


@pytest.mark.parametrize("stakes", [{"cube": True}, {"match": 3}])
def test_an_agent_draws_with_itself_since_a_pair_shares_its_dice(hold, stakes):
    result, _ = hold(["pretrained", "pretrained"], games=100, **stakes)
    assert (result.pairs[0].points_per_game, result.pairs[0].draws) == (0, 0)


def test_workers_and_a_clock_change_no_game(hold):
    arguments = {"agents": ["pretrained", "pretrained:depth=1"], "games": 32, "match": 3}
    assert hold(**arguments)[1] == hold(**arguments, workers=2, move_time=60)[1]


@pytest.mark.parametrize("stakes", [{"cube": True, "jacoby": True}, {"match": 3}])
def test_analyse_reads_the_record_and_finds_no_fault_in_its_own_play(hold, tmp_path, stakes):
    _, games = hold(["pretrained", "random"], games=20, **stakes)
    (analysis,) = tdgame.analyse(GAME, tmp_path / "record.jsonl", "pretrained")
    own, random = analysis.players
    assert (analysis.length, len(analysis.games)) == (stakes.get("match", 0), len(games))
    assert own.score - random.score == sum(game["points"] for game in games)
    assert (own.checker_loss, own.cube_loss) == (0, 0) and random.cube_loss > 1
    assert {action for game in games for action in actions(game, "b")} == {"take"}


@pytest.mark.slow
def test_an_entry_in_its_own_process_doubles(hold, tmp_path):
    (tmp_path / "entry.py").write_text(ENTRY.format(body=""))
    result, games = hold([tmp_path / "entry.py", "pretrained"], games=10, cube=True)
    assert any("double" in actions(game, "a") for game in games)
    assert not any(agent.forfeits for agent in result.agents)


@pytest.mark.slow
def test_an_entry_that_fails_at_a_cube_decision_or_a_move_forfeits_the_match(hold, tmp_path):
    (tmp_path / "entry.py").write_text(ENTRY.format(body="1 / 0"))
    result, games = hold([tmp_path / "entry.py", "pretrained"], games=10, match=25)
    assert (result.pairs[0].losses, result.agents[1].forfeits, len(games)) == (10, 10, 10)
    assert all(game["forfeit"]["cause"] == "crashed" for game in games)
    assert not any(move["player"] == "a" for game in games for move in game["moves"])


def test_perfect_is_refused_before_a_match_begins():
    with pytest.raises(tdgame.InputError, match="not at a match score"):
        tdgame.tournament(GAME, ["perfect", "random"], match=3)


def test_the_command_shows_the_share_of_the_matches(cli):
    command = "tournament", GAME, "pretrained", "pretrained", "--match", 3, "--games", 10
    assert "10 matches to 3" in (text := cli(*command).stdout) and "50.0%" in text
    assert json.loads(cli(*command, "--json").stdout)["match"] == 3
