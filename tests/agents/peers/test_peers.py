import json
import sys
from pathlib import Path

import numpy as np
import pytest

import tdgame

CLOSED_OUT = "27YPAADg/wcAQA"
LINES = (Path(__file__).parents[2] / "data" / "engine-moves.jsonl").read_text().splitlines()[:200]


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


@pytest.mark.parametrize("depth", [0, 1])
def test_sage_advises_the_move_that_it_plays(depth):
    pytest.importorskip("bgsage", reason="needs the extra `peers`")
    sage = tdgame.load("sage", "backgammon", depth=depth)
    notation = sage.game.notation
    # Two that its route for a lone position ranks otherwise, and a closed board.
    for position, dice in ("d9sGAEC77Q4AAA", "62"), ("4IBt2wDbtgMAAw", "22"), (CLOSED_OUT, "31"):
        state = notation.read_position(position).state
        moves = sage.game.rules.moves(state, notation.read_roll(dice))
        assert sage.score(moves, None).values.argmax() == sage.choose(moves, None)[0]


def test_sage_values_a_lone_position_without_a_cube():
    pytest.importorskip("bgsage", reason="needs the extra `peers`")
    sage = tdgame.load("sage:depth=1", "backgammon")
    moves = sage.game.rules.moves(sage.game.start, sage.game.notation.read_roll("31"))
    # Its cubeless search of a whole roll is the reference. It searches the best two plays.
    together, alone = (sage.score(m, None).values for m in (moves, moves._replace(states=None)))
    searched = np.argsort(-together)[:2]
    assert alone[searched] == pytest.approx(together[searched], abs=1e-5)


def test_a_missing_peer_says_how_to_install_it(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "gnubg_nn", None)
    result = cli("tournament", "backgammon", "gnubg", "random")
    assert (result.exit_code, 'pip install ".[peers]"' in result.stderr) == (2, True)


def test_a_peer_refuses_a_game_that_it_does_not_know():
    with pytest.raises(tdgame.InputError, match="plays backgammon and nackgammon, not nannon"):
        tdgame.load("sage", "nannon")


@pytest.mark.parametrize(("name", "module"), [("gnubg", "gnubg_nn"), ("sage", "bgsage")])
@pytest.mark.parametrize(
    ("board", "score", "action"),
    [
        ("-b----E-C---eE---c-e----B-", "0:0:0:0", "no double"),
        ("cBBBBBB-C-----------bbbcc-", "0:0:0:0", "too good"),
        ("cBBBBBB-C-----------bbbcc-", "0:0:1:0", "double, pass"),  # the Jacoby rule
        ("-b----E-C---eE---c-e----B-", "2:4:0:5", "double, take"),
    ],
)
def test_an_engine_judges_the_cube_at_the_right_score(name, module, board, score, action):
    pytest.importorskip(module)
    position = f"XGID={board}:0:0:1:00:{score}:10"
    assert tdgame.hint("backgammon", position, agent=name).cube.action == action
