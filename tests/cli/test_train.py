import json
import signal
from pathlib import Path

import pytest

import tdgame
from tdgame.storage.model import Model
from tdgame.training.loop import Interrupted


@pytest.fixture(autouse=True)
def finished(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tdgame.train("tictactoe", episodes=300, seed=7, workers=1, out="done").file


@pytest.fixture
def interrupted():
    def interrupt(learner):
        if learner.run.episodes > 100:
            signal.raise_signal(signal.SIGINT)

    with pytest.raises(Interrupted) as stopped:
        tdgame.train("tictactoe", episodes=900, seed=7, out="half", on_progress=interrupt)
    assert 100 < Model.read(Path("half")).run.episodes < 900
    return stopped.value.agent.file


@pytest.fixture
def train(cli):
    def train(*arguments):
        result = cli("train", "tictactoe", "--workers", 1, "--json", *arguments)
        assert result.exit_code == 0, result.stderr
        return json.loads(result.stdout)

    return train


def test_resume_finishes_an_interrupted_run_in_its_own_file(train, interrupted):
    summary = train("--resume", interrupted)
    assert (summary["file"], summary["episodes"], summary["seed"]) == ("half", 900, 7)
    assert Model.read(interrupted).run.finished


def test_resume_trains_a_finished_run_further_into_a_new_file(train, finished, home):
    before, old = finished.read_bytes(), Model.read(finished)
    summary = train("--resume", finished, "--episodes", 5)
    new = Model.read(Path(summary["file"]))
    assert Path(summary["file"]).parent == home / "models"
    assert finished.read_bytes() == before
    assert summary["episodes"] == 305
    assert new.run.curve[: len(old.run.curve)] == old.run.curve
    assert new.tensors["table.visits"].sum() > old.tensors["table.visits"].sum()


def test_resume_takes_the_names_that_play_does(train):
    train("--episodes", 200)
    assert train("--resume", "Trained", "--episodes", 5)["episodes"] == 205
    shipped = tdgame.load("pretrained", "tictactoe")
    before, further = shipped.file.read_bytes(), train("--resume", "pretrained", "--episodes", 5)
    assert further["episodes"] == shipped.model.run.episodes + 5
    assert shipped.file.read_bytes() == before


def test_a_model_holds_its_task_settings_seed_and_curve(train):
    model = Model.read(Path(train("--episodes", 200, "--seed", 3, "--lambda", 0.25)["file"]))
    assert (model.task, model.agent, model.run.seed) == ("tictactoe", "td", 3)
    assert model.settings["lambda"] == 0.25
    assert model.run.curve[-1].episodes == 200


def test_a_model_in_the_users_folder_is_known_by_its_name(train):
    file = Path(train("--episodes", 20)["file"])
    assert tdgame.load(file.stem.upper()).file == tdgame.load(file.name).file == file
    assert train("--resume", file.stem, "--episodes", 5)["episodes"] == 25


def test_force_lets_out_replace_a_file(train, finished):
    assert train("--episodes", 20, "--out", finished, "--force")["file"] == "done"
    assert Model.read(finished).run.episodes == 20


def test_an_unfinished_run_does_not_replace_a_finished_model(train, finished):
    def interrupt(learner):
        if learner.run.episodes > 50:
            signal.raise_signal(signal.SIGINT)

    before, plan = finished.read_bytes(), {"out": finished, "force": True, "checkpoint": "0.00001"}
    with pytest.raises(Interrupted) as stopped:
        tdgame.train("tictactoe", episodes=900, workers=1, on_progress=interrupt, **plan)
    assert finished.read_bytes() == before
    assert not Model.read(stopped.value.agent.file).is_finished
    files = set(Path().iterdir())
    assert tdgame.train("tictactoe", episodes=200, workers=1, **plan).file == finished
    assert Model.read(finished).run.episodes == 200
    assert set(Path().iterdir()) == files  # its checkpoints are gone


def test_resuming_through_a_link_keeps_the_link(train, interrupted):
    Path("link").symlink_to(interrupted)
    train("--resume", "link")
    assert Path("link").is_symlink()
    assert Model.read(interrupted).is_finished


def test_a_plot_replaces_only_a_picture(train, cli, finished):
    for _ in range(2):
        train("--episodes", 20, "--plot", "curve.svg")
    before = finished.rename("model.png").read_bytes()
    assert "not a picture" in cli("train", "tictactoe", "--plot", "model.png").stderr
    assert Path("model.png").read_bytes() == before


def test_the_file_is_named_before_the_closing_match_which_a_signal_stops(cli, monkeypatch):
    def assess(agent, same_opponent):
        signal.raise_signal(signal.SIGTERM)

    monkeypatch.setattr("tdgame.cli.train.assess", assess)
    result = cli("train", "tictactoe", "--episodes", 20, "--out", "new")
    assert result.exit_code == 130
    assert "Saved as new" in result.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("tictacto", "tictactoe"),
        ("tictactoe --agent tdd", "Did you mean td?"),
        ("tictactoe --agent random", "does not learn"),
        ("tictactoe --agent td:layers=99999", "from 1 to 1024"),
        ("tictactoe --agent ~nobody-at-all/a.py", "home directory"),
        ("tictactoe --lambda 2", "at most 1"),
        ("tictactoe --alpha nan", "above 0"),
        ("tictactoe --time soon", "Try 90s"),
        ("tictactoe --time 1s --episodes 5", "one budget"),
        ("tictactoe --episodes 0", "from 1"),
        ("tictactoe --workers 0", "from 1"),
        ("tictactoe --out done", "add --force"),
        ("tictactoe --out x.png --plot ./x.png", "both name"),
        ("tictactoe --episodes 100.000", "100,000"),
        ("tictactoe --out .", "is a folder"),
        ("tictactoe --out missing/model", "Choose another --out"),
        ("tictactoe --out done/model", "Choose another --out"),
        (f"tictactoe --out {'x' * 300}", "too long"),
        ("tictactoe --plot missing/curve.png", "missing"),
        ("tictactoe --resume missing", "no model file"),
        ("tictactoe --resume cut", "cut off"),
        ("tictactoe --resume done --seed 8", "seed 7"),
        ("tictactoe --resume done --agent td:layers=16", "cannot change"),
        ("tictactoe --workers 1 --cluster unused", "takes no cluster"),
        ("nannon --resume done", "plays tictactoe, not nannon"),
    ],
    ids=lambda text: text[:40],
)
def test_bad_input_gets_one_line_before_training_starts(cli, finished, home, arguments, message):
    before = finished.read_bytes()
    Path("cut").write_bytes(before[:-10])
    result = cli("train", *arguments.split())
    (line,) = result.stderr.splitlines()  # training would have begun with a line of its own
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in line
    assert finished.read_bytes() == before
    assert not list(home.glob("models/*"))
