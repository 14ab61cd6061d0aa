"""`show`, `list`, and `play` on a single-agent task."""

import io
import json
import sys
from importlib.metadata import EntryPoint

import numpy as np
import pytest

import tdgame
from tdgame.core.console import stdout_console
from tdgame.plugins import registry


def test_show_gives_the_task_the_settings_the_seed_the_counts_and_the_curve(cli):
    cli("train", "Taxi-v4", "--agent", "sarsa:alpha=0.3", "--episodes", 1234, "--seed", 56)
    found, printed = json.loads(cli("show", "trained", "--json").stdout), cli("show", "trained")
    assert [found[key] for key in ("task", "agent", "seed")] == ["Taxi-v4", "sarsa", 56]
    assert found["episodes"] == found["curve"][-1]["episodes"] == 1234
    assert len(found["curve"]) > 50
    assert all(word in printed.stdout for word in ("alpha=0.3", "1,234 episodes", "Drop at R"))


def test_show_takes_a_tasks_name_or_the_name_that_list_gives(cli):
    file = tdgame.train("FrozenLake-v1", steps=10, save=True).file
    tdgame.train("Taxi-v4", steps=10, save=True)
    assert tdgame.show("frozenlake-v1").file == tdgame.show(file.stem).file == file
    assert tdgame.show("tictactoe").model.task == "tictactoe"


@pytest.mark.parametrize(
    ("name", "way_out"),
    [("trained", "tdgame train"), ("pretrained", "--task"), ("sarsa", "list --settings")],
)
def test_show_has_a_way_out_for_a_name_that_is_no_model(cli, name, way_out):
    result = cli("show", name)
    assert result.exit_code == 2
    assert way_out in result.stderr


def test_show_describes_a_games_model_and_draws_its_curve(cli, tmp_path):
    tdgame.train("tictactoe", episodes=500, workers=1, out=tmp_path / "m.safetensors")
    result = cli("show", tmp_path / "m.safetensors", "--plot", tmp_path / "m.svg")
    assert "tictactoe" in result.stdout
    assert "points a game" in (tmp_path / "m.svg").read_text()


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("CliffWalking-v1", {}),
        ("FrozenLake8x8-v1", {"is_slippery": False}),
        ("FrozenLake-v1", {"is_slippery": False, "desc": ["GFF", "HHF", "SFF"]}),
    ],
)
def test_the_arrows_lead_to_the_goal(name, options):
    agent = tdgame.solve(name, options=options).agent
    (chart,) = tdgame.show(agent).maps
    cell = np.unravel_index(agent.task.transitions.starts.argmax(), chart.values.shape)
    moves = {"←": (0, -1), "→": (0, 1), "↑": (-1, 0), "↓": (1, 0)}
    for _ in range(20):
        cell = np.add(cell, moves.get(chart.symbols[cell[0]][cell[1]], 0))
    assert chart.symbols[cell[0]][cell[1]] == "G"


def test_blackjacks_chart_has_each_choice_in_its_place(tmp_path):
    agent = tdgame.train("Blackjack-v1", steps=1)
    table = agent.weights.reshape(32, 11, 2, 2)
    table[...] = [1, 0]
    table[18, 1, 1] = [0, 1]  # hit a soft 18 against an ace
    hard, soft = tdgame.show(agent, plot=tmp_path / "b.png").maps
    (row, column), *others = np.argwhere(np.array(soft.symbols) == "H")
    assert (soft.rows[row], soft.columns[column], others) == ("18", "A", [])
    assert np.all(np.array(hard.symbols) == "S")


@pytest.mark.parametrize("content", [None, b"", b"not a model"])
def test_show_refuses_what_is_not_a_model(cli, tmp_path, content):
    if content is not None:
        (tmp_path / "m.safetensors").write_bytes(content)
    result = cli("show", tmp_path / "m.safetensors")
    assert (result.exit_code, result.stderr.count("\n")) == (2, 1)


def test_list_has_the_games_the_agents_settings_and_the_models(cli):
    files = [tdgame.train("FrozenLake-v1", steps=10, save=True).file for _ in range(2)]
    found = json.loads(cli("list", "--json").stdout)
    agents = {agent["name"]: agent for agent in found["agents"]}
    assert {"tictactoe", "backgammon"} <= {game["name"] for game in found["games"]}
    assert "tdgame/WindyGridworld-v0" in found["tasks"]
    assert agents["q-lambda"]["settings"]["variant"]["default"] == "peng"
    assert {m["file"]: m["trained"] for m in found["models"]} == {
        str(files[0]): False,
        str(files[1]): True,
    }
    assert files[1].stem in cli("list").stdout


def test_a_broken_plugin_is_listed_as_broken_and_breaks_nothing(cli, monkeypatch):
    for group in registry.GAMES, registry.AGENTS:
        point = EntryPoint("faulty", "no_such_module:Thing", group)
        monkeypatch.setitem(registry.installed(group), "faulty", point)
    result = cli("list")
    assert result.exit_code == 0
    assert [line.split()[1] for line in result.stdout.splitlines() if "  faulty" in line] == [
        "Broken:"
    ] * 2
    assert "backgammon" in result.stdout


def test_play_replays_an_episode(cli):
    lines = cli("play", "CliffWalking-v1", "perfect").stdout.splitlines()
    assert sum(line.startswith("step ") for line in lines) == 13
    assert lines[-1].startswith("A return of -13 in 13 steps")


def test_a_replay_that_would_loop_for_ever_stops_and_says_why(cli):
    cli("train", "CliffWalking-v1", "--steps", 1)
    assert "cap on steps" in cli("play", "CliffWalking-v1").stdout.splitlines()[-1]


def test_a_seed_repeats_a_replay_of_a_task_with_no_text_picture(cli):
    one, other = (cli("play", "CartPole-v1", "random", "--seed", 1).stdout for _ in range(2))
    assert one == other
    assert "step 1: saw [" in one


def test_arrows_and_greek_letters_stay_readable_in_a_windows_encoding(monkeypatch):
    monkeypatch.setattr(sys, "stdout", output := io.TextIOWrapper(io.BytesIO(), "cp1252"))
    stdout_console().print("←↑↓→ λ = 0.8")
    output.seek(0)
    assert output.read() == "<^v> lambda = 0.8\n"
