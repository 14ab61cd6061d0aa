"""What must hold for each built-in game's notation and controls."""

from contextlib import suppress
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tdgame.core.controls import Move, Turn
from tdgame.core.errors import InputError
from tdgame.plugins.registry import find_game

GAMES = ["tictactoe", "connect-four", "othello", "nannon", "backgammon", "hypergammon-2"]
pytestmark = pytest.mark.parametrize("game", GAMES, indirect=True)
seeded = settings(derandomize=True, deadline=None, max_examples=100)


@pytest.fixture(scope="module")
def game(request):
    return find_game(request.param)


@cache
def decisions(game):
    """States, rolls and moves from random games."""
    rng, state, found = np.random.default_rng(0), game.start, []
    for roll in rng.integers(len(game.rolls), size=500).tolist():
        found.append((state, roll, moves := game.rules.moves(state, roll)))
        row = moves.random(rng)[0]
        state = moves.after[row].copy() if moves.outcome[row] < 0 else game.start
    return found


def test_every_position_reads_back_as_it_was_written(game):
    for _, _, moves in decisions(game):
        for after, text in zip(
            moves.after, game.notation.write_positions(moves.after[:4]), strict=False
        ):
            assert " " not in text
            assert (game.notation.read_position(text).state == after).all()


def test_every_move_reads_back_as_it_was_written(game):
    for state, roll, moves in decisions(game):
        names = game.notation.write_moves(state, roll, moves.after)
        assert len(set(names)) == len(names)
        for row in range(0, len(names), 1 + len(names) // 6):
            assert game.notation.read_move(state, roll, f" {names[row].upper()}\r\n") == row


def test_the_actions_reach_exactly_the_legal_moves(game):
    controls = game.controls
    for state, roll, moves in decisions(game):
        turns, reached = [controls.begin(state, roll)], set()
        while turns:
            results = [controls.step(t, action) for t in turns for action in controls.legal(t)]
            reached |= {result.after.tobytes() for result in results if isinstance(result, Move)}
            halfway = [result for result in results if isinstance(result, Turn)]
            turns = list({(turn.state.tobytes(), turn.dice): turn for turn in halfway}.values())
        assert reached == {after.tobytes() for after in moves.after}
        assert all(map(np.array_equal, controls.completions(controls.begin(state, roll)), moves))


def test_legal_actions_lead_to_any_chosen_move(game):
    controls = game.controls
    for state, roll, moves in decisions(game):
        for row in range(0, len(moves.after), 1 + len(moves.after) // 10):
            turn = controls.begin(state, roll)
            while isinstance(turn, Turn):
                action = controls.towards(turn, moves, row)
                assert action in controls.legal(turn)
                turn = controls.step(turn, action)
            assert (turn.after == moves.after[row]).all()


def test_the_picture_tells_positions_apart_without_colour_and_fits_a_terminal(game):
    states = {state.tobytes(): state for state, _, _ in decisions(game)[:150]}.values()
    pictures = {game.notation.draw(state).plain for state in states}
    assert len(pictures) == len(states)
    assert max(len(line) for picture in pictures for line in picture.splitlines()) < 80


def test_a_network_has_knots_for_every_cell_or_for_none(game):
    assert len(game.knots) in (0, game.rules.inputs(game.start[np.newaxis]).shape[1])


@seeded
@given(data=st.data())
def test_a_garbled_position_is_refused_or_is_one_that_the_rules_can_play(game, data):
    state, roll, _ = decisions(game)[data.draw(st.integers(0, 499))]
    text = game.notation.write_position(state)
    at = data.draw(st.integers(0, len(text) - 1))
    letters = data.draw(st.text("XO.012Aw/+", min_size=1, max_size=1) | st.text(max_size=3))
    with suppress(InputError):
        read = game.notation.read_line(text[:at] + letters + text[at + 1 :]).state
        if game.outcome(read) < 0:
            for after in game.rules.moves(read, roll).after:
                game.notation.check(after)
        assert game.notation.read_position(game.notation.write_position(read)).state.tolist() == (
            read.tolist()
        )


@seeded
@given(
    number=st.integers(0, 499),
    text=st.text()
    | st.lists(st.sampled_from([*"0123456789/ *-,()", "bar", "off", "13/", "(2)"])).map("".join),
)
def test_any_text_is_a_legal_move_or_gets_one_line(game, number, text):
    state, roll, moves = decisions(game)[number]
    try:
        assert game.notation.read_move(state, roll, text) in range(len(moves.after))
    except InputError as error:
        assert "\n" not in str(error)
