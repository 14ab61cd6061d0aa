"""tdgame's own kernels are compiled as one program, and behave as if they were not."""

import sys
from types import ModuleType

import pytest

SOURCE = """
from tdgame.jit.compiler import kernel

STEP = 10

@kernel
def add(x, n):
    if x < 0:
        raise ValueError("negative")
    if x == 7:
        print("seven")
    return x + n + STEP

@kernel
def triangle(n):
    return n + triangle(n - 1) if n else 0

@kernel
def first(x):
    return add(x, 1) + add(x, 2) + triangle(4)

@kernel
def second(x):
    return add(x, 3)
"""


@pytest.fixture
def fresh(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))

    def fresh():
        module = ModuleType("tdgame.example")
        monkeypatch.setitem(sys.modules, module.__name__, module)
        exec(SOURCE, vars(module))
        return module

    return fresh


def test_a_callee_can_recurse_print_and_raise_whether_compiled_or_cached(fresh, capsys):
    for is_cached in False, True:
        module = fresh()
        assert module.first(7) == 18 + 19 + 10
        assert capsys.readouterr().out == "seven\n" * 2
        with pytest.raises(ValueError, match="negative"):
            module.first(-1)
        assert bool(module.first.stats.cache_hits) == is_cached
    assert module.add(1, 1) == 12


def test_a_callee_compiled_with_an_old_constant_does_not_poison_the_cache(fresh):
    module = fresh()
    module.first(0)
    module.STEP = 20
    assert module.second(0) == 13  # as in Numba, a function keeps the globals that it first read
    module = fresh()
    module.STEP = 20
    assert module.second(0) == 23
