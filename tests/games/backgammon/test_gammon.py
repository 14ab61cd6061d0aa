"""Saving the gammon, against plain recursion over the rules."""

from functools import cache

import numpy as np
import pytest

import tdgame
from tdgame.core.game import RULED_OUT
from tdgame.games.backgammon.game import starting_position
from tdgame.games.backgammon.rules import OWN_OFF, THEIR_OFF
from tdgame.plugins.registry import find_game

GAME = find_game("backgammon")


def race(own, aces):
    """The opponent has only some checkers on its ace point."""
    state = starting_position(own).clip(0)
    state[25], state[THEIR_OFF] = -aces, aces - 15
    return state


@cache
def within(board, rolls):
    """The chance that best play bears a checker off in so many rolls."""
    state = np.frombuffer(board, np.int8)
    if state[OWN_OFF] or not rolls:
        return float(state[OWN_OFF] > 0)
    moves = GAME.rules.expand_all_rolls(state[np.newaxis])
    boards = -moves.after[:, ::-1]
    values = (
        boards[:, OWN_OFF] > 0 if rolls == 1 else [within(b.tobytes(), rolls - 1) for b in boards]
    )
    return float(np.maximum.reduceat(values, moves.first[:-1]) @ GAME.odds)


def test_the_plays_that_remain_save_as_many_gammons_as_any():
    rng, lost = np.random.default_rng(0), []
    for _ in range(25):
        points = [*rng.integers(7, 13, (outside := rng.integers(2, 5)))]
        points += [*rng.choice([6, 6, 6, 5, 5, *rng.integers(1, 6, 3)], 15 - outside)]
        state = race(dict(zip(*np.unique(points, return_counts=True), strict=True)), aces=6)
        moves = GAME.rules.moves(state, rng.integers(21))
        # Six aces take three rolls, or two with a double in either.
        saves = np.array(
            [
                11 / 36 * within(board, 1) + 25 / 36 * within(board, 2)
                for board in map(bytes, -moves.after[:, ::-1])
            ]
        )
        lost.append(saves.max() - saves[GAME.tie_breaks(moves) > RULED_OUT / 2].min())
    assert max(lost) < 0.005


@pytest.mark.parametrize("depth", [0, 1])
def test_the_shipped_player_brings_checkers_to_the_six_point(depth):
    state = race({12: 2, 10: 1, 9: 1, 7: 1, 6: 3, 4: 3, 3: 2, 2: 2}, aces=6)
    advice = tdgame.hint(
        GAME, GAME.notation.write_position(state), "33", f"pretrained:depth={depth}"
    )
    assert advice.moves[0].move == "12/6(2)"


def test_far_from_home_no_more_than_a_pip_is_wasted():
    state = race({16: 2, 13: 3, 8: 2, 7: 1, 6: 4, 5: 2, 3: 1}, aces=14)
    moves = GAME.rules.expand_all_rolls(state[np.newaxis])
    pips = (-moves.after[:, 19:1:-1]).clip(0) @ np.arange(1, 19)
    chosen = tdgame.load("pretrained", GAME).choose(moves, None)
    assert (pips[chosen] - np.minimum.reduceat(pips, moves.first[:-1])).max() <= 1
