import errno
import json
import os
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import tdgame
from tdgame.core.errors import TdgameError
from tdgame.storage.destination import Destination
from tdgame.storage.model import Model

QUICK = ["train", "tictactoe", "--episodes", 500, "--workers", 1]


def marked(mark):
    return Model("tictactoe", "td", {"mark": mark}, {"cells": np.zeros(1000)})


def marks(folder):
    return sorted(Model.read(path).settings["mark"] for path in folder.iterdir())


@pytest.fixture
def disk(monkeypatch):
    """Writes fail as on a full disk, once for each True that is put in this list."""
    failures, fsync = [], os.fsync

    def flush(file):
        if failures and failures.pop(0):
            raise OSError(errno.ENOSPC, "No space left on device")
        fsync(file)

    monkeypatch.setattr(os, "fsync", flush)
    return failures


def test_a_failed_write_keeps_the_previous_file_and_says_so(disk, tmp_path):
    marked(1).write(tmp_path / "model")
    disk.append(True)
    with pytest.raises(TdgameError, match=r"No space left on device\. The previous file is unch"):
        marked(2).write(tmp_path / "model")
    assert marks(tmp_path) == [1]


def test_a_write_that_the_system_cuts_short_keeps_the_previous_file(tmp_path):
    resource = pytest.importorskip("resource")
    marked(1).write(tmp_path / "model")
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.raises(TdgameError, match="previous file is unchanged"):
        resource.setrlimit(resource.RLIMIT_FSIZE, (4000, usual[1]))
        try:
            marked(2).write(tmp_path / "model")
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert marks(tmp_path) == [1]


def test_a_failed_checkpoint_does_not_end_the_run(cli, disk):
    disk.append(True)
    result = cli(*QUICK, "--checkpoint", "0.0001s", "--json")
    assert result.exit_code == 0
    assert "No space left on device. Training goes on" in result.stderr
    assert Model.read(Path(json.loads(result.stdout)["file"])).run.episodes == 500


def test_if_the_last_save_fails_the_model_goes_to_the_temporary_folder(
    cli, disk, tmp_path, monkeypatch
):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    disk.append(True)
    result = cli(*QUICK)
    (spare,) = tmp_path.glob("*.safetensors")
    assert result.exit_code == 1
    assert f"The new model is in {spare}" in result.stderr
    assert Model.read(spare).run.episodes == 500


def test_with_no_room_anywhere_the_command_fails_and_the_old_model_stays(cli, disk, tmp_path):
    marked(1).write(tmp_path / "model")
    disk += [True, True]
    result = cli(*QUICK, "--out", tmp_path / "model", "--force")
    assert result.exit_code == 1
    assert result.stderr.endswith("The previous file is unchanged.\n")
    assert marks(tmp_path) == [1]


@pytest.mark.parametrize("hard_links", [True, False])
@pytest.mark.parametrize("out", [None, "same.safetensors"])
def test_runs_at_once_never_take_the_same_file(home, out, hard_links, monkeypatch):
    def refuse(*paths):
        raise PermissionError

    if not hard_links:
        monkeypatch.setattr(os, "link", refuse)
    (home / "models").mkdir(parents=True)
    destinations = [Destination(out and home / "models" / out) for _ in range(12)]

    def run(mark):
        return {destinations[mark].save(marked(mark)) for _ in range(3)}

    with ThreadPoolExecutor(12) as threads:
        assert all(len(files) == 1 for files in threads.map(run, range(12)))
    assert marks(home / "models") == list(range(12))


def test_two_runs_that_may_both_replace_a_file_do_not_replace_each_other(tmp_path):
    marked(0).write(tmp_path / "model")
    first, second = (Destination(tmp_path / "model", force=True) for _ in range(2))
    for _ in range(2):
        first.save(marked(1))
        second.save(marked(2))
    assert marks(tmp_path) == [1, 2]


def test_a_killed_runs_draft_is_cleared_away_but_not_a_living_runs(tmp_path):
    old, fresh, other = (tmp_path / name for name in (".tdgame-a.part", ".tdgame-b.part", "c.part"))
    for path in old, fresh, other:
        path.touch()
    for path in old, other:
        os.utime(path, (0, 0))
    marked(1).write(tmp_path / "model")
    assert set(tmp_path.iterdir()) == {fresh, other, tmp_path / "model"}


def test_trained_is_the_latest_model_that_can_be_read(home):
    files = [tdgame.train("tictactoe", episodes=20, workers=1, save=True).file for _ in range(2)]
    os.utime(files[0], (0, 0))
    (home / "models" / "empty.safetensors").touch()
    (home / "models" / "dangling.safetensors").symlink_to("nowhere")
    assert files[0] != files[1]
    assert tdgame.load("trained", "tictactoe").file == files[1]


def test_pythons_train_writes_nothing_unless_asked(home):
    assert tdgame.train("tictactoe", episodes=20, workers=1).file is None
    assert not home.exists()
