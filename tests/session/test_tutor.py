import numpy as np
import pytest

import tdgame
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
    state, roll, _ = game.notation.read_line(line)
    return Decision(game, state, roll or 0, True)


@pytest.fixture(scope="module")
def tutor():
    return Tutor(Exact(find_game("tictactoe"), SearchOptions()))


@pytest.mark.parametrize(
    ("move", "text"),
    [
        ("3", "Best move."),
        ("6", "Blunder: it costs 1.000. Best was 3."),  # blocks, and only draws
        ("9", "Blunder: it costs 2.000. Best was 3."),
    ],
)
def test_a_move_costs_the_difference_to_the_best(tutor, move, text):
    assert describe_verdict(tutor.verdict(decision("tictactoe", "XX.OO....").read(move))) == text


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
