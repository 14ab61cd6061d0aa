"""Games in many styles compile as they are written, and agree with their Python."""

from pathlib import Path

import numpy as np
import pytest
from pettingzoo.test import api_test

import tdgame
from tdgame.plugins.registry import find_game

FOLDERS = Path(__file__).with_name("games"), Path(__file__).parents[2] / "examples"
QUICK = ["kalah", "shut_the_box", "pig", "ur", "breakthrough"]
SLOW = ["hex", "bitboard", "reversi", "cant_stop", "checkers", "dots", "ludo", "morris", "tiles"]
SLOW += ["othello"]
GAMES = [*QUICK, *(pytest.param(name, marks=pytest.mark.slow) for name in SLOW)]


def file(name):
    return next(str(path) for folder in FOLDERS if (path := folder / f"{name}.py").exists())


@pytest.mark.parametrize("name", GAMES)
def test_a_game_compiles_and_agrees_with_its_python(name):
    report = tdgame.check(file(name), games=2)
    assert report.faults == []
    assert report.notes[-1] == "The rules compile, and agreed with Python on every move."


@pytest.mark.filterwarnings("ignore::UserWarning:pettingzoo")  # its advice on style
@pytest.mark.parametrize("name", GAMES)
def test_a_game_is_a_pettingzoo_environment(name):
    api_test(tdgame.env(file(name)), num_cycles=30)


@pytest.mark.parametrize("name", GAMES)
def test_positions_and_moves_read_back(name):
    game, rng = find_game(file(name)), np.random.default_rng(0)
    state, notation = game.start, game.notation
    for _ in range(15):
        roll = game.throw(rng.random(1), states=state[np.newaxis])[0]
        moves = game.rules.moves(state, roll)
        names = notation.write_moves(state, roll, moves.after)
        assert [notation.read_move(state, roll, name) for name in names] == [*range(len(names))]
        row = moves.random(rng)[0]
        state = moves.after[row] if moves.outcome[row] == tdgame.ONGOING else game.start
        assert np.array_equal(notation.read_line(notation.write_position(state)).state, state)


@pytest.mark.slow
def test_two_forms_of_othello_have_the_same_game_tree():
    game = find_game(file("reversi"))
    states = game.start[np.newaxis]
    for _ in range(6):
        states = game.rules.expand_all_rolls(states).after
    assert len(states) == 8200


def test_a_network_sees_kalah_from_the_movers_seat():
    game = find_game(file("kalah"))
    seats = ["0:1,2,3,4,5,6,7/0,0,0,9,0,1,10", "1:0,0,0,9,0,1,10/1,2,3,4,5,6,7"]
    first, second = game.rules.inputs(np.array([game.notation.read_line(s).state for s in seats]))
    assert first[1:].tolist() == second[1:].tolist() == [1, 2, 3, 4, 5, 6, 7, 0, 0, 0, 9, 0, 1, 10]


def test_a_model_remembers_the_options_of_its_board(tmp_path):
    options = {"pits": 2, "seeds": 1}
    tdgame.train(file("kalah"), options=options, episodes=50, save=False).save(tmp_path / "m")
    assert tdgame.load(tmp_path / "m", task=file("kalah")).game.options == options
