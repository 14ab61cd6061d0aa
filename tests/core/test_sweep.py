import numpy as np
import pytest

from tdgame.core.errors import InputError
from tdgame.core.sweep import combinations, read_sweep


@pytest.mark.parametrize(
    "sweep", ["n=1,2", [" n = 1, 2, "], {"n": "1,2"}, {"n": range(1, 3)}, {"n": np.array([1, 2])}]
)
def test_a_sweep_is_read_in_any_of_its_forms(sweep):
    assert [int(row["n"]) for row in combinations(read_sweep(sweep))] == [1, 2]


def test_sweeps_are_crossed_and_brackets_keep_their_commas():
    rows = combinations(read_sweep(["size=(3,3),(4,5)", "k=3,4"]))
    assert ["{size} {k}".format(**row) for row in rows] == [
        "(3,3) 3",
        "(3,3) 4",
        "(4,5) 3",
        "(4,5) 4",
    ]
    assert combinations(read_sweep(None)) == [{}]


@pytest.mark.parametrize(
    "sweep",
    ["n", "n=", "=1", "a=0,1,0,5", "n=1,000", ["n=1", "n=2"], dict.fromkeys("ab", range(32))],
)
def test_a_sweep_that_could_be_misread_or_is_too_large_is_refused(sweep):
    with pytest.raises(InputError):
        read_sweep(sweep)
