"""Compiled code is never stale, and a cache that fails costs only time."""

import importlib
import os
import subprocess
import sys

import pytest

from tdgame.jit.cache import stored

MAIN = """
import tdgame
import beside
from beside import Pair


@tdgame.kernel
def answer(pair):
    return beside.twice(pair.a) + beside.TAKE + beside.TABLE[500] + beside.plain(1)


def ask():
    return answer(Pair(a=1, b=5))
"""
BESIDE = """
from collections import namedtuple

import numba.extending
import numpy as np

import tdgame

Pair = namedtuple("Pair", "a b")
TAKE, DEEP = 3, 10
TABLE = np.zeros(2000, int)


@numba.extending.register_jitable
def plain(x):
    return x * 100


@tdgame.kernel
def twice(x):
    return 2 * x + deeper()


@tdgame.kernel
def deeper():
    return DEEP
"""


@pytest.fixture
def ask(tmp_path, monkeypatch):
    """Import the two files afresh, and return the answer and whether it came from the cache."""
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    (tmp_path / "caller.py").write_text(MAIN)

    def ask(beside=BESIDE):
        (tmp_path / "beside.py").write_text(beside)
        for name in "caller", "beside":
            monkeypatch.delitem(sys.modules, name, raising=False)
        importlib.invalidate_caches()
        caller = importlib.import_module("caller")
        return caller.ask(), bool(caller.answer.stats.cache_hits)

    return ask


def test_a_change_in_another_file_is_compiled_and_nothing_else_is(ask):
    assert ask() == (115, False)
    for old, new, expected in [
        ("3, 10", "4, 10", 116),  # a constant
        ("3, 10", "3, 20", 125),  # one that a callee's callee reads
        ("2 * x", "3 * x", 116),  # a kernel
        ("x * 100", "x * 200", 215),  # a function that Numba compiles into its callers
        ("int)\n", "int)\nTABLE[500] = 7\n", 122),  # the middle of a long array
        ('"a b"', '"b a"', 115),  # the order of an argument's fields
    ]:
        assert ask(BESIDE.replace(old, new)) == (expected, False)
    assert ask("# A comment moves every line.\n" + BESIDE) == (115, True)


@pytest.mark.parametrize("damage", [lambda b: b"", lambda b: b[:-99], lambda b: b[::-1]])
def test_a_damaged_cache_is_compiled_again_and_mended(ask, tmp_path, damage):
    ask()
    for file in (tmp_path / "cache").rglob("*.nbc"):
        file.write_bytes(damage(file.read_bytes()))
    assert [ask(), ask()] == [(115, False), (115, True)]


def test_a_cache_that_cannot_be_written_is_done_without(ask, tmp_path):
    (tmp_path / "cache").write_text("a file, where the folder should be")
    assert [ask(), ask()] == [(115, False)] * 2


def test_a_stored_table_is_made_once_and_again_when_its_code_changes(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    for size, is_made in (2, True), (2, False), (3, True):
        module = {"SIZE": size, "__name__": "tables"}
        exec("def table():\n print('making')\n return [0] * SIZE", module)
        assert stored(module["table"])() == [0] * size
        assert bool(capsys.readouterr().out) == is_made


def python(script, **variables):
    command, env = [sys.executable, "-"], os.environ | variables
    done = subprocess.run(command, input=script, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


OWN_KERNEL = """
import tdgame
double = tdgame.kernel(lambda x: 2 * x)
print(double(21), hasattr(double, "py_func"))
"""


def test_a_kernel_needs_no_file():
    assert python(OWN_KERNEL) == ["42", "True"]


@pytest.mark.slow
def test_turning_numba_off_leaves_a_users_kernel_in_python_and_the_rest_working(tmp_path):
    hint = 'print(tdgame.hint("connect-four", "121212").moves[0].move)'
    off = {"NUMBA_DISABLE_JIT": "1", "NUMBA_CACHE_DIR": str(tmp_path)}
    assert python(OWN_KERNEL + hint, **off) == ["42", "False", "1"]


RUN_CACHED = """
import sys
import numba, numpy as np, tdgame
from tdgame.jit.compiler import compiled

plain = tdgame.kernel(lambda x: 2 * x)
allocates = compiled(lambda n: len(np.empty(n)))
hashes = compiled(lambda text: hash(text) != 0)  # Numba defines the secret of hashes late
for function, argument in (plain, 21), (allocates, 3), (hashes, "a"):
    print(function(argument), bool(function.stats.cache_hits), "numba.np.linalg" in sys.modules)
"""


@pytest.mark.slow
def test_cached_code_sets_up_only_as_much_of_numba_as_it_needs(tmp_path):
    first, second = (python(RUN_CACHED, NUMBA_CACHE_DIR=str(tmp_path)) for _ in range(2))
    assert first[::3] == second[::3] == ["42", "3", "True"]
    assert (first[1::3], second[1::3]) == (["False"] * 3, ["True"] * 3)
    assert (first[2::3], second[2::3]) == (["True"] * 3, ["False"] * 3)


@pytest.mark.slow
def test_a_second_hint_starts_without_numbas_compiler():
    script = """
import sys, tdgame
tdgame.hint("backgammon", "4HPwATDgc/ABMA 31")
print("numba.np.linalg" in sys.modules)
"""
    python(script)
    assert python(script) == ["False"]
