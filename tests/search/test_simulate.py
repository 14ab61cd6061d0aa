import numpy as np

import tdgame
from tdgame.plugins.registry import find_game
from tdgame.search.simulate import fair_dice, from_start, simulate


def test_random_tictactoe_has_its_known_odds():
    game, rng, games = find_game("tictactoe"), np.random.default_rng(0), 20_000
    wins = np.zeros(2)
    policies = [lambda moves, *_: moves.random(rng)]
    for turn in simulate(game, from_start(game, games), policies, fair_dice(rng)):
        wins += np.bincount(turn.seats[turn.played.outcome == 0], minlength=2)
    assert np.abs(wins / games - [737 / 1260, 121 / 420]).max() < 0.012


def test_each_policy_moves_only_for_its_own_seats_from_any_start():
    game, rng = find_game("tictactoe"), np.random.default_rng(0)
    starts = np.array([game.notation.read_position(p).state for p in ("X........", "XX.OO....")])
    seating, asked = np.array([[0, 1], [1, 0]]), []

    def policy(index):
        def first_move(moves, games, turn):
            asked.extend((int(number), turn, index) for number in games)
            return moves.first[:-1]

        return first_move

    turns = list(simulate(game, starts, [policy(0), policy(1)], fair_dice(rng), seating))
    assert all(index == seating[number, turn % 2] for number, turn, index in asked)
    assert [entry for entry in asked if entry[0] == 1] == [(1, 0, 1)]  # it wins at once
    assert turns[-1].played.outcome != tdgame.ONGOING
