import json
import random
from functools import cache

import numpy as np
import pytest

import tdgame
from tdgame.cli.wording import describe_evaluation
from tdgame.plugins.registry import find_game


class FirstMove(tdgame.Player):
    def choose(self, moves, rng):
        return moves.first[:-1]


def by_walking_the_tree(game, own_choice):
    """Return the value over both seats of a player who picks own_choice(values of the moves)."""

    @cache
    def value(state, own_turn):
        moves = game.rules.moves(np.frombuffer(state, np.int8).copy(), 0)
        values = [
            value(after.tobytes(), not own_turn)
            if outcome == tdgame.ONGOING
            else float(game.points[outcome]) * (1 if own_turn else -1)
            for after, outcome in zip(moves.after, moves.outcome, strict=True)
        ]
        return own_choice(values) if own_turn else min(values)

    return (value(game.start.tobytes(), True) + value(game.start.tobytes(), False)) / 2


def test_random_is_evaluated_as_the_mixture_that_it_is(cli):
    result = json.loads(cli("evaluate", "tictactoe", "random", "--json").stdout)
    expected = by_walking_the_tree(find_game("tictactoe"), np.mean)
    assert result["value"] == pytest.approx(expected, abs=1e-6)
    assert (result["exact"], result["optimal"]) == (True, 0)


def test_a_player_that_ignores_symmetry_is_evaluated_exactly():
    game = find_game("tictactoe")
    expected = by_walking_the_tree(game, lambda values: values[0])
    assert tdgame.evaluate(game, FirstMove.create(game, {})).value == pytest.approx(expected)


@pytest.mark.parametrize("game", ["tictactoe", "nannon", "hypergammon-1"])
def test_nothing_exploits_perfect(game):
    evaluation = tdgame.evaluate(game, "perfect")
    assert evaluation.exact and evaluation.value == pytest.approx(0, abs=1e-6)
    assert "unbeatable" in describe_evaluation(evaluation)


def test_a_best_response_does_at_least_as_well_as_perfect_play():
    exact = tdgame.evaluate("nannon", "random").value
    low, high = tdgame.evaluate(
        "nannon", "random", against="perfect", games=20_000, seed=0
    ).interval
    assert low - 0.02 < exact < high < 0


def test_players_with_unknown_odds_are_sampled_and_never_called_exact():
    class OwnDice(tdgame.Player):
        dice = random.Random(0)

        def choose(self, moves, rng):
            return np.array(list(map(self.dice.randrange, moves.first[:-1], moves.first[1:])))

    game = find_game("tictactoe")
    for agent in OwnDice.create(game, {}), "mcts:simulations=20":
        evaluation = tdgame.evaluate(game, agent, games=40, seed=0)
        assert (evaluation.exact, evaluation.against) == (False, "perfect")


def test_a_player_too_slow_to_ask_everywhere_is_sampled(monkeypatch):
    monkeypatch.setattr("tdgame.solver.best_response._PYTHON_DECISIONS", 100)
    agent = tdgame.train("tictactoe", "q-learning", episodes=10, seed=0)
    evaluation = tdgame.evaluate("tictactoe", agent, games=10)
    assert (evaluation.exact, evaluation.against) == (False, "perfect")
    assert "too slowly" in evaluation.note


def test_a_slow_sample_is_smaller_unless_its_size_is_given(monkeypatch):
    match = {"task": "tictactoe", "agent": "mcts:simulations=10", "against": "random"}
    assert tdgame.evaluate(**match).games == 1000
    monkeypatch.setattr("tdgame.evaluation.round_robin._SAMPLE_SECONDS", -1)
    assert tdgame.evaluate(**match).games == 10
    assert tdgame.evaluate(**match, games=50).games == 50


def test_a_large_game_is_sampled_against_random(cli):
    result = json.loads(cli("evaluate", "backgammon", "random", "--seed", 1, "--json").stdout)
    assert (result["exact"], result["against"]) == (False, "random")
    assert result["interval"][0] < 0 < result["interval"][1]
