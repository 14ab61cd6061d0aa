"""A network's forward and backward passes.

Few inputs are on and most ReLU units are off, so every product with a matrix is the same
operation: list what is not zero, and add up those rows.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from tdgame.core.arrays import Floats, Ints, States
from tdgame.jit.compiler import kernel
from tdgame.jit.stack import count_matrices, make_stack, matrix_at
from tdgame.jit.vector import add_rows, aligned, list_positives, positive_dot

from .encoding import Encoding, list_changes, list_inputs
from .patterns import Patterns, descend

_ACTIVATION_PENALTY = 2e-6  # added to the loss for each unit of activation, to turn idle units off
_CHUNK = 64  # samples at a time, so that their activations stay in the cache


class Weights(NamedTuple):
    encoding: Encoding
    layers: Floats  # a stack of matrices
    transposed: Floats  # the same, of every layer but the first
    squared: int  # how many hidden layers, from the first on, square their units after the ReLU
    patterns: Patterns


class Scratch(NamedTuple):
    units: Floats  # a stack, by layer and sample, before the ReLU
    errors: Floats  # the loss's derivative for each of those
    penalty: Floats  # _ACTIVATION_PENALTY for each unit
    rows: Ints  # what is on in one sample
    amounts: Floats
    users: Ints  # the same lists turned round: for each input, the samples that have it on
    uses: Floats
    counts: Ints
    numbers: Floats  # of one sample's embeddings
    embedded: Ints  # the same for each sample, as integers
    ones: Floats

    @classmethod
    def for_network(cls, layers: tuple[Floats, ...], patterns: Patterns) -> Scratch:
        most = 2 + 2 * max(max(w.shape) for w in layers)  # an input can go off and come on again
        units, errors = (make_stack((_CHUNK, w.shape[1]) for w in layers)[0] for _ in range(2))
        lists = np.zeros(most, np.int32), aligned(most)
        turned = np.zeros((most, _CHUNK + 1), np.int32), aligned(most, _CHUNK + 1)
        penalty, counts = np.full(most, _ACTIVATION_PENALTY, np.float32), np.zeros(most, np.uint32)
        numbers, ones = aligned(patterns.strides.shape[1]), np.ones(patterns.size, np.float32)
        embedded = np.zeros((_CHUNK, patterns.size), np.int32)
        return cls(units, errors, penalty, *lists, *turned, counts, numbers, embedded, ones)


@kernel
def predict(net: Weights, cells: States, scratch: Scratch, out: Floats) -> None:
    for at in range(0, len(cells), _CHUNK):
        _forward(net, cells[at : at + _CHUNK], scratch, out[at : at + _CHUNK], out.shape[1])


@kernel
def add_gradient(
    net: Weights,
    cells: States,
    targets: Floats,
    scratch: Scratch,
    sums: Floats,
    rate: float,
) -> None:
    outputs, errors = targets.shape[1], matrix_at(scratch.errors, -1)
    for at in range(0, len(cells), _CHUNK):
        chunk = cells[at : at + _CHUNK]
        _forward(net, chunk, scratch, errors, outputs)
        for i in range(len(chunk)):
            for k in range(outputs):
                errors[i, k] -= targets[at + i, k]  # for both losses, prediction − target
        for layer in range(count_matrices(sums) - 1, -1, -1):
            _add_layer_gradient(net, chunk, scratch, layer, matrix_at(sums, layer))
            if layer:
                _pass_back(net, scratch, layer, len(chunk), outputs)
        for i in range(len(chunk) if net.patterns.size else 0):
            descend(net.patterns, scratch.embedded[i], matrix_at(scratch.errors, 0)[i], rate)


@kernel
def _forward(net: Weights, cells: States, scratch: Scratch, out: Floats, outputs: int) -> None:
    rows, amounts = scratch.rows, scratch.amounts
    _first_layer(net, cells, scratch)
    for layer in range(1, count_matrices(net.layers) - 1):
        matrix = matrix_at(net.layers, layer)
        below, units = matrix_at(scratch.units, layer - 1), matrix_at(scratch.units, layer)
        for i in range(len(cells)):
            on = _activate(below[i], layer <= net.squared, rows, amounts)
            add_rows(units[i], matrix[-1], matrix, rows[:on], amounts)
    top, biases = matrix_at(scratch.units, -2)[: len(cells)], matrix_at(net.layers, -1)[-1]
    _read_out(top, matrix_at(net.transposed, -1), biases, out, outputs)


@kernel
def _first_layer(net: Weights, cells: States, scratch: Scratch) -> None:
    """Moves from one position differ in few cells, so each starts from the one before it."""
    matrix, units = matrix_at(net.layers, 0), matrix_at(scratch.units, 0)
    patterns, numbers, rows, amounts = net.patterns, scratch.numbers, scratch.rows, scratch.amounts
    for i in range(len(cells)):
        on = list_changes(net.encoding, cells[i - 1], cells[i], rows, amounts) if i else -1
        if on >= 0:
            start, first_numbers = units[i - 1], numbers
        else:
            on = list_inputs(net.encoding, cells[i], rows, amounts)
            start, first_numbers = matrix[-1], patterns.strides[-1]
        add_rows(units[i], start, matrix, rows[:on], amounts)
        if patterns.size:
            add_rows(numbers, first_numbers, patterns.strides, rows[:on], amounts)
            embedded = scratch.embedded[i]
            for k in range(len(embedded)):
                embedded[k] = np.int32(numbers[k])
    for i in range(len(cells) if patterns.size else 0):
        add_rows(units[i], units[i], patterns.embeddings, scratch.embedded[i], scratch.ones)


@kernel
def _activate(units: Floats, is_squared: bool, rows: Ints, amounts: Floats) -> int:
    """List the units that are on and what they pass up, and return how many there are."""
    on: int = list_positives(units, rows, amounts)
    for k in range(on if is_squared else 0):
        amounts[k] *= amounts[k]
    return on


@kernel
def _read_out(units: Floats, weights: Floats, biases: Floats, out: Floats, outputs: int) -> None:
    """The last layer is too narrow to gain from skipping zeros."""
    for i in range(len(units)):
        top = np.float32(-np.inf)
        for k in range(outputs):
            out[i, k] = biases[k] + positive_dot(units[i], weights[k])
            top = max(top, out[i, k])
        if outputs > 1:
            total = np.float32(0)
            for k in range(outputs):
                out[i, k] = np.exp(max(out[i, k] - top, np.float32(-30)))  # no denormals
                total += out[i, k]
            for k in range(outputs):
                out[i, k] /= total


@kernel
def _add_layer_gradient(
    net: Weights, cells: States, scratch: Scratch, layer: int, sums: Floats
) -> None:
    """sums[input] += Σ amount · error, over the samples in which that input is on."""
    encoding, rows, amounts, counts = net.encoding, scratch.rows, scratch.amounts, scratch.counts
    below, errors = matrix_at(scratch.units, layer - 1), matrix_at(scratch.errors, layer)
    counts[: len(sums)] = 0
    for i in range(len(cells)):
        if layer:
            on = _activate(below[i], layer <= net.squared, rows, amounts)
        else:
            on = list_inputs(encoding, cells[i], rows, amounts)
        rows[on], amounts[on] = len(sums) - 1, 1  # the bias is always on
        for k in range(on + 1):
            row = np.uint32(rows[k])
            scratch.users[row, counts[row]], scratch.uses[row, counts[row]] = i, amounts[k]
            counts[row] += 1
    for j in range(len(sums)):
        if counts[j]:
            add_rows(sums[j], sums[j], errors, scratch.users[j][: counts[j]], scratch.uses[j])


@kernel
def _pass_back(net: Weights, scratch: Scratch, layer: int, count: int, outputs: int) -> None:
    """Find the errors of the layer below. Only units that are on pass anything back."""
    transposed, rows, amounts = matrix_at(net.transposed, layer - 1), scratch.rows, scratch.amounts
    units, errors = matrix_at(scratch.units, layer), matrix_at(scratch.errors, layer)
    units_below = matrix_at(scratch.units, layer - 1)
    errors_below = matrix_at(scratch.errors, layer - 1)
    is_last, is_squared = layer == count_matrices(scratch.units) - 1, layer <= net.squared
    for i in range(count):
        on = outputs if is_last else list_positives(units[i], rows, amounts)
        for k in range(on):
            rows[k] = k if is_last else rows[k]
            amounts[k] = errors[i, np.uint32(rows[k])]
        add_rows(errors_below[i], scratch.penalty, transposed, rows[:on], amounts)
        for j in range(units_below.shape[1]):
            slope = np.float32(2) * units_below[i, j] if is_squared else np.float32(1)
            errors_below[i, j] *= slope * np.float32(units_below[i, j] > 0)
