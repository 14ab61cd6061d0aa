"""TD(λ) by self-play, as in TD-Gammon (Sutton and Barto, section 16.1).

Each round plays a batch of games, computes every position's λ-return (section 12.1), and moves the
value function towards those returns (equation 12.4):

    G[t] = (1 − λ) v[t] + λ G[t + 1]
    w ← w + α Σ (G[t] − V(s[t])) ∇V(s[t])

s[t] is the position before the roll of turn t, and so the afterstate (section 6.8) of the move
before. v[t] is the value of the best move from it. A value is a vector: the chance of each outcome.

The first line is `lambda_returns`, below. The second is in `Table.update`, or for a network in
`NetworkValue._descend`, where the loss is the cross-entropy and so ∇ is that of the logits.

This is the forward view, which TD(λ) with eligibility traces approximates (section 12.2). For the
traces themselves, see `td_gammon/update.py`.
"""

from __future__ import annotations

from threading import Event
from typing import NamedTuple

import numpy as np

from tdgame.agents.values.value_function import Samples, Update, ValueFunction
from tdgame.core import perspective
from tdgame.core.arrays import Bools, Floats, Ints, States
from tdgame.core.moves import Moves
from tdgame.jit.compiler import kernel
from tdgame.parallel.pool import WorkerPool
from tdgame.search import expectimax
from tdgame.search.simulate import fair_dice, simulate

from .exploration import Exploration
from .replay_buffer import ReplayBuffer
from .settings import TdSettings


class Trajectory(NamedTuple):
    """The turns of many games, in the order played."""

    game: Ints  # which game each belongs to
    best: Floats  # v[t]: the mover's chances after the best move, or the result if that ends it
    shift: Ints  # seats by which the turn went on; 0 if the mover goes again
    explored: Bools  # a random or a clearly worse move was played, which cuts the return (12.10)


def train_round(
    value: ValueFunction,
    pool: WorkerPool[Worker],
    games: list[int],
    settings: TdSettings,
    stop: Event,
) -> int:
    """Have each worker play and learn from its number of games, and count the moves."""
    results = pool.each(Worker.train, [(count, settings) for count in games], value.weights)
    if stop.is_set():
        return 0
    moves, fitted = zip(*results, strict=True)
    value.merge(fitted)
    return sum(moves)


class Worker:
    """One core's share of a round, on a replica of the value function."""

    def __init__(self, stop: Event | None, number: int) -> None:
        self.stop, self.number = stop or Event(), number

    def start(self, value: ValueFunction, seed: tuple[int, ...]) -> None:
        self.value, self.replay_buffer = value.replica(), ReplayBuffer()
        self.rng = np.random.default_rng([*seed, self.number])

    def train(self, weights: object, games: int, settings: TdSettings) -> tuple[int, object]:
        """Play, compute the λ-returns, and update. Return the count of moves, and the result."""
        self.value.weights = weights
        states, trajectory = self_play(self.value, games, settings, self.rng, self.stop)
        samples = Samples(states, targets(self.value, states, trajectory, settings))
        if settings.all_rolls:  # such returns cost too much to use only once
            samples = self.replay_buffer.add_and_sample(samples, self.rng)
        update = Update(settings.alpha, bool(settings.all_rolls), self.rng, self.stop)
        return _skipped(self.value, games) + len(states), self.value.fit(samples, update)


def self_play(
    value: ValueFunction,
    games: int,
    settings: TdSettings,
    rng: np.random.Generator,
    stop: Event | None = None,
) -> tuple[States, Trajectory]:
    """Play games in which every seat takes the best afterstate, except when it explores."""
    exploration, estimates, turns = Exploration(value.game, games, settings, rng), [], []

    def policy(moves: Moves, live: Ints, turn: int) -> Ints:
        kept, rows = value.prune(moves)  # all of them, unless there is a pruning network
        values, chances = expectimax.evaluate_moves(value, kept, depth=0)
        best = kept.best(values)
        drawn = exploration.softmax(kept, values, best)
        played = exploration.epsilon_greedy(moves, rows[drawn], live, turn)
        explored = (played != rows[drawn]) | (values[drawn] < values[best] - exploration.margin)
        estimates.append((chances.take(best, axis=0), explored))
        return played

    for turn in simulate(value.game, exploration.starts, [policy], fair_dice(rng)):
        turns.append((turn.states, turn.games, turn.shifts, *estimates.pop()))
        if stop and stop.is_set():
            break
    columns = (np.concatenate(c)[_skipped(value, games) :] for c in zip(*turns, strict=True))
    states, game, shift, best, explored = columns
    return states, Trajectory(game, best, shift, explored)


def _skipped(value: ValueFunction, games: int) -> int:
    """Count the first positions that are left out, because the opening roll has other odds."""
    return 0 if np.array_equal(value.game.odds, value.game.opening_odds) else games


def targets(
    value: ValueFunction, states: States, trajectory: Trajectory, settings: TdSettings
) -> Floats:
    corrections = np.zeros_like(trajectory.best)
    if settings.all_rolls:
        # A control variate (section 7.4): what a roll gained over the average roll has a mean of 0.
        corrections -= settings.gamma * (trajectory.best - expectimax.look_ahead(value, states, 1))
    views = perspective.views(value.game)
    return lambda_returns(trajectory, corrections, views, settings.lambda_, settings.gamma)


def lambda_returns(
    trajectory: Trajectory, corrections: Floats, views: Ints, lam: float, gamma: float
) -> Floats:
    """Blend all n-step returns: G[t] = c[t] + γ ((1 − λ) v[t] + λ G[t + 1]).

    There are no rewards: a game's result is its last v[t]. c[t] is the correction for luck, if any.
    G[t + 1] is turned to the mover's perspective by `views`. After an exploratory move, and at a
    game's last turn, v[t] stands in for it. What γ takes from the chances is spread evenly over
    the outcomes, so that they still sum to 1.
    """
    returns, following = corrections.copy(), np.full(trajectory.game.max(initial=0) + 1, -1)
    _sweep_backwards(trajectory, views, lam, gamma, following, returns)
    return returns


@kernel
def _sweep_backwards(
    turns: Trajectory, views: Ints, lam: float, gamma: float, following: Ints, G: Floats
) -> None:
    outcomes = G.shape[1]
    for t in range(len(G) - 1, -1, -1):
        later, following[turns.game[t]] = following[turns.game[t]], t
        for k in range(outcomes):
            target = turns.best[t, k]
            if later >= 0 and not turns.explored[t]:
                target = (1 - lam) * target + lam * G[later, views[turns.shift[t], k]]
            G[t, k] += gamma * target + (1 - gamma) / outcomes
