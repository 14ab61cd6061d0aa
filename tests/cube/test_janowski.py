"""Against the closed forms in Janowski's "Take-Points in Money Games"."""

import numpy as np
import pytest

from tdgame.cube.janowski import no_double_equities
from tdgame.cube.rules import OWN, THEIRS, Cube
from tdgame.cube.table import Cubes
from tdgame.plugins.registry import find_game

GAME = find_game("backgammon")


def equities(cube, chances, x):
    """Return the equities without a double, and after a double and a take."""
    cubes, estimates = Cubes.of(GAME, [cube]), np.array([[*chances, 0, 0, 0]], np.float32)
    no_double_equities(cubes.tree, cubes.rows, np.array([x], np.float32), estimates)
    return estimates[0, 6:8].tolist()


@pytest.mark.parametrize("seed", range(10))
def test_money_equities_follow_the_formulas(seed):
    rng = np.random.default_rng(seed)
    p, x = rng.uniform(0.35, 0.65), rng.random()
    wins, losses = rng.dirichlet([1, 8, 20], 2)
    chances, win, loss = [*p * wins, *(1 - p) * losses[::-1]], wins @ [3, 2, 1], losses @ [3, 2, 1]
    owned = p * (win + loss + x / 2) - loss
    assert equities(Cube(2, OWN), chances, x)[0] == pytest.approx(owned, abs=2e-3)
    assert equities(Cube(2, THEIRS), chances, x)[0] == pytest.approx(owned - x / 2, abs=2e-3)
    assert equities(Cube(), chances, x)[1] == pytest.approx(2 * owned - x, abs=4e-3)


@pytest.mark.parametrize(("x", "take_point"), [(0, 0.25), (1, 0.2)])
def test_without_gammons_the_take_point_is_a_quarter_dead_and_a_fifth_live(x, take_point):
    chances = [0, 0, 1 - take_point, take_point, 0, 0]
    assert equities(Cube(), chances, x)[1] == pytest.approx(1, abs=2e-3)


def test_at_double_match_point_only_the_chance_to_win_counts():
    chances = [0.1, 0.3, 0.2, 0.4, 0, 0]
    assert equities(Cube(length=1), chances, 0.7)[0] == pytest.approx(0.6 - 0.4)
