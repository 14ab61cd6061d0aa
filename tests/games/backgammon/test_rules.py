"""The compiled rules, the features and the endgame."""

import json
from pathlib import Path

import numpy as np
import pytest

import tdgame
from tdgame.core.game import RULED_OUT
from tdgame.games.backgammon import bearoff, rules
from tdgame.plugins.registry import find_game

DATA = Path(__file__).parents[2] / "data"
GAME = find_game("backgammon")


def lines(name):
    return [json.loads(line) for line in (DATA / name).read_text().splitlines()]


def plays_of(line):
    notation = GAME.notation
    state = notation.read_position(line["position"]).state
    moves = GAME.rules.moves(state, notation.read_roll(line["dice"]))
    return sorted(map(notation.write_position, moves.after))


def position(own, their):
    """Each side's checkers by its own points, with 25 for the bar. The rest are off."""
    sides = np.zeros((2, rules.SIZE), np.int8)
    for side, checkers in zip(sides, (own, their), strict=True):
        side[[point + 1 for point in checkers]] = list(checkers.values())
        side[rules.OWN_OFF] = 15 - side.sum()
    return sides[0] - sides[1][::-1]


@pytest.mark.parametrize("case", lines("rules.jsonl"), ids=lambda case: case["case"])
def test_a_hard_case_has_exactly_its_plays(case):
    plays = plays_of(case)
    assert len(plays) == len(set(plays)) == case["plays"]
    assert plays == sorted(case.get("after", plays))


def test_two_thousand_decisions_have_the_plays_that_an_engine_lists():
    for line in lines("engine-moves.jsonl"):
        assert plays_of(line) == sorted(line["loss"])


@pytest.mark.parametrize(
    ("their", "points"),
    [({6: 14}, 1), ({6: 14, 18: 1}, 2), ({6: 14, 19: 1}, 3), ({6: 14, 25: 1}, 3), ({25: 1}, 1)],
)
def test_the_last_checker_off_scores_by_where_the_loser_stands(their, points):
    moves = GAME.rules.moves(position({1: 1}, their), GAME.notation.read_roll("21"))
    assert GAME.points[moves.outcome].tolist() == [points]


@pytest.mark.parametrize(
    ("distance", "shots"),
    [
        (1, 11),
        (2, 12),
        (3, 14),
        (4, 15),
        (5, 15),
        (6, 17),
        (7, 6),
        (8, 6),
        (9, 5),
        (11, 2),
        (12, 3),
    ],
)
def test_the_shots_at_a_blot_are_those_of_the_beginners_table(distance, shots):
    state = position({24: 1}, {1 + distance: 1})
    assert GAME.rules.inputs(state[np.newaxis])[0, rules.SIZE] == shots


def test_a_checker_on_the_bar_must_enter_before_it_hits():
    # Only the 6 point is open, and the blot is one pip beyond it: 6-1 hits.
    state = position({25: 1}, {1: 2, 2: 2, 3: 2, 4: 2, 5: 2, 7: 1})
    assert GAME.rules.inputs(state[np.newaxis])[0, rules.SIZE] == 2


@pytest.mark.parametrize(
    ("own", "their", "wins"),
    [
        ({2: 2}, {1: 1}, 26 / 36),  # any 1 misses, except 1-1
        ({6: 1}, {1: 1}, 27 / 36),
        ({5: 1, 2: 1}, {1: 2}, 19 / 36),
        ({1: 4}, {1: 4}, 31 / 36),  # lost only to a double that follows none
        ({1: 14}, {1: 2}, 0),
        ({1: 9}, {6: 15}, 1),  # and no gammon
    ],
)
def test_the_last_rolls_have_the_chances_that_players_count(own, their, wins):
    chances = np.full((1, 6), np.nan, np.float32)
    GAME.correct(position(own, their)[np.newaxis], chances)
    assert chances[0] == pytest.approx([0, 0, wins, 1 - wins, 0, 0], abs=1e-6)


@pytest.mark.parametrize(("own", "their"), [({6: 15}, {1: 8}), ({1: 2}, {6: 15}), ({7: 1}, {1: 1})])
def test_other_positions_keep_the_networks_estimate(own, their):
    chances = np.full((1, 6), np.nan, np.float32)
    GAME.correct(position(own, their)[np.newaxis], chances)
    assert np.isnan(chances).all()


@pytest.mark.parametrize(("own", "rolls"), [({6: 15}, 12.266), ({1: 15}, 6.980), ({6: 1}, 1.25)])
def test_a_bear_off_takes_the_published_number_of_rolls(own, rolls):
    table = bearoff._table()
    row = table.rows[bearoff.code_of(position(own, {6: 15}), 1)]
    assert table.mean[row] == pytest.approx(rolls, abs=1e-3)
    assert table.at_least[row, 1:].sum() == pytest.approx(rolls, abs=1e-3)


