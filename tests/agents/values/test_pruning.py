import json
from pathlib import Path

import numpy as np
import pytest

import tdgame
from tdgame.agents.values import pruning
from tdgame.agents.values.network import Network
from tdgame.search import expectimax

LINES = (Path(__file__).parents[2] / "data" / "engine-moves.jsonl").read_text().splitlines()


def recall_and_share_kept(player, keep):
    """How often the main network's best move survives pruning, and how many moves do."""
    game, decisions = player.game, [json.loads(line) for line in LINES]
    states = np.array([game.notation.read_position(d["position"]).state for d in decisions])
    moves = game.rules.expand(states, [game.notation.read_roll(d["dice"]) for d in decisions])
    values, _ = expectimax.evaluate_moves(player.value, moves, 0)
    kept, rows = pruning.shortlist(player.value.pruner, game, moves, keep)
    lost = values[moves.best(values)] - np.maximum.reduceat(values[rows], kept.first[:-1])
    return (lost < 0.001).mean(), len(rows) / len(values)


@pytest.mark.parametrize(
    ("keep", "least"), [(pruning.FOR_LEARNING, 0.95), (pruning.FOR_PLAY, 0.98)]
)
def test_the_shipped_pruning_network_keeps_the_best_move_among_few(keep, least):
    recall, share = recall_and_share_kept(tdgame.load("pretrained", "backgammon"), keep)
    assert recall > least
    assert share < 0.25


def test_a_short_run_teaches_the_pruning_network():
    player = tdgame.train("backgammon", layers="32", episodes=3000, seed=0, workers=1)
    taught, _ = recall_and_share_kept(player, pruning.FOR_LEARNING)
    player.value.pruner = Network(player.value.pruner.knots, pruning.HIDDEN, 1)
    untaught, _ = recall_and_share_kept(player, pruning.FOR_LEARNING)
    assert untaught < 0.6 and taught > 0.8
