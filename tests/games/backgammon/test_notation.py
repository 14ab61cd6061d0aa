import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tdgame.core.errors import AmbiguousMoveError, IllegalMoveError, InputError, MalformedMoveError
from tdgame.cube.rules import OWN, THEIRS, Cube
from tdgame.plugins.registry import find_game

DATA = Path(__file__).parents[2] / "data"
START = "4HPwATDgc/ABMA"
XGID = "XGID=-b----E-C---eE---c-e----B-:0:0:1:52:0:0:0:0:10"
game = find_game("backgammon")
notation = game.notation


def board(own, opponent):
    """Each side by its own point numbers, with 25 for the bar. The rest are off."""
    sides = np.zeros((2, 28), np.int8)
    for side, checkers in zip(sides, (own, opponent), strict=True):
        side[[point + 1 for point in checkers]] = list(checkers.values())
        side[-1] = 15 - side.sum()
    return sides[0] - sides[1][::-1]


def plays(state, roll):
    roll = notation.read_roll(roll)
    return notation.write_moves(state, roll, game.rules.moves(state, roll).after)


def understood(state, roll, text):
    return plays(state, roll)[notation.read_move(state, notation.read_roll(roll), text)]


@pytest.mark.parametrize("file", ["rules.jsonl", "engine-moves.jsonl"])
def test_the_legal_plays_are_those_of_other_engines(file):
    for case in map(json.loads, (DATA / file).read_text().splitlines()):
        state = notation.read_position(case["position"]).state
        after = game.rules.moves(state, notation.read_roll(case["dice"])).after
        if listed := case.get("loss") or case.get("after"):
            assert sorted(notation.write_positions(after)) == sorted(listed)
        else:
            assert len(after) == max(case["plays"], 1)


def test_the_start_has_its_known_id_and_pip_count():
    assert notation.write_position(game.start) == START
    assert notation.tally(game.start) == {"pips": (167, 167)}
    assert notation.tally(board({25: 1, 6: 2}, {3: 1})) == {"pips": (37, 3)}
    roll = notation.read_roll("21")
    after = game.rules.moves(game.start, roll).after[
        notation.read_move(game.start, roll, "13/11 6/5")
    ]
    assert notation.write_position(after) == "0HPkATDgc/ABMA"


@pytest.mark.parametrize(
    "text",
    [
        XGID,
        XGID.removeprefix("XGID="),
        XGID.replace(":1:52", ":-1:25"),
        f"{START}:cIkKAAAAAAAA",
        f"Position ID: {START} Match ID: cIkKAAAAAAAA",
        f" {START}\t2-5\r\n",
        f"{START} 5 2",
        "Start 52",
        f"{START},52",
        f'"{START}", "5-2"',
        f"“{START}:cIkKAAAAAAAA”",
        f"{START} 52  # from Tuesday's match, game 2",
        XGID.replace("=", ":"),
        f"{XGID}.",
        f"{XGID}\r\n\r\nX:One   O:Two\r\nCube: 1\r\nX to play 52\r\nPip count 1 1",
        f"{XGID} X:One   O:Two Cube: 1 X to play 52",
        f" GNU Backgammon  Position ID: {START}\n    Match ID   : cIkKAAAAAAAA\n +13-14-15-+",
    ],
)
def test_a_pasted_position_brings_its_dice(text):
    state, roll, notes, *_ = notation.read_line(text)
    assert (notation.write_position(state), game.rolls[roll].name, notes) == (START, "52", ())


def test_an_xgid_is_turned_to_the_player_on_roll():
    top = notation.read_position("XGID=aA----------------------c-:0:0:-1:00:0:0:0:0:10")
    assert (top.state == board({25: 1, 1: 3}, {1: 1})).all()
    assert top.roll is None


