import pytest
from click.testing import CliRunner

from tdgame.cli.main import main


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
