import json
import sys
from pathlib import Path

import numpy as np
import pytest

import tdgame

LINES = (Path(__file__).parents[1] / "data" / "engine-moves.jsonl").read_text().splitlines()[:200]


@pytest.mark.parametrize(("name", "module"), [("gnubg", "gnubg_nn"), ("sage", "bgsage")])
def test_a_peer_plays_and_values_as_a_strong_engine_does(name, module):
    pytest.importorskip(module, reason="needs the extra `peers`")
    peer, chosen, ranked_first, misjudged = tdgame.load(name, "backgammon"), [], [], []
    notation = peer.game.notation
    for line in map(json.loads, LINES):
        state = notation.read_position(line["position"]).state
        moves = peer.game.rules.moves(state, notation.read_roll(line["dice"]))
        losses = [line["loss"][notation.write_position(after)] for after in moves.after]
        values = peer.score(moves, None).values
        chosen.append(losses[peer.choose(moves, None)[0]])
        ranked_first.append(losses[values.argmax()])
        misjudged.append(abs(values.max() - line["equity"]))
    assert max(np.mean(chosen), np.mean(ranked_first)) < 0.01
    assert np.mean(misjudged) < 0.05


def test_a_missing_peer_says_how_to_install_it(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "gnubg_nn", None)
    result = cli("tournament", "backgammon", "gnubg", "random")
    assert (result.exit_code, 'pip install ".[peers]"' in result.stderr) == (2, True)


def test_a_peer_refuses_a_game_that_it_does_not_know():
    with pytest.raises(tdgame.InputError, match="plays backgammon and nackgammon, not nannon"):
        tdgame.load("sage", "nannon")
