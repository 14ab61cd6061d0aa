"""Proven results, as hints and the tutor show them. BitBully confirms the connect-four lengths."""

import json

import numpy as np
import pytest

import tdgame
from tdgame.api.play import find_opponent, find_tutor
from tdgame.lookup.tasks import find_task
from tdgame.search.evaluator import SearchOptions
from tdgame.session.ply import Decision
from tdgame.session.session import Session
from tdgame.session.tutor import Tutor
from tdgame.terminal.wording import describe_verdict
from tdgame.web.advice import hints_view

WIN_IN_FOUR = "243335424257"


class Undecided(tdgame.Evaluator):
    def values(self, states):
        return np.zeros(len(states))


def decision(game, line):
    game = find_task(game)
    return Decision(game, game.notation.read_line(line).state, 0, True)


def test_a_hint_shows_a_proof_in_python_in_json_and_in_its_table(cli):
    best, *others = tdgame.hint("connect-four", WIN_IN_FOUR).moves
    assert (best.move, best.value, str(best.proven)) == ("6", 1, "wins in 4")
    assert {str(move.proven) for move in others} == {"loses in 1"}
    answer = json.loads(cli("hint", "connect-four", WIN_IN_FOUR, "--json").stdout)
    assert answer["moves"][0]["proven"] == {"result": "win", "in": 4, "text": "wins in 4"}
    assert "wins in 4" in cli("hint", "connect-four", WIN_IN_FOUR).stdout


def test_an_estimate_is_not_called_proven(cli):
    answer = json.loads(cli("hint", "connect-four", "start", "--json").stdout)
    assert [move["proven"] for move in answer["moves"]] == [None] * 7
    assert "proven" not in cli("hint", "connect-four", "start").stdout


@pytest.mark.parametrize(
    ("line", "move", "text"),
    [
        ("X........", "2", "Blunder: it loses in 3. Best was 5, which draws."),
        ("XO.......", "5", "Best move: it wins in 3."),
        ("XO..X...O", "3", "Blunder: it draws. Best was 4, which wins in 2."),
        ("OX.O..X..", "9", "It wins in 3, and 5 wins in 2."),
    ],
)
def test_the_tutor_grades_by_proofs(line, move, text):
    tutor = find_tutor(tdgame.load("random", "tictactoe"))
    verdict = tutor.verdict(decision("tictactoe", line).read(move))
    assert describe_verdict(verdict) == text
    assert verdict.loss == text.startswith("Blunder")


def test_the_page_is_told_whose_proof_it_is():
    tutor = find_tutor(tdgame.load("random", "connect-four"))
    best = hints_view(tutor, decision("connect-four", WIN_IN_FOUR))["hints"][0]
    assert best["proven"] == {"result": "win", "in": 4, "text": "wins in 4", "player": 0}


def test_a_win_that_the_limit_on_turns_now_cuts_off_is_a_draw(countdown):
    game = type(find_task(countdown))()
    game.max_turns = 5  # just enough to win from seven counters
    player = Undecided(game, SearchOptions(nodes=1000))
    session = Session(player, Tutor(player), True, 0)
    assert str(session.tutor.hints(session.decision)[0].proof) == "wins in 3"
    session.play(session.decision.ply(0))
    assert (session.decision.turn, str(session.tutor.hints(session.decision)[0].proof)) == (
        2,
        "wins in 2",
    )
    late = Decision(game, session.decision.state, 0, True, turn=3)
    assert str(session.tutor.hints(late)[0].proof) == "draws"


def test_the_opponent_searches_by_nodes_unless_it_is_told_otherwise():
    game = find_task("connect-four")
    assert find_opponent(game, "pretrained").options.nodes > 1000
    assert find_opponent(game, "pretrained:time=9ms").options == SearchOptions(time=0.009)
    assert find_opponent(game, "pretrained:depth=0").options == SearchOptions()
    assert tdgame.load("pretrained", game).options == SearchOptions()
