"""Which of the user's models `trained` is."""

import json
import os

import pytest

import tdgame
from tdgame.training.loop import Interrupted


def train(task="tictactoe", episodes=20):
    return tdgame.train(task, episodes=episodes, workers=1, save=True).file


def train_a_little(task="tictactoe"):
    def stop(learner):
        if learner.run.episodes:
            learner.stop.set()

    with pytest.raises(Interrupted) as stopped:
        tdgame.train(task, episodes=9000, workers=1, save=True, on_progress=stop)
    return stopped.value.agent.file


def test_trained_follows_the_order_of_training_and_says_what_it_is(cli):
    old, new = train(), train(episodes=30)
    os.utime(old, (2**32, 2**32))
    assert tdgame.load("trained", "tictactoe").file == new
    assert f"{new.name} (30 episodes" in cli("evaluate", "tictactoe").stderr
    old.unlink()
    assert train().name == "tictactoe-3.safetensors"


def test_a_damaged_model_is_named_when_it_is_skipped(cli):
    old, new = train(), train()
    new.write_bytes(new.read_bytes()[:-9])
    said = cli("evaluate", "tictactoe").stderr
    assert said.count(f"Skipped {new}") == 1
    assert f"trained is {old.name}" in said
    train()
    assert "Skipped" not in cli("evaluate", "tictactoe").stderr


def test_an_unfinished_run_is_used_only_by_name_or_as_a_last_resort(cli, countdown):
    def chosen(*arguments):
        result = cli("evaluate", *arguments, "--json")
        assert "unfinished" in result.stderr
        return json.loads(result.stdout)["agent"]

    train_a_little()
    assert chosen("tictactoe") == "pretrained"
    finished = train()
    train_a_little()
    assert chosen("tictactoe") == finished.stem
    assert chosen("tictactoe", "trained") == "trained"
    train_a_little(countdown)
    assert chosen(countdown) == "trained"
