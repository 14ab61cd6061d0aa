import os
import sys

import pytest

import tdgame

GAME = """
import numpy as np
import tdgame
{imports}


class Sticks(tdgame.Game):
    start, max_moves = np.array([12], np.int8), 9

    @staticmethod
    {kernel}
    def moves(state, roll, after, again):
        {first}
        count = min(int(state[0]), {most})
        for row in range(count):
            after[row, 0] = state[0] - row - 1
        return count

    @staticmethod
    {kernel}
    def outcome(state):
        return tdgame.ONGOING if state[0] else 2
"""
HELPER = """
import tdgame

TAKE = {take}


@tdgame.kernel
def most():
    return TAKE
"""
VALUES = {3: -1, 4: 1}  # the mover loses if the sticks are a multiple of TAKE + 1


def write(folder, take, imports="import helper", most="helper.TAKE", kernel="", first=""):
    """Keep the helper's size and time, as a quick edit may."""
    (folder / "parts").mkdir(parents=True, exist_ok=True)
    for helper in folder / "helper.py", folder / "parts/inner.py":
        helper.write_text(HELPER.format(take=take))
        os.utime(helper, (0, 0))
    text = GAME.format(imports=imports, most=most, kernel=kernel, first=first)
    (folder / "game.py").write_text(text)
    return str(folder / "game.py")


@pytest.mark.parametrize(
    "form",
    [
        {},
        {"imports": "from parts.inner import TAKE", "most": "TAKE"},
        {"imports": "import parts.inner", "most": "parts.inner.TAKE"},
        {"imports": "", "first": "import helper"},
        {"imports": "from helper import most", "most": "most()", "kernel": "@tdgame.kernel"},
    ],
)
def test_each_plugin_has_its_own_helper_as_it_is_now(tmp_path, form):
    a, b = write(tmp_path / "a", 3, **form), write(tmp_path / "b", 4, **form)
    assert [tdgame.solve(game).value for game in (a, b, a)] == [VALUES[3], VALUES[4], VALUES[3]]
    write(tmp_path / "a", 4, **form)
    assert tdgame.solve(a).value == VALUES[4]
    assert "helper" not in sys.modules


def test_a_helper_on_the_path_does_not_hide_the_one_beside_the_plugin(tmp_path, monkeypatch):
    write(tmp_path, 3)
    monkeypatch.syspath_prepend(tmp_path)
    assert tdgame.solve(write(tmp_path / "inner", 4)).value == VALUES[4]


def test_files_beside_a_plugin_do_not_hide_libraries(tmp_path):
    game = write(tmp_path, 3, imports="import helper, random\nrandom.random()")
    for name in "random", "numpy", "tdgame":
        (tmp_path / f"{name}.py").write_text("raise RuntimeError")
    assert tdgame.solve(game).value == VALUES[3]


def test_an_error_in_a_helper_names_that_file(cli, tmp_path):
    result = cli("solve", write(tmp_path, "1 // 0"))
    assert result.exit_code == 2
    assert "helper.py, line 4: ZeroDivisionError" in result.stderr


def test_check_compares_a_kernel_in_another_file_with_its_python(tmp_path):
    form = {"most": "helper.most()", "kernel": "@tdgame.kernel"}
    assert tdgame.check(write(tmp_path, 3, **form), games=3).ok
    # The kernel is compiled with one value, and its Python then reads another.
    form["imports"] = "import helper\nhelper.most()\nhelper.TAKE = 4"
    (fault,) = tdgame.check(write(tmp_path, 3, **form), games=3).faults
    assert "moves gives another answer compiled than in Python" in fault


def test_check_accepts_arithmetic_that_only_numpy_would_wrap(tmp_path):
    game = write(tmp_path, 3, most="1 + (state[0] << 5 > 100)", kernel="@tdgame.kernel")
    assert tdgame.check(game, games=3).faults == []


def test_a_data_file_that_a_plugin_reads_is_read_again_after_a_change(tmp_path):
    reading = "TAKE = int(open(__file__.removesuffix('game.py') + 'take.txt').read())"
    (tmp_path / "game.py").write_text(
        GAME.format(imports=reading, most="TAKE", kernel="", first="")
    )
    for take, value in VALUES.items():
        (tmp_path / "take.txt").write_text(str(take))
        assert tdgame.solve(str(tmp_path / "game.py")).value == value
