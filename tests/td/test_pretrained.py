"""The shipped players, also where self-play rarely goes."""

from pathlib import Path

import pytest

import tdgame
from tdgame.agents import pretrained
from tdgame.core import registry

BUILT_IN = [
    name
    for name, point in registry.installed(registry.GAMES).items()
    if point.module.startswith("tdgame.")
]


@pytest.mark.parametrize("game", BUILT_IN)
def test_every_built_in_game_has_a_player_that_beats_random(game):
    result = tdgame.evaluate(game, "pretrained", against="random", games=400, seed=0)
    assert (result.value if result.exact else result.interval[0]) > 0.1


def test_the_models_take_ten_megabytes_at_most():
    files = Path(pretrained.__file__).parent.glob("*.safetensors")
    assert 0 < sum(file.stat().st_size for file in files) <= 10**7
