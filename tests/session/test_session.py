import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tdgame
from tdgame.plugins.registry import find_game
from tdgame.session.ply import Ply
from tdgame.session.session import Score, Table


def table_for(game, first=None, seed=0):
    return Table(tdgame.load("random", game), None, first, seed)


def finish(table):
    while not table.outcome:
        table.play(Ply(table.decision, 0))


def rolls(table):
    return [ply.decision.dice for ply in table.plies]


def test_undo_keeps_the_dice_whatever_is_played_instead():
    table = table_for("backgammon", first=True)
    for _ in range(4):
        table.play(Ply(table.decision, 0))
    before = rolls(table)
    while table.can_undo:
        table.undo()
    for _ in range(4):
        table.play(Ply(table.decision, len(table.decision.moves.after) - 1))
    assert rolls(table) == before
    assert len(set(before)) > 3


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.sampled_from(["tictactoe", "nannon", "hypergammon"]), st.integers(0, 999))
def test_a_move_that_is_undone_and_played_again_gets_the_same_answer(game, seed):
    table = table_for(game, seed=seed)
    while not table.outcome:
        ply, score = Ply(table.decision, 0), table.score
        answers = [answer.name for answer in table.play(ply)]
        if not ply.decision.must_pass:
            assert table.undo() == ply
            assert (table.decision, table.score) == (ply.decision, score)
            assert [answer.name for answer in table.play(ply)] == answers


def test_undo_goes_back_past_a_forced_pass_to_a_real_move():
    table = table_for("nannon", first=True)
    while table.outcome or not (table.decision.must_pass and table.can_undo):
        table.rematch() if table.outcome else table.play(Ply(table.decision, 0))
    table.play(Ply(table.decision, 0))
    assert table.undo().name != "pass"


def test_the_score_counts_finished_games_once_and_forgets_an_undone_ending():
    table = table_for("tictactoe")
    table.set_up("XX.OO....")
    table.play(table.decision.read("3"))
    assert (table.result, table.score) == ("You win.", Score(wins=1, points=1))
    table.undo()
    assert table.score == Score()
    table.play(table.decision.read("3"))
    table.rematch()
    table.rematch()
    assert table.score == Score(wins=1, points=1)


@pytest.mark.parametrize(
    ("rear", "result"),
    [(1, "You win."), (13, "You win 2 points (gammon)."), (24, "You win 3 points (backgammon).")],
)
def test_a_game_scores_the_points_that_it_is_worth(rear, result):
    table, state = table_for("backgammon"), np.zeros(28, np.int8)
    state[[3, 27]] = 1, 14
    state[0] = -(rear == 1)
    state[26 - rear] = -15 - state[0]
    table.set_up(table.game.notation.write_position(state) + " 65")
    finish(table)
    assert table.result == result


def test_a_bad_position_leaves_the_game_as_it_was():
    table = table_for("tictactoe", first=True)
    table.play(Ply(table.decision, 0))
    for text in "XXXOO....", "XXXXXXXXX", "nonsense":
        with pytest.raises(tdgame.InputError):
            table.set_up(text)
    assert (table.number, len(table.plies)) == (1, 2)


def test_an_opponent_that_fails_leaves_the_game_as_it_was():
    table = table_for("tictactoe", first=True)
    decision, table.opponent.choose = table.decision, lambda moves, rng: 1 / 0
    with pytest.raises(ZeroDivisionError):
        table.play(Ply(decision, 0))
    assert (table.plies, table.decision) == ([], decision)


def test_either_side_may_win_the_opening_roll_which_is_never_a_double():
    openings = []
    for seed in range(60):
        table = table_for("backgammon", seed=seed)
        openings.append(table.plies[0].decision if table.plies else table.decision)
    assert 15 < sum(opening.yours for opening in openings) < 45
    assert all(len(set(opening.dice)) == 2 for opening in openings)


def test_without_dice_the_players_take_turns_to_start():
    table, starts = table_for("tictactoe"), []
    for _ in range(4):
        starts.append(len(table.plies))
        table.rematch()
    assert starts in ([0, 1, 0, 1], [1, 0, 1, 0])


def test_a_game_that_reaches_its_cap_scores_nothing(monkeypatch):
    monkeypatch.setattr(find_game("backgammon"), "max_turns", 5)
    table = table_for("backgammon")
    finish(table)
    assert (len(table.plies), table.score) == (5, Score(draws=1))
