import numpy as np
import pytest

import tdgame
from tdgame.api.play import find_tutor
from tdgame.plugins.registry import find_game
from tdgame.search.evaluator import SearchOptions
from tdgame.session.ply import Decision, Ply
from tdgame.session.tutor import Tutor
from tdgame.terminal.wording import describe_verdict


class Exact(tdgame.Evaluator):
    def values(self, states):
        return tdgame.load("perfect", self.game).solver.value(states)


def decision(game, line):
    game = find_game(game)
    state, roll, *_ = game.notation.read_line(line)
    return Decision(game, state, roll or 0, True)


@pytest.fixture(scope="module")
def tutor():
    return Tutor(Exact(find_game("tictactoe"), SearchOptions()))


@pytest.mark.parametrize(
    ("move", "loss", "text"),
    [
        ("3", 0, "Best move."),
        ("6", 1, "Blunder: 3 would have won at once."),  # blocks, and only draws
        ("9", 2, "Blunder: 3 would have won at once."),
    ],
)
def test_a_move_costs_the_difference_to_the_best(tutor, move, loss, text):
    verdict = tutor.verdict(decision("tictactoe", "XX.OO....").read(move))
    assert (verdict.loss, describe_verdict(verdict)) == (pytest.approx(loss, abs=1e-4), text)


def test_a_move_as_good_as_the_best_costs_nothing(tutor):
    start = decision("tictactoe", ".........")
    assert {tutor.verdict(Ply(start, row)).grade for row in range(9)} == {"best"}


def test_the_error_rate_leaves_out_forced_moves_and_the_opponents(tutor):
    won = decision("tictactoe", "XX.OO....")
    theirs = Decision(won.game, won.state, 0, False)
    last = decision("tictactoe", "XOXXOOOX.")
    review = tutor.review(
        [won.read("6"), theirs.read("9"), won.read("3"), won.read("9"), Ply(last, 0)]
    )
    assert review.error_rate == pytest.approx(1000)
    assert review.worst() == [3, 0]


def test_the_hint_for_an_opening_31_is_the_five_point():
    tutor = Tutor(tdgame.load("pretrained", "backgammon"))
    best = tutor.hints(decision("backgammon", "4HPwATDgc/ABMA 31"))[0]
    assert best.ply.name == "8/5 6/5"
    assert sum(best.chances.values()) == pytest.approx(1, abs=1e-4)


def test_a_move_that_search_would_drop_is_judged_at_the_full_depth():
    adviser, opening = tdgame.load("pretrained:depth=1", "backgammon"), "4HPwATDgc/ABMA 31"
    ply = decision("backgammon", opening).read("6/2")
    # One level of search, written out: the opponent's best reply to each roll.
    shallow, game = tdgame.load("pretrained", "backgammon"), adviser.game
    replies = game.rules.expand_all_rolls(ply.after[np.newaxis])
    values = shallow.score(replies, None).values
    expected = -game.odds @ values[replies.best(values)]
    assert Tutor(adviser).verdict(ply).played.value == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(
    ("game", "line", "move", "text"),
    [
        ("connect-four", "." * 17 + "X.....XXO....OOO..X.OXO.X", "2", "win at once. Best was 5."),
        ("connect-four", "." * 18 + "X.....XO..O..XO..XXOXO.O", "5", "3 would have won at once."),
        ("tictactoe", "XO..X....", "3", "win at once. Best was 9."),  # lost either way
        ("tictactoe", "X.XOX..OO", "2", None),  # one of two wins
        ("tictactoe", "X.XOX...O", "2", None),  # every move loses in one
        # The second die would bear off the last checker of a game that cannot be lost.
        (
            "backgammon",
            "XGID=-A--A----------------n----:0:0:1:41:0:0:0:0:10",
            "4/3/off",
            "won at once.",
        ),
    ],
)
def test_missing_a_win_in_one_or_allowing_a_loss_in_one_is_a_blunder(game, line, move, text):
    tutor = find_tutor(tdgame.load("random", game))
    ply = decision(game, line).read(move)
    verdict = tutor.verdict(ply)
    assert verdict.grade == ("blunder" if text else "best")
    assert describe_verdict(verdict).endswith(text or "Best move.")
    assert tutor.review([ply]).worst() == [0] * bool(text)


@pytest.mark.parametrize(
    ("game", "line"),
    [("connect-four", "." * 24 + "X......O...OX.XO.."), ("backgammon", "start 43")],
)
def test_the_tutor_and_hint_use_one_search_and_name_it(game, line):
    tutor, hint = find_tutor(tdgame.load("random", game)), tdgame.hint(game, line)
    hints = tutor.hints(decision(game, line))
    assert [(h.ply.name, round(h.value, 3)) for h in hints] == [
        (m.move, round(m.value, 3)) for m in hint.moves[:5]
    ]
    assert hint.agent == tutor.name
    assert tdgame.hint(game, line, agent=hint.agent) == hint
