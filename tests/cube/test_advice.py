"""What any strong backgammon player must say, whatever its exact values."""

import json

import pytest

import tdgame

START = "-b----E-C---eE---c-e----B-"
LAST_ROLL = "--B---------------------a-"  # 26 rolls of 36 bear both checkers off
CLOSED_OUT = "cBBBBBB-C-----------bbbcc-"  # three checkers on the bar against a closed board


def hint(board, cube="0:0", dice="00", score="0:0:0:0", agent=None):
    return tdgame.hint("backgammon", f"XGID={board}:{cube}:1:{dice}:{score}:10", agent=agent)


@pytest.mark.parametrize("agent", ["pretrained", "pretrained:depth=2"])
def test_a_last_roll_is_doubled_with_any_advantage(agent):
    found = hint(LAST_ROLL, agent=agent).cube
    assert (found.no_double, found.double_take) == pytest.approx((16 / 36, 32 / 36), abs=2e-3)
    assert found.action == "double, take"


@pytest.mark.parametrize(
    ("board", "score", "action"),
    [
        (START, "0:0:0:0", "no double"),
        (START, "2:4:0:5", "double, take"),  # the trailer after the Crawford game
        (CLOSED_OUT, "0:0:0:0", "too good"),
        (CLOSED_OUT, "0:0:1:0", "double, pass"),  # the Jacoby rule
        (LAST_ROLL, "3:3:0:5", "double, pass"),  # at two away each, a take needs 32%
    ],
)
def test_the_cube_action_follows_the_score(board, score, action):
    assert hint(board, score=score).cube.action == action


@pytest.mark.parametrize(("cube", "score"), [("0:0", "2:4:1:5"), ("1:-1", "0:0:0:0")])
def test_a_player_who_may_not_double_gets_only_one_equity(cube, score):
    found = hint(CLOSED_OUT, cube, score=score).as_json()["cube"]
    assert (found["double_take"], found["double_pass"]) == (None, None)
    assert found["action"] == "no double" and found["no_double"] > 0.9


def test_a_move_is_worth_its_chance_to_win_at_double_match_point():
    for move in hint(START, dice="43", score="0:0:0:1", agent="pretrained").moves:
        wins = sum(chance for name, chance in move.outcomes.items() if name.startswith("win"))
        assert move.value == pytest.approx(2 * wins - 1, abs=2e-3)


def test_the_opening_43_is_played_boldly_only_when_a_gammon_wins_the_match():
    def boldness(score):
        values = {move.move: move.value for move in hint(START, dice="43", score=score).moves}
        return values["13/10 13/9"] - values["24/21 24/20"]

    assert boldness("3:4:1:5") > 0.02 > -0.005 > boldness("4:3:1:5")


def test_the_command_gives_the_three_equities_and_the_action(cli):
    position = f"XGID={LAST_ROLL}:0:0:1:00:0:0:0:0:10"
    assert "Best: double, take." in cli("hint", "backgammon", position).stdout
    cube = json.loads(cli("hint", "backgammon", position, "--json").stdout)["cube"]
    assert list(cube) == ["no_double", "double_take", "double_pass", "action"]
