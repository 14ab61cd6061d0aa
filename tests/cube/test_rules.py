import pytest

import tdgame
from tdgame.cube.rules import CENTRED, OWN, THEIRS, Cube, starting_cube
from tdgame.plugins.registry import find_game


def test_a_taken_cube_doubles_the_stake_and_only_the_taker_may_redouble():
    taken = Cube().doubled()
    assert (taken.points(-2), taken.may_double, taken.flipped().may_double) == (-4, False, True)
    assert taken.flipped().doubled().flipped()[:2] == (4, OWN)


def test_under_the_jacoby_rule_gammons_count_only_once_the_cube_is_turned():
    cube = Cube(jacoby=True)
    assert (cube.points(3), cube.points(-2), cube.doubled().points(3)) == (1, -1, 6)


def test_only_the_game_after_a_player_reaches_match_point_is_the_crawford_game():
    cube, crawford = Cube(length=5), []
    for points in 2, 2, -1, -2, -1:
        cube = cube.next_game(points)
        crawford.append(cube.crawford)
    assert crawford == [False, True, False, False, False]
    assert (cube.score, cube.is_over, cube.next_game(-2).is_over) == ((4, 4), False, True)


@pytest.mark.parametrize(
    ("cube", "may_double"),
    [
        (Cube(1, CENTRED, 5, (0, 4), crawford=True), False),
        (Cube(1, CENTRED, 5, (1, 4)), True),
        (Cube(1, CENTRED, 5, (4, 1)), False),
        (Cube(2, OWN, 5, (3, 0)), False),
        (Cube(2, OWN, 5, (2, 0)), True),
        (Cube(2, THEIRS), False),
        (Cube(64, OWN, limit=64), False),
    ],
)
def test_nobody_doubles_a_dead_cube(cube, may_double):
    assert cube.may_double == may_double


@pytest.mark.parametrize(
    ("game", "stakes", "why"),
    [
        ("nannon", {"cube": True}, "no doubling cube"),
        ("backgammon", {"jacoby": True}, "Add --cube"),
        ("backgammon", {"jacoby": True, "match": 3}, "not for a match"),
        ("backgammon", {"match": 0}, "1 to 25"),
        ("backgammon", {"match": 26}, "1 to 25"),
    ],
)
def test_impossible_stakes_are_refused(game, stakes, why):
    with pytest.raises(tdgame.InputError, match=why):
        starting_cube(find_game(game), **stakes)
