import os

import pytest
from click.testing import CliRunner

from tdgame.cli.main import main

COUNTDOWN = '''
import numpy as np
import tdgame


class Countdown(tdgame.Game):
    """Take one or two. Whoever takes the last wins."""

    name = "<b>countdown"
    start = np.array([7], np.int8)
    max_moves = 2

    @staticmethod
    def moves(state, roll, after, again):
        count = min(2, int(state[0]))
        for taken in range(count):
            after[taken, 0] = state[0] - taken - 1
        return count

    @staticmethod
    def outcome(state):
        return tdgame.ONGOING if state[0] else 2
'''


def pytest_xdist_auto_num_workers(config):
    """Share the whole suite among a few cores. A chosen file or test runs in this process."""
    is_whole = config.args_source != config.ArgsSource.ARGS and not config.option.keyword
    return min(os.cpu_count() or 1, 4) if is_whole else 0


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Keep every test's models out of the user's folder."""
    monkeypatch.setenv("TDGAME_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def cli():
    """Run a command in this process. The result has `exit_code`, `stdout` and `stderr`."""

    def run(*arguments, input=None):
        return CliRunner().invoke(main, list(map(str, arguments)), input, catch_exceptions=False)

    return run


@pytest.fixture
def countdown(tmp_path):
    """The file of a plugin game that has no board, no model, and markup for a name."""
    (tmp_path / "countdown.py").write_text(COUNTDOWN)
    return str(tmp_path / "countdown.py")
