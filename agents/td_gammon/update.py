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

_FADED = np.float32(1e-4)  # an input's traces are dropped once they have decayed by this factor


class Traces(NamedTuple):
    """z: the eligibility of each weight, for each output.

    Most inputs are off, and their traces only decay. So input i's are `scale[i] * hidden[i]`.
    """

    hidden: Floats  # by input, output and hidden unit
    scale: Floats  # by input
    output: Floats  # by output and hidden unit
    bias: Floats  # by output
    slopes: Floats  # ∂v[k] / ∂(the sum into hidden unit j)
    steps: Floats  # room for a number for each output
    outputs: Ints  # 0, 1, 2, …

    @classmethod
    def of(cls, w: Weights) -> Traces:
        inputs, (outputs, units) = len(w.hidden), w.output.shape
        return cls(
            hidden=aligned(inputs, outputs, units),
            scale=aligned(inputs),
            output=aligned(outputs, units),
            bias=aligned(outputs),
            slopes=aligned(outputs, units),
            steps=aligned(outputs),
            outputs=np.arange(outputs, dtype=np.int32),
        )


@kernel
def accumulate(z: Traces, w: Weights, s: Activations, inputs: int, decay: np.float32) -> None:
    """z ← γ λ z + ∇v(s), by backpropagation. `decay` is γ λ, and `s` lists so many `inputs`."""
    one, h, v = np.float32(1), s.h[0], s.v[0]
    for k in range(len(v)):
        slope = v[k] * (one - v[k])  # of a sigmoid
        z.bias[k] = decay * z.bias[k] + slope
        for j in range(w.units):
            z.output[k, j] = decay * z.output[k, j] + slope * h[j]
            z.slopes[k, j] = slope * w.output[k, j] * h[j] * (one - h[j])
    for i in range(len(z.scale)):
        z.scale[i] *= decay * np.float32(decay * z.scale[i] > _FADED)
    for n in range(inputs):
        i, x = s.rows[n], s.amounts[n]
        trace, scale, slopes = z.hidden[i].flat, z.scale[i], z.slopes.flat
        for j in range(len(trace)):
            trace[j] = scale * trace[j] + x * slopes[j]
        z.scale[i] = 1


@kernel
def update(w: Weights, z: Traces, alpha: float, delta: Floats) -> None:
    """w ← w + α Σ δ[k] z[k]"""
    for k in range(len(delta)):
        step = np.float32(alpha) * delta[k]
        w.bias[k] += step * z.bias[k]
        for j in range(w.units):
            w.output[k, j] += step * z.output[k, j]
    for i in range(len(w.hidden)):
        if z.scale[i]:
            for k in range(len(delta)):
                z.steps[k] = np.float32(alpha) * delta[k] * z.scale[i]
            add_rows(w.hidden[i], w.hidden[i], z.hidden[i], z.outputs, z.steps)
