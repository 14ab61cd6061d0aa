from itertools import product

import pytest

from tdgame.core.errors import IllegalMoveError, InputError
from tdgame.plugins.registry import find_game

game = find_game("nannon")
notation = game.notation


def plays(position, die):
    """Map each move to the position after it."""
    state = notation.read_position(position).state
    after = game.rules.moves(state, die - 1).after
    names = notation.write_moves(state, die - 1, after)
    return dict(zip(names, notation.write_positions(after), strict=True))


def test_there_are_2530_positions():
    unfinished = lost = 0
    for parts in product("0123", *[".XO"] * 6, "0123"):
        try:
            state = notation.read_position("".join(parts)).state
        except InputError:
            continue
        lost += game.outcome(state) >= 0
        unfinished += game.outcome(state) < 0
    # The paper also counts the won positions, and the one in which both sides are safe.
    assert unfinished + 2 * lost + 1 == 2530


def test_the_opening_roll_is_the_difference_of_two_unequal_dice():
    differences = [abs(a - b) for a, b in product(range(6), repeat=2) if a != b]
    assert game.opening_odds == pytest.approx([differences.count(d) / 30 for d in range(1, 7)])
    assert notation.write_position(game.start) == "1XX..OO1"


def test_neighbours_block_and_a_spot_holds_one_checker():
    assert list(plays("1XX..OO1", 4)) == ["home/4"]
    assert list(plays("1XX..OO1", 1)) == ["2/3"]


def test_a_lone_checker_is_sent_home_even_beside_its_own_home():
    assert plays("0..X..O2", 3) == {"3/6*": "3O.....0"}


def test_any_roll_past_the_last_spot_is_safe():
    assert list(plays("0.X..OO0", 5)) == list(plays("0.X..OO0", 6)) == ["2/safe"]


def test_a_player_who_cannot_move_passes():
    assert plays("3..OO..0", 3) == {"pass": "0..XX..3"}


@pytest.mark.parametrize(("position", "points"), [("0.....X2", 1), ("0.....X3", 2)])
def test_a_win_counts_double_if_the_loser_has_none_safe(position, points):
    moves = game.rules.moves(notation.read_position(position).state, 0)
    assert game.points[moves.outcome].tolist() == [points]


@pytest.mark.parametrize(
    ("text", "why"),
    [("1/5", "5 is blocked"), ("3", "no checker on 3"), ("home/3", "to 4"), ("pass", "must move")],
)
def test_an_illegal_move_says_why(text, why):
    with pytest.raises(IllegalMoveError, match=f"{why}.*Choose from home/4"):
        notation.read_move(game.start, 3, text)
