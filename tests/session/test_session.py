import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tdgame
from tdgame.plugins.registry import find_game
from tdgame.session.ply import Ply
from tdgame.session.session import Score, Session
from tdgame.terminal.wording import describe_result


def session_for(game, first=None, seed=0):
    return Session(tdgame.load("random", game), None, first, seed)


def finish(session):
    while not session.outcome:
        session.play(Ply(session.decision, 0))


def rolls(session):
    return [ply.decision.dice for ply in session.plies]


def test_undo_keeps_the_dice_whatever_is_played_instead():
    session = session_for("backgammon", first=True)
    for _ in range(4):
        session.play(Ply(session.decision, 0))
    before = rolls(session)
    while session.can_undo:
        session.undo()
    for _ in range(4):
        session.play(Ply(session.decision, len(session.decision.moves.after) - 1))
    assert rolls(session) == before
    assert len(set(before)) > 3


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.sampled_from(["tictactoe", "nannon", "hypergammon"]), st.integers(0, 999))
def test_a_move_that_is_undone_and_played_again_gets_the_same_answer(game, seed):
    session = session_for(game, seed=seed)
    while not session.outcome:
        ply, score = Ply(session.decision, 0), session.score
        answers = [answer.name for answer in session.play(ply)]
        if not ply.decision.must_pass:
            assert session.undo() == ply
            assert (session.decision, session.score) == (ply.decision, score)
            assert [answer.name for answer in session.play(ply)] == answers


def test_undo_goes_back_past_a_forced_pass_to_a_real_move():
    session = session_for("nannon", first=True)
    while session.outcome or not (session.decision.must_pass and session.can_undo):
        session.rematch() if session.outcome else session.play(Ply(session.decision, 0))
    session.play(Ply(session.decision, 0))
    assert session.undo().name != "pass"


def test_the_score_counts_finished_games_once_and_forgets_an_undone_ending():
    session = session_for("tictactoe")
    session.set_up("XX.OO....")
    session.play(session.decision.read("3"))
    assert (describe_result(session, session.record), session.score) == (
        "You win.",
        Score(wins=1, points=1),
    )
    session.undo()
    assert session.score == Score()
    session.play(session.decision.read("3"))
    session.rematch()
    session.rematch()
    assert session.score == Score(wins=1, points=1)


@pytest.mark.parametrize(
    ("rear", "result"),
    [(1, "You win."), (13, "You win 2 points (gammon)."), (24, "You win 3 points (backgammon).")],
)
def test_a_game_scores_the_points_that_it_is_worth(rear, result):
    session, state = session_for("backgammon"), np.zeros(28, np.int8)
    state[[3, 27]] = 1, 14
    state[0] = -(rear == 1)
    state[26 - rear] = -15 - state[0]
    session.set_up(session.game.notation.write_position(state) + " 65")
    finish(session)
    assert describe_result(session, session.record) == result


def test_a_bad_position_leaves_the_game_as_it_was():
    session = session_for("tictactoe", first=True)
    session.play(Ply(session.decision, 0))
    for text in "XXXOO....", "XXXXXXXXX", "nonsense":
        with pytest.raises(tdgame.InputError):
            session.set_up(text)
    assert (session.number, len(session.plies)) == (1, 2)


def test_an_opponent_that_fails_leaves_the_game_as_it_was():
    session = session_for("tictactoe", first=True)
    decision, session.opponent.choose = session.decision, lambda moves, rng: 1 / 0
    with pytest.raises(ZeroDivisionError):
        session.play(Ply(decision, 0))
    assert (session.plies, session.decision) == ([], decision)


def test_either_side_may_win_the_opening_roll_which_is_never_a_double():
    openings = []
    for seed in range(60):
        session = session_for("backgammon", seed=seed)
        openings.append(session.plies[0].decision if session.plies else session.decision)
    assert 15 < sum(opening.yours for opening in openings) < 45
    assert all(len(set(opening.dice)) == 2 for opening in openings)


def test_without_dice_the_players_take_turns_to_start():
    session, starts = session_for("tictactoe"), []
    for _ in range(4):
        starts.append(len(session.plies))
        session.rematch()
    assert starts in ([0, 1, 0, 1], [1, 0, 1, 0])


def test_a_game_that_reaches_its_cap_scores_nothing(monkeypatch):
    monkeypatch.setattr(find_game("backgammon"), "max_turns", 5)
    session = session_for("backgammon")
    finish(session)
    assert (len(session.plies), session.score) == (5, Score(draws=1))


def test_earlier_games_are_kept_with_their_moves_and_results():
    session = session_for("tictactoe")
    finish(session)
    plies, outcome = session.plies.copy(), session.outcome
    session.rematch()
    first, second = session.records
    assert (first.number, first.plies, first.outcome) == (1, plies, outcome)
    assert (second.number, second.outcome) == (2, None)


@pytest.mark.parametrize("game", ["tictactoe", "nannon", "backgammon"])
def test_a_history_rebuilds_the_session_without_asking_the_opponent(game):
    session, other = session_for(game, seed=None), session_for(game)
    finish(session)
    session.set_up("start")
    session.play(Ply(session.decision, 0))
    other.opponent.choose = None
    other.replay(json.loads(json.dumps(session.history())))
    assert (other.history(), other.score) == (session.history(), session.score)
    assert (str(other.decision), rolls(other)) == (str(session.decision), rolls(session))


@pytest.mark.parametrize("games", [None, [], [7], [{"set_up": None, "moves": ["5", "5"]}]])
def test_a_bad_history_changes_nothing(games):
    session = session_for("tictactoe")
    before = session.history()
    with pytest.raises(tdgame.InputError):
        session.replay({"seed": "1", "first": True, "games": games})
    assert session.history() == before
