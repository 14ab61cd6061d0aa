import numpy as np
import pytest

from tdgame.jit import vector


@pytest.mark.parametrize("width", [16, 48, 128, 240, 384])
def test_adding_rows_is_a_product_with_those_rows(width):
    rng = np.random.default_rng(width)
    matrix = rng.normal(size=(20, width)).astype(np.float32)
    rows, scales = rng.integers(20, size=9, dtype=np.int32), rng.random(9, np.float32)
    out = vector.aligned(width)
    vector.add_rows(out, matrix[0], matrix, rows, scales)
    np.testing.assert_allclose(out, matrix[0] + scales @ matrix[rows], atol=1e-5)


@pytest.mark.parametrize("width", [16, 64, 208])
def test_the_positive_entries_are_listed_in_order(width):
    values = np.random.default_rng(width).normal(size=width).astype(np.float32)
    rows, scales = np.zeros(width, np.int32), np.zeros(width, np.float32)
    count = vector.list_positives(values, rows, scales)
    assert rows[:count].tolist() == np.flatnonzero(values > 0).tolist()
    assert scales[:count].tolist() == values[values > 0].tolist()


@pytest.mark.parametrize("size", [16, 28, 63])
def test_differing_cells_are_found(size):
    a, b = np.random.default_rng(size).integers(2, size=(2, size), dtype=np.int8)
    assert vector.differing_cells(a, b) == sum(1 << int(i) for i in np.flatnonzero(a != b))
