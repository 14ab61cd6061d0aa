"""TD-Gammon's learning rule (Tesauro, 1992; Sutton and Barto, section 16.1).

After every move from s to s′, for each of the network's outputs k:

    z[k] ← γ λ z[k] + ∇v[k](s)
    δ[k] = γ v[k](s′) − v[k](s)
    w ← w + α Σ δ[k] z[k]

Values are always White's, and v(s′) is the result once the game is over.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from tdgame.core.arrays import Floats, Ints
from tdgame.jit.compiler import kernel
from tdgame.jit.vector import add_rows, aligned

from .network import Activations, Weights

_FADED = 1e-4  # an input's traces are dropped once they have decayed by this factor


class Traces(NamedTuple):
    """z: the eligibility of each weight, for each output."""

    hidden: Floats  # by input, output and hidden unit
    output: Floats  # by output and hidden unit
    bias: Floats  # by output
    faded: Floats  # by how much each input's traces have decayed since it was on; 0 if dropped
    slopes: Floats  # ∂v[k] / ∂(the sum into hidden unit j)
    steps: Floats  # α δ[k]
    outputs: Ints  # 0, 1, 2, …

    @classmethod
    def of(cls, w: Weights) -> Traces:
        inputs, (outputs, units) = len(w.hidden), w.output.shape
        z = aligned(inputs, outputs, units), aligned(outputs, units), aligned(outputs)
        room = aligned(inputs), aligned(outputs, units), aligned(outputs)
        return cls(*z, *room, np.arange(outputs, dtype=np.int32))


@kernel
def accumulate(z: Traces, w: Weights, s: Activations, decay: np.float32) -> None:
    """z ← γ λ z + ∇v(s), by backpropagation. `decay` is γ λ, or 0 at the start of a game."""
    one, (outputs, units) = np.float32(1), w.output.shape
    for k in range(outputs):
        slope = s.v[k] * (one - s.v[k])  # of a sigmoid
        z.bias[k] = decay * z.bias[k] + slope
        for j in range(units):
            z.output[k, j] = decay * z.output[k, j] + slope * s.h[j]
            z.slopes[k, j] = slope * w.output[k, j] * s.h[j] * (one - s.h[j])
    for i in range(len(s.x)):
        x, kept = s.x[i], decay if z.faded[i] * decay > _FADED else np.float32(0)
        z.faded[i] = 1 if x else z.faded[i] * kept
        if z.faded[i]:
            trace, slopes = z.hidden[i].flat, z.slopes.flat
            for j in range(outputs * units):
                trace[j] = kept * trace[j] + x * slopes[j]


@kernel
def update(w: Weights, z: Traces, steps: Floats) -> None:
    """w ← w + α Σ δ[k] z[k], where `steps` is α δ."""
    for k in range(len(steps)):
        w.bias[k] += steps[k] * z.bias[k]
        for j in range(w.output.shape[1]):
            w.output[k, j] += steps[k] * z.output[k, j]
    for i in range(len(w.hidden)):
        if z.faded[i]:
            add_rows(w.hidden[i], w.hidden[i], z.hidden[i], z.outputs, steps)
