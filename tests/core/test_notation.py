import pytest

import tdgame
from tdgame.plugins import registry
from tdgame.session.ply import Decision


@pytest.mark.parametrize("name", registry.installed(registry.GAMES))
def test_start_is_a_position_in_every_game(name):
    game = registry.find_game(name)
    assert (game.notation.read_line(" START ").state == game.start).all()


@pytest.mark.parametrize("line", ["start", "'7'", "7.", "7 # the start"])
def test_a_plugin_reads_a_line_as_it_is_pasted(countdown, line):
    assert registry.find_game(countdown).notation.read_line(line).state.tolist() == [7]


@pytest.mark.parametrize(
    ("name", "pasted", "clean"),
    [
        ("tictactoe", "X…O….", "X...O...."),
        ("backgammon", "\ufeff4HPwATDgc/ABMA\u200b ３１", "4HPwATDgc/ABMA 31"),
        ("backgammon", "**4HPwATDgc/ABMA** (3,1)", "4HPwATDgc/ABMA 31"),
    ],
)
def test_what_an_editor_or_a_forum_does_to_a_position_is_undone(name, pasted, clean):
    found, meant = map(registry.find_game(name).notation.read_line, (pasted, clean))
    assert (found.state.tolist(), found.roll) == (meant.state.tolist(), meant.roll)


@pytest.mark.parametrize("typed", ['"2/4"', "2/4 # to safety", "２/４"])
def test_a_move_may_be_pasted_too(typed):
    game = registry.find_game("nannon")
    assert Decision(game, game.start, 1, yours=True).read(typed).label == "2/4"


@pytest.mark.parametrize(
    ("name", "moves", "position"),
    [
        ("connect-four", "4453", "." * 28 + "...O..." + "..OXX.."),
        ("connect-four", "4, 4, 5", "." * 28 + "...O..." + "...XX.."),
        ("connect-four", "[4, 4, 5]", "." * 28 + "...O..." + "...XX.."),
        ("connect-four", "4-4-5", "." * 28 + "...O..." + "...XX.."),
        ("tictactoe", '"519"', "O...X...X"),
    ],
)
def test_a_grid_position_may_be_the_moves_from_the_start(name, moves, position):
    notation = registry.find_game(name).notation
    assert notation.write_position(notation.read_line(moves).state) == position


@pytest.mark.parametrize(
    ("moves", "why"),
    [("403", "Move 2 .* from 1 to 7"), ("4444444", "Move 7 .* full"), ("12121212", "at move 7")],
)
def test_impossible_columns_name_the_move(moves, why):
    with pytest.raises(tdgame.InputError, match=why):
        registry.find_game("connect-four").notation.read_line(moves)


@pytest.mark.parametrize(("move", "label"), [("2/4", "5/3"), ("1/3", "6/4")])
def test_the_opponents_nannon_move_is_written_in_the_numbers_on_the_board(move, label):
    game = registry.find_game("nannon")
    assert Decision(game, game.start, 1, yours=False).read(move).label == label
