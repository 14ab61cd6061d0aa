from functools import cache

import numpy as np
import pytest

import tdgame
from tdgame.core.game import ONGOING
from tdgame.cube.rules import OWN, THEIRS, Cube
from tdgame.plugins.registry import find_game
from tdgame.search.simulate import sample_states

GAME = find_game("hypergammon-2")
CUBES = Cube(2, OWN), Cube(), Cube(jacoby=True), Cube(2, THEIRS)


def advice(game, state, cube, roll=None, agent="perfect"):
    return tdgame.hint(game, game.notation.write_id(state, cube, roll), agent=agent)


@cache
def by_recursion(cells, cube):
    """Return the points to expect in a race, without a double and with the best cube action."""
    state = np.array(cells, np.int8)

    def after_a_roll(cube):
        total = 0
        for roll, odds in enumerate(GAME.odds):
            moves = GAME.rules.moves(state, roll)
            total += odds * max(
                -by_recursion(tuple(after.tolist()), cube.flipped())[1]
                if outcome == ONGOING
                else cube.points(GAME.points[outcome])
                for after, outcome in zip(moves.after, moves.outcome, strict=True)
            )
        return total

    no_double = after_a_roll(cube)
    doubled = min(after_a_roll(cube.doubled()), cube.value) if cube.may_double else -np.inf
    return no_double, max(no_double, doubled)


@pytest.mark.parametrize("cube", CUBES)
@pytest.mark.parametrize("board", ["-----AA-----------aa------", "----A----A------a------a--"])
def test_a_race_has_the_equity_that_plain_recursion_gives(board, cube):
    state = GAME.notation.read_position(f"XGID={board}:0:0:1:00:0:0:0:0:10").state
    found, expected = advice(GAME, state, cube).cube, by_recursion(tuple(state.tolist()), cube)
    assert (found.no_double, found.value) == pytest.approx(
        np.divide(expected, cube.value), abs=1e-5
    )


@pytest.mark.parametrize("cube", CUBES)
def test_a_players_equity_is_the_mean_over_the_rolls_of_the_best_move(cube):
    blocked = GAME.notation.read_position("AIABAAADAAAAAA").state  # neither side can play 55
    for state in blocked, *sample_states(GAME)[::400]:
        best = [advice(GAME, state, cube, roll).moves[0].value for roll in range(21)]
        assert advice(GAME, state, cube).cube.no_double == pytest.approx(GAME.odds @ best, abs=1e-4)


def test_the_shipped_player_handles_the_cube_nearly_perfectly():
    states = sample_states(GAME)[::10]
    lines = [GAME.notation.write_id(state, Cube()) for state in states]
    exact, own = (tdgame.hints(GAME, lines, agent=a) for a in ("perfect", "pretrained:depth=2"))
    losses = [
        truth.cube.doubler_loss(hint.cube.doubles) + truth.cube.taker_loss(hint.cube.takes)
        for truth, hint in zip(exact, own, strict=True)
    ]
    assert np.mean(losses) < 0.002


@pytest.mark.parametrize(
    ("game", "cube", "why"),
    [("hypergammon-2", Cube(length=3), "match score"), ("backgammon", Cube(), "too (large|many)")],
)
def test_perfect_refuses_where_it_cannot_be_exact(game, cube, why):
    game = find_game(game)
    with pytest.raises(tdgame.InputError, match=why):
        advice(game, game.start, cube)