@pytest.mark.parametrize("depth", [0, 1])
def test_a_play_that_is_ruled_out_keeps_a_true_value_below_the_best(depth):
    moves = GAME.rules.moves(position({4: 2, 3: 1, 2: 4, 1: 1}, {13: 1, 8: 7, 6: 7}), roll=1)
    ruled_out = GAME.tie_breaks(moves) < RULED_OUT / 2
    values, chances = tdgame.load("pretrained", GAME, depth=depth).score(moves, None)
    assert values[ruled_out].max() < values.max()
    assert values == pytest.approx(chances @ GAME.points, abs=0.1)


def test_no_play_that_is_ruled_out_beats_the_others_in_a_solved_game():
    perfect, rng = tdgame.load("perfect", "hypergammon-2"), np.random.default_rng(0)
    game, ruled_out = perfect.game, 0
    states = np.tile(game.start, (2000, 1))
    while len(states):
        moves = game.rules.expand(states, rng.integers(len(game.rolls), size=len(states)))
        values, is_out = perfect.score(moves, None).values, game.tie_breaks(moves) < RULED_OUT / 2
        best, best_left = moves.best(values), moves.best(np.where(is_out, -9, values))
        assert values[best_left] == pytest.approx(values[best], abs=1e-4)
        states, ruled_out = moves.after[best[moves.outcome[best] < 0]], ruled_out + is_out.sum()
    assert ruled_out > 100


def test_the_last_checker_comes_off_past_an_opponent_in_the_home_board():
    moves = GAME.rules.expand_all_rolls(position({6: 1}, {24: 3, 22: 2, 6: 10})[np.newaxis])
    best = tdgame.load("pretrained", GAME).choose(moves, None)
    can_win = np.maximum.reduceat(moves.outcome, moves.first[:-1]) >= 0
    assert can_win.any()
    assert (moves.outcome[best][can_win] >= 0).all()


# What a club player would play without thinking, where self-play rarely goes.
@pytest.mark.parametrize(
    ("own", "their", "roll", "play"),
    [
        ({3: 2, 2: 2, 1: 1}, {6: 6, 5: 6}, "21", "2/off 1/off"),  # the game is won
        ({6: 5, 5: 4, 3: 3, 1: 1}, {1: 2}, "31", "3/off 1/off"),  # or lost
        ({6: 1, 4: 1, 3: 1, 1: 1}, {4: 1, 3: 2}, "21", "4/2 1/off"),
        ({7: 1, 6: 5, 5: 4, 4: 3, 2: 2}, {1: 2}, "41", "7/6 4/off"),  # saving the gammon
        ({22: 1, 20: 1, 6: 5, 5: 4, 4: 4}, {1: 2}, "42", "22/18 20/18"),  # and the backgammon
        ({6: 15}, {6: 15}, "66", "6/off(4)"),
        ({5: 1, 4: 1}, {11: 1, 6: 8, 5: 6}, "41", "5/off"),
        ({5: 4, 4: 4, 2: 1, 1: 6}, {3: 7, 2: 6}, "32", "5/off"),
        ({6: 2, 3: 3, 2: 2, 1: 5}, {4: 1, 2: 5, 1: 8}, "32", "3/off 2/off"),
        ({4: 2, 3: 1, 2: 4, 1: 1}, {13: 1, 10: 1, 8: 5, 6: 4, 3: 4}, "21", "2/off 1/off"),
    ],
)
def test_the_shipped_player_makes_the_obvious_play(own, their, roll, play):
    state, roll = position(own, their), GAME.notation.read_roll(roll)
    moves = GAME.rules.moves(state, roll)
    row = tdgame.load("pretrained", GAME).choose(moves, None)[0]
    assert GAME.notation.write_move(state, roll, moves.after[row]) == play


@pytest.mark.parametrize("depth", [0, 1])
@pytest.mark.parametrize("front", [2, 4, 6, 8])
def test_the_shipped_player_keeps_a_full_prime_while_it_has_spare_checkers(front, depth):
    prime = dict.fromkeys(range(front, front + 6), 2)
    state = position(prime | {front + 12: 3}, {26 - front: 1, 2: 4, 1: 5})
    moves = GAME.rules.expand_all_rolls(state[np.newaxis])
    player = tdgame.load("pretrained", GAME, depth=depth)
    own = -moves.after[player.choose(moves, None), ::-1]
    pairs = np.lib.stride_tricks.sliding_window_view(own[:, 2:26] >= 2, 6, axis=1)
    assert pairs.all(axis=2).any(axis=1).all()
