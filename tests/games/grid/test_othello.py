import numpy as np
import pytest

import tdgame
from tdgame.core.errors import InputError
from tdgame.plugins.registry import find_game

# The leaves of the game tree at each depth, where a pass is a move (OEIS A124004).
PERFT = [4, 12, 56, 244, 1396, 8200, 55092, 390216]


@pytest.fixture(scope="module")
def game():
    return find_game("othello")


def test_the_game_tree_has_the_published_size(game):
    states, counts = game.start[np.newaxis], []
    for _ in PERFT:
        states = game.rules.expand_all_rolls(states).after
        counts.append(len(states))
    assert counts == PERFT
    assert game.rules.compiled and game.fallback.notice is None


def test_random_games_go_as_in_open_spiel(game):
    theirs, rng = pytest.importorskip("pyspiel").load_game("othello"), np.random.default_rng(0)
    passes = 0
    for _ in range(8):
        peer, state, played = theirs.new_initial_state(), game.start, []
        while not peer.is_terminal():
            moves = game.rules.moves(state, 0)
            names = game.notation.write_moves(state, 0, moves.after)
            assert names == [peer.action_to_string(action) for action in peer.legal_actions()]
            assert not game.is_over(state) and state[0] == peer.current_player()
            row = rng.integers(len(names))
            peer.apply_action(peer.legal_actions()[row])
            state, played = moves.after[row], [*played, names[row]]
        assert game.is_over(state)
        assert game.points[game.outcome(state)] == peer.returns()[state[0]]
        transcript = "".join(played).replace("pass", "")
        assert np.array_equal(game.notation.read_line(transcript).state, state)
        passes += played.count("pass")
    assert passes


@pytest.mark.parametrize("text", ["f5d6c3", "F5D6C3", "f5 d6 c3", "F5d6C3\r\n"])
def test_a_position_is_the_moves_from_the_start(text):
    moves = tdgame.hint("othello", text, agent="mcts").moves
    assert sorted(move.move for move in moves) == ["d3", "f3", "f4", "g5"]


def test_an_illegal_move_in_a_position_is_named(game):
    with pytest.raises(InputError, match="Move 2: 'e3' is not a move here"):
        game.notation.read_line("f5e3")


def test_a_network_reads_the_discs_from_the_movers_side_with_seven_symmetries(game):
    white = game.notation.read_line("f5").state
    assert np.bincount(game.rules.inputs(white[np.newaxis])[0]).tolist() == [59, 1, 4]
    assert len(game.training_symmetries) == 7


def test_the_picture_marks_the_legal_squares_and_the_discs_are_counted(game):
    white = game.notation.read_line("f5").state
    assert game.notation.draw(white).plain.splitlines()[4:7] == [
        "4 · · · O X + · ·",
        "5 · · · X X X · ·",
        "6 · · · + · + · ·",
    ]
    assert game.notation.tally(white) == {"pieces": (1, 4)}


def test_white_wins_on_a_board_of_four():
    assert tdgame.solve("othello", options={"size": 4}).value == -1
