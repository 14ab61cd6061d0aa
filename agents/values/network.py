"""A ReLU network on cells, with a softmax over the outcomes or one linear output."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from tdgame.core.arrays import Floats, Ints, States, Tensors
from tdgame.jit.stack import make_stack
from tdgame.jit.vector import LANES
from tdgame.search.searcher import CompiledForm
from tdgame.storage.model import Model

from . import passes
from .encoding import build_encoding
from .patterns import NO_PATTERNS, build_patterns, read_layout

_SANE = -1e4, 1e4  # larger weights could overflow
_PATTERN_WORK = 800  # fetching a pattern's embedding takes as long as so many weights do


class Network:
    """`layers[i]` has a row for each input, and a last row of biases.

    The first `squared` hidden layers, never the last, square their units. A square multiplies
    inputs, such as the chance of a hit and its cost, which plain ReLU units do badly.
    With a `layout` of patterns, their embeddings are added to the first units.
    """

    def __init__(
        self,
        knots: Ints,
        hidden: Sequence[int],
        outputs: int,
        squared: int = 0,
        layout: Ints = NO_PATTERNS,
    ) -> None:
        self.knots, self.hidden, self.outputs, self.squared = knots, tuple(hidden), outputs, squared
        self._encoding, self._places = build_encoding(knots)
        sizes = list(pairwise([len(self._places), *hidden, outputs]))
        # The kernels work on whole cache lines; the padding stays zero, and so does nothing.
        rows = [sizes[0][0], *(_padded(width) for width in hidden)]
        self._stack, self._layers = make_stack(
            (n + 1, _padded(width)) for n, (_, width) in zip(rows, sizes, strict=True)
        )
        turned = ((w.shape[1], len(w) - 1) for w in self._layers[1:])
        self._transposed_stack, self._transposed = make_stack(turned)
        self._sizes, self.layout, self.patterns = sizes, layout, build_patterns(layout, knots)
        self._local = threading.local()

    @property
    def layers(self) -> tuple[Floats, ...]:
        """The weights, padded. Call `changed` after writing to them."""
        return self._layers

    @property
    def weights(self) -> tuple[Floats, ...]:
        """All that is learned: the layers, then the embeddings."""
        return *self._layers, self.patterns.embeddings

    @weights.setter
    def weights(self, weights: tuple[Floats, ...]) -> None:
        for mine, given in zip(self.weights, weights, strict=True):
            mine[:] = given
        self.changed()

    def changed(self) -> None:
        for layer, transposed in zip(self._layers[1:], self._transposed, strict=True):
            transposed[:] = layer[:-1].T

    def randomise(self, rng: np.random.Generator) -> None:
        """Start with units that respond in proportion to each cell, and with no opinion."""
        cell, place = self._places.T
        slopes = rng.normal(size=(len(self.knots), self.hidden[0]))[cell.astype(int)]
        first = slopes * place[:, np.newaxis] + 0.2 * rng.normal(size=slopes.shape)
        self._layers[0][:-1, : self.hidden[0]] = first / np.sqrt(len(self.knots))
        for layer, (rows, width) in zip(self._layers[1:-1], self._sizes[1:-1], strict=True):
            layer[:rows, :width] = rng.normal(0, np.sqrt(1 / rows), (rows, width))
        self.changed()

    def predict(self, cells: States) -> Floats:
        """Return a row of outputs for each row of cells."""
        out = np.empty((len(cells), self.outputs), np.float32)
        passes.predict(self._weights(cells), cells, self._scratch(), out)
        return out

    def compiled_form(self) -> CompiledForm:
        """Return `predict` as a search calls it, for this thread."""
        weights = self._weights(np.empty((0, len(self.knots)), np.int8))
        work = sum(layer.size for layer in self._layers) + _PATTERN_WORK * len(self.layout)
        return CompiledForm(passes.predict, weights, self._scratch(), work=work)

    def gradient(self, cells: States, targets: Floats, rate: float = 0.0) -> tuple[Floats, ...]:
        """Return the layers' gradient of the summed cross-entropy, or of half the squared error.

        A position uses few of the many embeddings, so those take their step at once, at `rate`.
        """
        stack, sums = make_stack(layer.shape for layer in self._layers)
        passes.add_gradient(self._weights(cells), cells, targets, self._scratch(), stack, rate)
        return sums

    def tensors(self, name: str) -> Tensors:
        tensors: Tensors = {f"{name}.knots": self.knots}
        if self.squared:
            tensors[f"{name}.squared"] = np.array([self.squared], np.uint8)
        for i, (layer, (rows, width)) in enumerate(zip(self._layers, self._sizes, strict=True)):
            tensors[f"{name}.{i}"] = layer[np.r_[:rows, -1], :width]
        if len(self.layout):
            tensors[f"{name}.patterns"] = self.layout
            is_met = self.patterns.embeddings.any(axis=1)  # the rules exclude many patterns
            tensors[f"{name}.met"] = np.flatnonzero(is_met).astype(np.int32)
            tensors[f"{name}.embeddings"] = self.patterns.embeddings[is_met].astype(np.float16)
        return tensors

    @classmethod
    def read(
        cls, model: Model, name: str, cells: int, hidden: Sequence[int], outputs: int
    ) -> Network:
        knots = model.tensor(f"{name}.knots", np.uint8, cells, 256)
        network = cls(knots, hidden, outputs, layout=read_layout(model, name, knots))
        if count := len(network.patterns.embeddings):
            met = model.tensor(f"{name}.met", np.int32, None, within=(0, count - 1))
            embeddings = model.tensor(f"{name}.embeddings", np.float16, len(met), LANES)
            network.patterns.embeddings[met] = embeddings
        if (key := f"{name}.squared") in model.tensors:
            network.squared = model.tensor(key, np.uint8, 1, within=(0, len(hidden) - 1)).item()
        for i, (layer, (rows, width)) in enumerate(
            zip(network.layers, network._sizes, strict=True)
        ):
            shape = rows + 1, width
            layer[np.r_[:rows, -1], :width] = model.tensor(
                f"{name}.{i}", np.float32, *shape, within=_SANE
            )
        network.changed()
        return network

    def __reduce__(self) -> tuple[Any, ...]:
        return (
            Network,
            (self.knots, self.hidden, self.outputs, self.squared, self.layout),
            self.weights,
        )

    def __setstate__(self, weights: tuple[Floats, ...]) -> None:
        self.weights = weights

    def _weights(self, cells: States) -> passes.Weights:
        if cells.shape[1] != len(self.knots):
            raise ValueError(f"the network reads {len(self.knots)} cells, not {cells.shape[1]}")
        return passes.Weights(
            self._encoding, self._stack, self._transposed_stack, self.squared, self.patterns
        )

    def _scratch(self) -> passes.Scratch:
        if not hasattr(self._local, "scratch"):
            self._local.scratch = passes.Scratch.for_network(self._layers, self.patterns)
        scratch: passes.Scratch = self._local.scratch
        return scratch


def _padded(width: int) -> int:
    return -(-width // LANES) * LANES
