"""The command as a process: its standard streams, and Ctrl-C while it starts."""

import json
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full and signals")
NOISY = """
import ctypes, os, sys, tdgame

class Noisy(tdgame.Player):
    def choose(self, moves, rng):
        {}
        return moves.random(rng)
"""


def shell(line):
    script = f'tdgame() {{ "{sys.executable}" -m tdgame "$@"; }}; {line}'
    return subprocess.run(["sh", "-c", script], capture_output=True, text=True, timeout=120)


def noisy(folder, statement):
    (folder / "noisy.py").write_text(NOISY.format(statement))
    return folder / "noisy.py"


def test_what_an_agent_prints_is_not_mixed_with_json(cli, tmp_path):
    result = cli("evaluate", "tictactoe", noisy(tmp_path, "print('hi')"), "--games", 2, "--json")
    assert json.loads(result.stdout)["games"] == 2


@pytest.mark.slow
def test_neither_c_code_nor_a_child_process_is_mixed_with_json(tmp_path):
    agent = noisy(tmp_path, "ctypes.CDLL(None).puts(b'from C'); os.system('echo from a child')")
    result = shell(f"tdgame evaluate tictactoe {agent} --games 2 --json")
    assert json.loads(result.stdout)["games"] == 2
    assert "from a child" in result.stderr


def test_an_agent_that_exits_is_an_error(cli, tmp_path):
    result = cli("evaluate", "tictactoe", noisy(tmp_path, "sys.exit()"), "--json")
    assert (result.exit_code, result.stdout) == (2, "")
    assert "noisy.py, line 6" in result.stderr


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("tdgame --help > /dev/full", "No space left"),
        ("tdgame --help >&-", "closed"),
        pytest.param("tdgame list > /dev/full", "No space left", marks=pytest.mark.slow),
        pytest.param("tdgame list --json > /dev/full", "No space left", marks=pytest.mark.slow),
        pytest.param("tdgame hint tictactoe - <&-", "closed", marks=pytest.mark.slow),
    ],
)
def test_a_stream_that_cannot_be_used_gets_one_line(line, cause):
    result = shell(line)
    (message,) = result.stderr.splitlines()
    assert result.returncode == 1
    assert cause in message


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["2>&1 | true", "2> /dev/full"])
def test_a_run_whose_messages_nobody_reads_is_still_saved(ending, tmp_path):
    shell(f"tdgame train tictactoe --episodes 200 --workers 1 --out {tmp_path}/model {ending}")
    assert (tmp_path / "model").is_file()


@pytest.mark.parametrize("module", ["click", "numpy", "numba"])
def test_an_interrupt_during_start_up_gets_one_line(module):
    script = (
        "import os, signal, sys; from tdgame.__main__ import run\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        f"sys.addaudithook(lambda e, a: e == 'import' and a[0] == {module!r} "
        "and os.kill(os.getpid(), signal.SIGINT))\n"
        "run()"
    )
    command = [sys.executable, "-c", script, "train", "tictactoe"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (130, "Interrupted.\n")