@pytest.mark.parametrize(
    ("text", "cube"),
    [
        (START, None),
        (f"{START}:QYkqASAAIAAA", Cube(2, THEIRS, 9, (4, 2))),  # the example in GNU's manual
        (f"{START}:cIkKAAAAAAAA", Cube(jacoby=True)),
        (f"{START}:cIkKAAAAAAAE", Cube()),
        (XGID.replace(":0:0:1:52", ":2:1:1:52"), Cube(4, OWN, limit=1024)),
        (
            XGID.replace(":0:0:1:52:0:0:0:0", ":1:1:-1:52:1:3:0:7"),
            Cube(2, THEIRS, 7, (3, 1), limit=1024),
        ),
        (XGID.replace("52:0:0:0:0", "52:6:3:1:7"), Cube(1, 0, 7, (6, 3), True, limit=1024)),
        (XGID.replace("52:0:0:0:0", "52:5:9:3:0"), Cube(jacoby=True, limit=1024)),
        (XGID.replace(":52:", ":B:"), Cube(4, THEIRS, limit=1024)),
    ],
)
def test_an_id_brings_its_cube_and_score(text, cube):
    position = notation.read_position(text)
    assert position.cube == cube
    again = notation.read_position(notation.write_id(position.state, cube, position.roll))
    assert (again.cube or ())[:-1] == (cube or ())[:-1] and again.roll == position.roll


def test_an_offered_double_is_taken_if_a_roll_follows():
    offered = notation.read_position(XGID.replace(":52:", ":D:"))
    assert offered.doubled and offered.cube.value == 1
    assert notation.read_position(
        notation.write_id(offered.state, offered.cube, None, True)
    ).doubled
    assert offered.with_roll(0).cube[:2] == (2, THEIRS)


@pytest.mark.parametrize(
    ("text", "why"),
    [
        (START[:-1], "not a position"),
        (XGID.replace("52:0:0:0:0", "52:7:3:0:7"), "match is over"),
        (XGID.replace("52:0:0:0:0", "52:0:0:0:27"), "limit is 25"),
        (XGID.replace(":0:0:1:52", ":99:1:1:52"), "goes up to 32,768"),
        ("//////////////", "not a position"),
        ("AAAAAAAAAAAAAA", "already borne off"),
        (XGID.replace("E-C", "F-C"), "16 checkers"),
        (XGID.replace("=-b", "=Ab"), "not a position"),
        ("AQAAAAAAAgAAAA", "both sides have checkers on one point"),
        ("XGID=aBBBBBB------------bbbbbbA:0:0:1:52:0:0:0:0:10", "closed board"),
        (f"{START}:////////////", "not a Match ID"),
        (f"{START} 71", "not a roll"),
        (f"{XGID}\n71", "not a roll"),
    ],
)
def test_a_malformed_or_impossible_position_is_refused(text, why):
    with pytest.raises(InputError, match=why):
        notation.read_line(text)


def test_a_variant_refuses_more_checkers_than_it_has():
    with pytest.raises(InputError, match="15 checkers, and not 3"):
        find_game("hypergammon").notation.read_position(START)


@settings(derandomize=True, deadline=None)
@given(st.integers(0, 9), st.sampled_from(["", "-", " ", ",", " - "]), st.integers(0, 9))
def test_a_roll_is_two_faces_in_either_order(a, between, b):
    if 1 <= min(a, b) <= max(a, b) <= 6:
        assert game.rolls[notation.read_roll(f"{a}{between}{b}")].name == f"{max(a, b)}{min(a, b)}"
    else:
        with pytest.raises(InputError):
            notation.read_roll(f"{a}{between}{b}")


@pytest.mark.parametrize(
    "text",
    ["13/3(2)", "13/8 8/3 13/8 8/3", "13-3 13-3", "8/3(2), 13/8(2)", "13/8/3 (2)", "13 / 3 x2"],
)
def test_a_play_is_matched_by_the_position_that_it_reaches(text):
    assert understood(game.start, "55", text) == "13/3(2)"


