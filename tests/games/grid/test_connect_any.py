import numpy as np
import pytest

import tdgame
from tdgame.core.errors import InputError
from tdgame.games.grid import connect_any
from tdgame.plugins.registry import find_game
from tdgame.search.simulate import random_play

WIDE = {"rows": 4, "columns": 11, "line": 5}


def test_the_general_rules_agree_with_those_of_the_usual_board():
    usual, general = find_game("connect-four"), connect_any.make_kernels(6, 7, 4)
    states = np.concatenate(list(random_play(usual, 100)))
    after = usual.rules.expand(states, np.zeros(len(states), int)).after
    assert [general.outcome(state) for state in after] == [usual.outcome(state) for state in after]
    facts = np.zeros((len(states), 13), np.int8)
    for state, row in zip(states, facts, strict=True):
        general.features(state, row)
    can_win = usual.rules.inputs(states)[:, 42] > 0
    assert can_win.any() and ((facts[:, 0] > 0) == can_win).all()


def test_a_small_board_has_the_published_number_of_positions_and_is_drawn():
    solution = tdgame.solve("connect-four", options={"rows": 4, "columns": 4})
    assert (solution.states, solution.value) == (161_029, 0)  # as John Tromp counts them


def test_a_wide_board_reads_moves_between_commas_and_needs_its_longer_line():
    game = find_game("connect-four", WIDE)
    four = game.notation.read_position("7,7,8,8,9,9,10,10").state
    moves = game.rules.moves(four, 0)
    assert game.notation.write_moves(four, 0, moves.after[moves.outcome == 0]) == ["6", "11"]
    with pytest.raises(InputError, match="commas"):
        game.notation.read_position("4453")


@pytest.mark.parametrize("options", [{"rows": 1}, {"columns": 13}, {"line": 8}, {"rows": 4.5}])
def test_a_board_that_cannot_be_is_refused(options):
    with pytest.raises(InputError, match=f"{next(iter(options))} must be a whole number from 2"):
        find_game("connect-four", options)


def test_the_pretrained_model_plays_only_the_usual_board():
    assert tdgame.load("pretrained", find_game("connect-four", {"rows": 6, "line": "4"}))
    with pytest.raises(InputError, match="with these options"):
        tdgame.load("pretrained", find_game("connect-four", {"line": 3}))
