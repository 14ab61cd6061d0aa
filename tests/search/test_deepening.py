"""Nodes and time in games with dice."""

import numpy as np
import pytest

import tdgame
from tdgame.search.evaluator import SearchOptions


def counted(options):
    """Return nannon's player, and the list of its batches' sizes."""
    inner, sizes = tdgame.load("pretrained", "nannon"), []

    class Counted(tdgame.Evaluator):
        def chances(self, states):
            sizes.append(len(states))
            return inner.chances(states)

    return Counted(inner.game, options), sizes


def test_nodes_buy_the_deepest_level_that_they_finish():
    spent, deepest = 0, None
    for depth in range(4):
        player, sizes = counted(SearchOptions(depth=depth))
        moves = player.game.rules.moves(player.game.start, 2)
        shallower, deepest = deepest, player.score(moves, None).values
        spent += sum(sizes)
        for nodes, expected in [(spent, deepest), (spent - 1, shallower)][: 1 + bool(depth)]:
            player, sizes = counted(SearchOptions(nodes=nodes))
            assert player.score(moves, None).values == pytest.approx(expected, abs=1e-6)
            assert sum(sizes) <= nodes
            assert player.choose(moves, None) == expected.argmax()
    assert not np.allclose(shallower, deepest, atol=1e-6)


@pytest.mark.parametrize("roll", [None, "31"])
def test_nodes_deepen_advice_under_the_cube(roll):
    def advice(search):
        found = tdgame.hint(
            "backgammon", "4HPwATDgc/ABMA:cAkAAAAAAAAA", roll, f"pretrained:{search}"
        )
        return found.moves[0].value if roll else found.cube.no_double

    assert advice("nodes=1") == pytest.approx(advice("depth=0"), abs=1e-5)
    deeper = advice("nodes=900")
    assert deeper == pytest.approx(advice("depth=1"), abs=1e-5)
    assert deeper != pytest.approx(advice("depth=0"), abs=1e-5)
