import pickle

import numpy as np
import pytest

from tdgame.agents.values.encoding import mark_knots
from tdgame.agents.values.network import Network
from tdgame.agents.values.soap import Soap

KNOTS = [(-5, -1, 0, 2, 9), (0, 1), (3, 10, 40)] * 23  # more than one block of 64 cells


def sample(count, seed=0):
    """Rows that each change a cell or two of the one before, as a position's moves do."""
    rng = np.random.default_rng(seed)
    cells = rng.integers(-8, 50, (count, len(KNOTS)), np.int8)
    for row in range(1, count):
        if row % 9:
            cells[row] = np.where(rng.random(len(KNOTS)) < 0.1, cells[row], cells[row - 1])
    return cells


def random_network(outputs, squared=2):
    network, rng = (
        Network(mark_knots(KNOTS), (40, 20, 24), outputs, squared),
        np.random.default_rng(1),
    )
    network.randomise(rng)
    network.layers[-1][:24, :outputs] = rng.normal(size=(24, outputs))
    network.changed()
    return network


def plain_logits(layers, cells, squared):
    """The same network in NumPy."""
    inputs = [
        np.interp(column, knots, np.equal(knots, knot))
        for column, knots in zip(cells.T, KNOTS, strict=True)
        for knot in knots
        if knot != min(knots, key=abs)
    ]
    units = np.transpose(inputs)
    for number, layer in enumerate(layers):
        logits = units @ layer[:-1] + layer[-1]
        units = np.maximum(logits, 0) ** (2 if number < squared else 1)
    return logits


def log_softmax(logits):
    return logits - np.log(np.exp(logits).sum(axis=1, keepdims=True))


@pytest.mark.parametrize("squared", range(3))
def test_predictions_equal_those_of_plain_numpy(squared):
    network, cells = random_network(3, squared), sample(150)
    expected = np.exp(log_softmax(plain_logits(network.layers, cells, squared)[:, :3]))
    np.testing.assert_allclose(network.predict(cells), expected, atol=1e-5)


@pytest.mark.parametrize("outputs", [1, 3])
@pytest.mark.parametrize("squared", range(3))
def test_the_gradient_agrees_with_finite_differences(outputs, squared):
    network, cells, rng = random_network(outputs, squared), sample(150), np.random.default_rng(2)
    targets = rng.dirichlet(np.ones(3), len(cells))[:, :outputs].astype(np.float32)

    def loss(layers):
        logits = plain_logits(layers, cells, squared)[:, :outputs]
        terms = (logits - targets) ** 2 / 2 if outputs == 1 else -targets * log_softmax(logits)
        return terms.sum()

    for number, gradient in enumerate(network.gradient(cells, targets)):
        layers = [layer.astype(float) for layer in network.layers]
        direction = rng.normal(size=gradient.shape) * (layers[number].any(axis=0))
        before = loss(layers)
        layers[number] += 1e-7 * direction
        slope = (loss(layers) - before) / 1e-7
        assert (gradient * direction).sum() == pytest.approx(slope, rel=2e-3)


def test_a_pickled_network_predicts_the_same():
    network, cells = random_network(3), sample(20)
    assert (pickle.loads(pickle.dumps(network)).predict(cells) == network.predict(cells)).all()


def test_soap_solves_a_noisy_and_badly_conditioned_regression():
    rng = np.random.default_rng(0)
    mixing = np.logspace(0, -2, 12)[:, np.newaxis] * np.linalg.qr(rng.normal(size=(12, 12))).Q
    truth, weights = rng.normal(size=(12, 4)), np.zeros((12, 4), np.float32)
    soap = Soap([weights])
    for step in range(2000):
        inputs = rng.normal(size=(64, 12)) @ mixing
        errors = inputs @ (weights - truth) + rng.normal(0, 0.01, (64, 4))
        soap.step([(inputs.T @ errors / 64).astype(np.float32)], 0.1 * (1 - step / 2000))
    np.testing.assert_allclose(weights, truth, atol=0.02)
