"""Kernels see the same matrices in a stack that NumPy does."""

import numpy as np

import tdgame
from tdgame.jit.stack import count_matrices, make_stack, matrix_at


@tdgame.kernel
def mark_last_cell(stack, index):
    matrix = matrix_at(stack, index)
    matrix[-1, -1] += matrix.size + 1000 * count_matrices(stack)


def test_one_kernel_serves_stacks_of_any_height():
    for shapes in [(3, 5)], [(2, 16), (1, 1), (7, 3), (4, 32), (5, 5), (1, 2)]:
        stack, matrices = make_stack(shapes)
        for index in range(-1, len(shapes) - 1):
            mark_last_cell(stack, index)
        for matrix, shape in zip(matrices, shapes, strict=True):
            assert matrix.shape == shape and matrix.ctypes.data % 64 == 0
            assert matrix[-1, -1] == matrix.sum() == np.prod(shape) + 1000 * len(shapes)
    assert len(mark_last_cell.signatures) == 1
