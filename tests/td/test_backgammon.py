"""The compiled rules and the summary cells."""

import json
from pathlib import Path

import numpy as np
import pytest

from tdgame.core.registry import find_game
from tdgame.games.backgammon import rules

DATA = Path(__file__).parents[1] / "data"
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
    assert GAME.rules.summarised(state[np.newaxis])[0, rules.SIZE] == shots


def test_a_checker_on_the_bar_must_enter_before_it_hits():
    # Only the 6 point is open, and the blot is one pip beyond it: 6-1 hits.
    state = position({25: 1}, {1: 2, 2: 2, 3: 2, 4: 2, 5: 2, 7: 1})
    assert GAME.rules.summarised(state[np.newaxis])[0, rules.SIZE] == 2
