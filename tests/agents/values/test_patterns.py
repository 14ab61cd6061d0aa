import numpy as np
import pytest

import tdgame
from tdgame.agents.values.encoding import knots_for, mark_knots
from tdgame.agents.values.network import Network
from tdgame.agents.values.patterns import find_patterns
from tdgame.plugins.registry import find_game
from tdgame.search.simulate import sample_states
from tdgame.storage.model import Model

KNOTS = mark_knots([(-1, 0, 1)] * 18 + [(1,), (-1, 0)])
LAYOUT = np.array([[0, 0, 1, 2], [0, 19, 18, 17], [5, 4, 9, -1]], np.int16)


def positions(count):
    rng = np.random.default_rng(0)
    cells = np.tile(rng.integers(-1, 2, len(KNOTS), np.int8), (count, 1))
    for row in range(count):
        cells[row:, rng.integers(len(KNOTS), size=1 + 9 * (row % 7 == 0))] = rng.integers(-1, 2)
    cells[:, 18], cells[:, 19] = 1, cells[:, 19].clip(max=0)
    return cells


def plain_rows(cells):
    digits = cells + 1
    first, second = digits[:, [0, 1, 2]] @ [1, 3, 9], digits[:, [19, 18, 17]] @ [1, 3, 9]
    return np.column_stack([first, second, 27 + digits[:, [4, 9]] @ [1, 3]])


def adding_network():
    """Its output is 100, and the first number of each of the position's embeddings."""
    network = Network(KNOTS, (16,), 1, layout=LAYOUT)
    network.layers[0][-1, 0], network.layers[1][0, 0] = 100, 1
    network.changed()
    return network


def test_a_positions_embeddings_are_added_to_the_first_units():
    network, cells = adding_network(), positions(200)
    embeddings = network.patterns.embeddings
    embeddings[:] = np.random.default_rng(1).normal(size=(27 + 9, 16))
    expected = 100 + embeddings[plain_rows(cells), 0].sum(axis=1)
    np.testing.assert_allclose(network.predict(cells)[:, 0], expected, atol=1e-4)


def test_only_a_positions_own_embeddings_move_and_towards_its_target():
    network, cells = adding_network(), positions(1)
    network.gradient(cells, np.array([[103]], np.float32), rate=0.25)
    moved = network.patterns.embeddings[:, 0]
    assert set(np.flatnonzero(moved)) == set(plain_rows(cells)[0])
    assert moved[plain_rows(cells)[0, 2]] == pytest.approx(0.25, rel=1e-3)  # Adagrad's first step


@pytest.mark.parametrize(("name", "corners"), [("othello", 4), ("connect-four", 2)])
def test_a_symmetric_position_has_the_same_embeddings_somewhere(name, corners):
    game = find_game(name)
    layout, first = find_patterns(game, knots_for(game)), game.grid_inputs[0, 0]
    table = next(
        row[0]
        for row in layout
        if {first, first + 1, first + game.grid_inputs.shape[1]} <= {*row[1:]}
    )
    sharing = layout[layout[:, 0] == table, 1:]
    assert len(sharing) == corners
    assert set(layout[:, 1:].ravel()) - {-1} == set(game.grid_inputs.ravel())
    states = sample_states(game)[::50]
    seen = [game.rules.inputs(states[:, order]) for order in game.training_symmetries]
    seen = [game.rules.inputs(states), *seen]
    for cells in sharing:
        assert any(np.array_equal(seen[0][:, cells], each[:, sharing[0]]) for each in seen)


def test_a_large_grid_gets_smaller_patterns_and_a_game_without_one_none():
    game = tdgame.train(
        "connect-four", options={"rows": 12, "columns": 12}, episodes=2, workers=1
    ).game
    assert find_patterns(game, knots_for(game)).shape[1] == 1 + 6
    game = find_game("backgammon")
    assert not len(find_patterns(game, knots_for(game)))


def test_patterns_teach_othello_more_in_the_same_games():
    plan = {"layers": "32-16", "episodes": 10_000, "seed": 0, "workers": 1}
    plain, patterned = (tdgame.train("othello", patterns=p, **plan) for p in ("no", "yes"))
    assert tdgame.evaluate("othello", patterned, against=plain, games=400, seed=0).value > 0.3


@pytest.mark.parametrize("cell", [70, 69, -2])  # too high, one with gaps, and too low
def test_a_layout_that_does_not_fit_is_refused(cell, tmp_path):
    tdgame.train("connect-four", episodes=2, workers=1, out=(file := tmp_path / "m.safetensors"))
    model = Model.read(file)
    model.tensors["value.patterns"] = model.tensors["value.patterns"].copy()
    model.tensors["value.patterns"][0, 1] = cell
    model.write(file)
    with pytest.raises(tdgame.InputError, match="damaged"):
        tdgame.load(file)
