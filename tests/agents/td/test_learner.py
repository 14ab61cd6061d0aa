from functools import cache
from multiprocessing import active_children
from pathlib import Path
from typing import ClassVar

import numpy as np
import pytest

import tdgame
from tdgame.agents.td import learner
from tdgame.agents.td.settings import plan
from tdgame.core.run import Budget
from tdgame.plugins.registry import find_game

TICTACTOE = find_game("tictactoe")
GRID = np.arange(9).reshape(3, 3)
LINES = np.vstack([GRID, GRID.T, GRID.diagonal(), GRID[::-1].diagonal()])


@cache
def minimax(board):
    """The value for the player on roll, from rules written apart from the game's."""
    if (np.take(board, LINES).sum(axis=1) == -3).any():
        return -1
    return max((-minimax(after) for after in successors(board)), default=0)


def successors(board):
    for square in np.flatnonzero(np.equal(board, 0)):
        yield tuple(-1 if cell == square else -mark for cell, mark in enumerate(board))


@cache
def unfinished_positions():
    found, layer = [], {(0,) * 9}
    while layer := {b for b in layer if 0 in b and np.take(b, LINES).sum(axis=1).min() > -3}:
        found += sorted(layer)
        layer = {after for board in layer for after in successors(board)}
    return found


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 20))]
)
def test_tictactoe_is_played_perfectly_in_every_legal_position(seed):
    agent, boards = tdgame.train("tictactoe", seed=seed, workers=2), unfinished_positions()
    assert len(boards) == 5478 - 958
    moves = TICTACTOE.rules.expand(np.array(boards, np.int8), np.zeros(len(boards), int))
    played = moves.after[agent.choose(moves, None)].tolist()
    assert [-minimax(tuple(after)) for after in played] == [minimax(board) for board in boards]


@pytest.mark.parametrize("name", ["nannon", "hypergammon-1"])
def test_a_table_comes_close_to_perfect_play(name):
    agent = tdgame.train(name, episodes=500_000, seed=0, workers=2)
    assert tdgame.evaluate(name, agent).value > -0.005


@pytest.mark.parametrize(("name", "workers"), [("backgammon", 1), ("backgammon", 3), ("nannon", 2)])
def test_the_same_seed_gives_the_same_model(name, workers):
    a, b, other = (
        tdgame.train(name, episodes=101, seed=seed, workers=workers).model for seed in (1, 1, 2)
    )
    assert a.run.episodes == 101
    assert all(np.array_equal(a.tensors[key], b.tensors[key]) for key in a.tensors)
    assert not all(np.array_equal(a.tensors[key], other.tensors[key]) for key in a.tensors)


def test_backgammon_is_learned_and_plays_the_same_after_loading(tmp_path):
    agent = tdgame.train("backgammon", episodes=4000, seed=0, workers=2, layers="40-20")
    assert tdgame.evaluate("backgammon", agent, games=200, seed=0).value > 2
    agent.save(tmp_path / "model.safetensors")
    loaded = tdgame.load(tmp_path / "model.safetensors")
    moves = agent.game.rules.expand_all_rolls(agent.game.start[np.newaxis])
    assert (loaded.score(moves, None).values == agent.score(moves, None).values).all()
    assert (loaded.choose(moves, None) == agent.choose(moves, None)).all()


def test_a_game_that_only_skill_makes_large_gets_a_network():
    pig = str(Path(__file__).parents[3] / "examples" / "pig.py")
    agent = tdgame.train(pig, episodes=6000, seed=0, workers=1)
    assert agent.model.settings["layers"] != "table"
    assert agent.values(agent.game.start[np.newaxis])[0] == pytest.approx(0.061186, abs=0.05)


def test_a_game_that_never_ends_is_cut_off():
    class Endless(tdgame.Game):
        start, max_moves, max_turns = np.zeros(1, np.int8), 1, 50
        suggested: ClassVar = {"td": {"episodes": 3}}

        @staticmethod
        def moves(state, roll, after, again):
            after[0] = 1 - state
            return 1

        @staticmethod
        def outcome(state):
            return tdgame.ONGOING

    assert tdgame.train(Endless()).model.run.steps == 3 * 50


@pytest.mark.parametrize("layers", ["0", "2000", "8-8-8-8-8-8-8", "wide", "1e3"])
def test_layers_past_the_limits_are_refused(layers):
    with pytest.raises(tdgame.InputError, match="up to 6 sizes from 1 to 1024"):
        tdgame.train("backgammon", layers=layers)


def documented_defaults():
    """Yield each row of the manual's table, with the least and the most core-seconds it covers."""
    manual = (Path(__file__).parents[3] / "docs" / "training.md").read_text(encoding="utf-8")
    table = manual[manual.index("| Budget, in seconds") :].partition("\n\n")[0].replace(",", "")
    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines()[2:]]
    starts = [int(row[0].removeprefix("from ")) for row in rows[1:]]
    for row, low, high in zip(rows, [1, *starts], [*starts, 10**6], strict=True):
        for seconds in low, high - 1:
            yield seconds, row[1], int(row[2]), float(row[3]), float(row[4])


@pytest.mark.parametrize(
    ("seconds", "layers", "batch", "alpha", "all_rolls"), list(documented_defaults())
)
def test_the_defaults_follow_the_table_in_the_docs(seconds, layers, batch, alpha, all_rolls):
    def defaults(game, budget, workers):
        found, _ = plan(find_game(game), {}, budget, workers)
        return found.layers, found.batch, found.alpha, found.all_rolls

    documented, all_rolls = (layers, batch, alpha), all_rolls * (seconds >= 63)
    assert defaults("backgammon", Budget(seconds / 2, "seconds"), 2) == (*documented, all_rolls)
    assert defaults("backgammon", Budget(seconds * 3000, "episodes"), 8) == (*documented, 0)
    assert defaults("connect-four", Budget(seconds, "seconds"), 1) == (*documented, 0)


def test_processes_train_the_same_model_as_threads_and_leave_none_behind(monkeypatch):
    plan, children = {"episodes": 120, "seed": 1, "workers": 3}, []
    in_threads = tdgame.train("backgammon", **plan).model
    monkeypatch.setattr(learner, "_PROCESSES_FROM", 0)
    in_processes = tdgame.train(
        "backgammon", on_progress=lambda _: children.extend(active_children()), **plan
    ).model
    np.testing.assert_equal(in_processes.tensors, in_threads.tensors)
    assert len(set(children)) == 2
    assert not active_children()


def test_merging_averages_what_the_replicas_have_learned():
    value = tdgame.train("connect-four", episodes=50, seed=0, workers=1).value
    before = [array.copy() for array in value.weights[0]]
    value.merge([[[array + shift for array in before]] for shift in (1, 2, 6)])
    for merged, array in zip(value.weights[0], before, strict=True):
        np.testing.assert_allclose(merged, array + 3, atol=1e-5)
