import numpy as np
import pytest

import tdgame
from tdgame.agents.td_gammon import inputs, network, update
from tdgame.plugins.registry import find_game

GAME = find_game("backgammon")


def test_the_inputs_are_tesauros_198():
    state = np.zeros(28, np.int8)
    state[[7, 9, 26, 27]], state[[3, 1, 0]] = (5, 2, 3, 5), (-1, -2, -12)
    (x,) = GAME.raw_inputs(state[np.newaxis], 0)
    white, black = x[:96].reshape(24, 4), x[98:194].reshape(24, 4)
    assert (white[5].tolist(), white[7].tolist()) == ([1, 1, 1, 1], [1, 1, 0, 0])
    assert black[22].tolist() == [1, 0, 0, 0]  # White's 2 point is Black's 23
    assert x[[96, 97, 194, 195, 196, 197]] == pytest.approx([1.5, 1 / 3, 1, 0.8, 1, 0])
    assert (len(x), np.count_nonzero(x)) == (198, 12)
    (same_board,) = GAME.raw_inputs(-state[np.newaxis, ::-1], 1)
    assert same_board.tolist() == [*x[:196], 0, 1]


def test_the_sigmoid_is_the_logistic_function():
    x = np.linspace(-40, 40, 1001, dtype=np.float32)
    assert [network.sigmoid(value) for value in x] == pytest.approx(1 / (1 + np.exp(-x)), abs=2e-5)


def test_the_update_is_the_papers():
    """Follow a game with dense traces in plain NumPy, by the equations of the paper."""
    rng, table = np.random.default_rng(0), inputs.raw_inputs(GAME)
    w = network.Weights.zeros(198, 20, 5)
    views = [w.hidden[:, :20], w.output[:, :20], w.bias]
    for view in views:
        view[:] = rng.normal(0, 0.3, view.shape)
    plain = [view.astype(float) for view in views]
    traces = [np.zeros((5, *weights.shape)) for weights in plain]
    z, now = update.Traces.of(w), network.Activations.of(w, table, 1)
    for turn in range(40):
        state, colour, target = GAME.practice(rng), turn % 2, rng.random(5)
        on = network.forward(w, table, np.array([colour], np.int8), state[np.newaxis], now)
        update.accumulate(z, w, now, on, np.float32(0.7))
        update.update(w, z, 0.1, (target - now.v[0]).astype(np.float32))

        x = np.append(GAME.raw_inputs(state[np.newaxis], colour), 1)
        h = 1 / (1 + np.exp(-x @ plain[0]))
        v = 1 / (1 + np.exp(-plain[1] @ h - plain[2]))
        slopes = np.diag(v * (1 - v))
        gradients = (
            np.einsum("i,kj->kij", x, slopes @ plain[1] * h * (1 - h)),
            np.einsum("ku,j->kuj", slopes, h),
            slopes,
        )
        for weights, trace, gradient in zip(plain, traces, gradients, strict=True):
            trace[:] = 0.7 * trace + gradient
            weights += 0.1 * np.tensordot(target - v, trace, 1)
    for view, weights in zip(views, plain, strict=True):
        np.testing.assert_allclose(view, weights, atol=2e-5)


def test_a_position_has_the_same_chances_alone_and_among_others():
    agent = tdgame.train(GAME, "td-gammon", episodes=50, seed=0)
    states = np.array([GAME.practice(np.random.default_rng(seed)) for seed in range(1100)])
    alone = np.concatenate([agent.chances(state[np.newaxis]) for state in states])
    np.testing.assert_allclose(agent.chances(states), alone, atol=1e-5)


def test_it_learns_backgammon_reproducibly_and_plays_the_same_after_loading(tmp_path):
    file = tmp_path / "model.safetensors"
    agent = tdgame.train(GAME, "td-gammon:layers=40", episodes=5000, seed=0, out=file)
    assert agent.model.tensors["hidden"].shape == (198 + 1, 40)
    assert tdgame.evaluate(GAME, agent, games=200, seed=0).value > 2
    states = np.array([GAME.practice(np.random.default_rng(seed)) for seed in range(20)])
    assert np.array_equal(tdgame.load(file).chances(states), agent.chances(states))
    a, b = (tdgame.train(GAME, "td-gammon", episodes=200, seed=1) for _ in range(2))
    assert np.array_equal(a.model.tensors["hidden"], b.model.tensors["hidden"])
    assert a.curve.episodes[0] == 1 and np.array_equal(a.curve.strength, b.curve.strength)


def test_other_games_are_learned_from_their_ordinary_inputs():
    nannon = tdgame.train("nannon", "td-gammon:layers=32", episodes=60_000, seed=0)
    assert tdgame.evaluate("nannon", nannon).value > -0.05
    grid = tdgame.train("tictactoe", "td-gammon", episodes=60_000, seed=0)
    assert tdgame.evaluate("tictactoe", grid, against="perfect", seed=0).value > -0.15


def test_it_learns_plain_python_rules(countdown):
    agent = tdgame.train(countdown, "td-gammon:layers=16,alpha=0.5", episodes=3000, seed=0)
    assert tdgame.evaluate(countdown, agent).value == 0


@pytest.mark.slow
def test_it_draws_level_with_pubeval():
    pytest.importorskip("gnubg_nn", reason="needs the extra `peers`")
    agent = tdgame.train(GAME, "td-gammon", episodes=80_000, seed=0, against="random")
    assert tdgame.evaluate(GAME, agent, against="pubeval", games=2000, seed=0).win_rate > 0.5