@pytest.mark.parametrize(
    "text", ["bar/22* 6/5", "25/22 6/5", "6-5,B-22", "BAR/22*,6/5", "25 22 6 5"]
)
def test_the_bar_has_several_names_and_a_hit_needs_no_star(text):
    assert understood(board({25: 1, 6: 2}, {3: 1}), "31", text) == "bar/22* 6/5"


@pytest.mark.parametrize("text", ["6/off 5/off", "5/0 6/0", "6/O 5-Off"])
def test_off_has_several_names(text):
    assert understood(board({6: 1, 5: 2}, {3: 1}), "65", text) == "6/off 5/off"


def test_a_move_without_a_star_takes_the_route_that_hits_nothing():
    state = notation.read_position("tm0FwQDeFMYDIA").state
    assert "*" not in understood(state, "21", "13/10")
    state = board({24: 1}, {5: 1, 1: 0})
    assert understood(state, "54", "24/15") == "24/19/15"
    assert understood(state, "54", "24/15*") == "24/20*/15"
    assert understood(state, "54", "24/20/15") == "24/20*/15"
    assert understood(state, "54", "19/15 24/19") == "24/19/15"


def test_two_routes_that_both_hit_are_both_named():
    with pytest.raises(AmbiguousMoveError, match=r"24/19\*/15 or 24/20\*/15"):
        understood(board({24: 1}, {5: 1, 6: 1}), "54", "24/15")


@pytest.mark.parametrize("text", ["Bar/22 Pass", "pass, bar/22", "25/22"])
def test_a_die_that_cannot_be_played_may_be_written_as_a_pass(text):
    assert understood(notation.read_position("YMAHAOAf8AFgAA").state, "63", text) == "bar/22"


def test_a_hit_on_the_only_route_need_not_be_spelled_out():
    assert understood(board({24: 1}, {5: 1, 6: 2}), "54", "24/15") == "24/20*/15"


def test_checkers_that_go_the_same_way_are_written_once():
    assert "8/5*(2) 6/3(2)" in plays(board({8: 2, 6: 2}, {20: 1}), "33")


def test_no_legal_move_is_one_pass():
    state = board({25: 1}, {6: 2, 5: 2})
    assert plays(state, "65") == ["pass"]
    assert understood(state, "65", "") == understood(state, "65", "Cannot Move") == "pass"


@pytest.mark.parametrize(
    ("state", "roll", "text", "why"),
    [
        (game.start, "31", "13/6", "13/6 is not legal with 3-1: .* Did you mean 13/9"),
        (game.start, "31", "13/12 8/5", "the 12 point is blocked"),
        (game.start, "31", "13/12/9", "the 12 point is blocked"),
        (game.start, "31", "8/5", "both dice"),
        (game.start, "22", "13/11(3)", "4 dice"),
        (game.start, "31", "7/4 6/5", "no checker on the 7 point"),
        (game.start, "11", "24/23(3)", "too few checkers on the 24 point"),
        (game.start, "31", "5/8 5/6", "from higher points to lower"),
        (game.start, "61", "6/off 6/5", "all your checkers are home"),
        (game.start, "31", "pass", "must move"),
        (game.start, "55", "24/14(2)", "blocked on 19"),
        (board({25: 1, 13: 2}, {1: 2}), "43", "13/9 13/10", "bar first"),
        (board({25: 1, 13: 2}, {4: 2, 3: 2}), "43", "13/6", "You cannot move"),
        (board({24: 1, 1: 14}, {12: 2}), "65", "24/19", "the higher"),
        (board({6: 2, 2: 2}, {1: 2}), "54", "6/1 2/off", "highest point"),
    ],
)
def test_an_illegal_play_says_why(state, roll, text, why):
    with pytest.raises(IllegalMoveError, match=why):
        understood(state, roll, text)


@pytest.mark.parametrize("text", ["resign", "13", "26/22", "13/9(5)", "13/"])
def test_text_that_is_no_play_gets_examples(text):
    with pytest.raises(MalformedMoveError, match="8/5 6/5"):
        understood(game.start, "31", text)
