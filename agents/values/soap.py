"""SOAP: Adam, run in the eigenbasis of each layer's gradients (Vyas and others, 2024).

A board's inputs are strongly correlated, which slows plain Adam. Rotated, they are not.
"""

from collections.abc import Sequence

import numpy as np

from tdgame.core.arrays import Floats
from tdgame.jit.compiler import kernel

_BETA1, _BETA2 = 0.9, 0.99
WARM_UP = 30  # steps; the first estimates of the moments are poor
_OBSERVE_EVERY, _ROTATE_EVERY = 4, 200  # steps; the basis drifts slowly, and costs a lot


class Soap:
    def __init__(self, layers: Sequence[Floats], rotates: bool = True) -> None:
        """Unless it `rotates`, this is plain Adam."""
        self._layers = [(_RotatedLayer if rotates else _Layer)(weights) for weights in layers]
        self._steps = 0

    def step(self, gradients: Sequence[Floats], rate: float, decay: float = 0.0) -> None:
        """Move the weights against their gradients, and shrink them by `rate` × `decay`."""
        t = self._steps = self._steps + 1
        unbiased = np.sqrt(1 - _BETA2**t) / (1 - _BETA1**t)
        rate *= min(1, t / WARM_UP)
        early = t < _ROTATE_EVERY
        for layer, gradient in zip(self._layers, gradients, strict=True):
            if early or t % _OBSERVE_EVERY == 0:
                layer.observe(gradient)
            if t % _ROTATE_EVERY == 0 or t in (4, 16, 64):
                layer.rotate()
            layer.step(gradient, rate * unbiased, rate * decay)


class _Layer:
    def __init__(self, weights: Floats) -> None:
        self.weights = weights
        self.mean, self.square = np.zeros_like(weights), np.zeros_like(weights)  # Adam's moments

    def observe(self, G: Floats) -> None:
        pass

    def rotate(self) -> None:
        pass

    def step(self, G: Floats, rate: float, shrink: float) -> None:
        _adam(G.ravel(), self.mean.ravel(), self.square.ravel(), rate)
        _descend(self.weights.ravel(), G.ravel(), shrink)


class _RotatedLayer(_Layer):
    def __init__(self, weights: Floats) -> None:
        super().__init__(weights)
        self.covariances = [np.zeros((n, n), np.float32) for n in weights.shape]
        self.bases: list[Floats] = [np.eye(n, dtype=np.float32) for n in weights.shape]
        self.rotated, self.half_rotated = np.empty_like(weights), np.empty_like(weights)

    def observe(self, G: Floats) -> None:
        self.covariances[0] += G @ G.T
        self.covariances[1] += G.T @ G

    def rotate(self) -> None:
        """Move to the current eigenbases, and take the moments along."""
        fresh = [_eigenbasis(covariance) for covariance in self.covariances]
        left, right = (new.T @ old for new, old in zip(fresh, self.bases, strict=True))
        self.mean = left @ self.mean @ right.T
        self.square = _flushed(left**2) @ self.square @ _flushed(right**2).T
        self.bases = fresh
        self.covariances = [_flushed(0.3 * covariance) for covariance in self.covariances]

    def step(self, G: Floats, rate: float, shrink: float) -> None:
        left, right = self.bases
        np.matmul(np.matmul(left.T, G, out=self.half_rotated), right, out=self.rotated)
        _adam(self.rotated.ravel(), self.mean.ravel(), self.square.ravel(), rate)
        np.matmul(np.matmul(left, self.rotated, out=self.half_rotated), right.T, out=self.rotated)
        _descend(self.weights.ravel(), self.rotated.ravel(), shrink)


def _eigenbasis(covariance: Floats) -> Floats:
    return _flushed(np.linalg.eigh(covariance).eigenvectors)


def _flushed(matrix: Floats) -> Floats:
    """Zero what is negligible, before it decays into denormal numbers, which are very slow."""
    return np.where(np.abs(matrix) < 1e-12 * np.abs(matrix).max(), np.float32(0), matrix)


@kernel
def _adam(gradient: Floats, mean: Floats, square: Floats, rate: float) -> None:
    """Update the moments, and replace the gradient by the step. The floors avoid denormals."""
    f = np.float32
    for i in range(len(gradient)):
        mean[i] += f(1 - _BETA1) * (gradient[i] - mean[i]) + f(1e-20)
        square[i] += f(1 - _BETA2) * (gradient[i] * gradient[i] + f(1e-16) - square[i])
        gradient[i] = f(rate) * mean[i] / np.sqrt(square[i])


@kernel
def _descend(weights: Floats, step: Floats, shrink: float) -> None:
    for i in range(len(weights)):
        weights[i] -= step[i] + np.float32(shrink) * weights[i]
