"""Eligibility traces, the backward view: Sutton and Barto's sections 12.2, 12.5 and 12.7.

With a fixed policy and one column of Q, these are TD(λ) and true online TD(λ).

The trace z here is α times the book's. That changes nothing for a constant α, and when α varies
it keeps the equivalence with the forward view exact (van Seijen and Sutton, 2014).
"""

from typing import NamedTuple

import numpy as np

from tdgame.core.arrays import Floats, Ints
from tdgame.jit.compiler import inlined

from .action_values import LearnerState, Q, State, choose, note_td_error, visit

_NEGLIGIBLE = 1e-12  # of a new trace; a smaller one is dropped, so a step costs little


class Traces(NamedTuple):
    lam: float
    replacing: bool
    z: Floats  # by feature and action
    nonzero: Ints  # the feature and the action of each trace that is not 0
    size: Ints  # one number: how many those are
    q_old: Floats  # one number, for true online SARSA(λ)

    def clear(self) -> None:
        self.z[tuple(self.nonzero[: self.size[0]].T)] = 0
        self.size[0] = self.q_old[0] = 0


def new_traces(lam: float, rows: int, actions: int, *, replacing: bool = False) -> Traces:
    z, nonzero = np.zeros((rows, actions)), np.zeros((rows * actions, 2), np.int32)
    return Traces(lam, replacing, z, nonzero, np.zeros(1, np.int64), np.zeros(1))


@inlined
def sarsa_lambda(agent: LearnerState, s: State, a: int, r: float, s2: State) -> None:
    """z ← γλ z + α x, or α where x is 1 if traces are replaced; w ← w + δ z"""
    traces, alpha = agent.memory, 0.0
    a2 = choose(agent, s2)
    delta = note_td_error(agent, r + agent.gamma * Q(agent, s2, a2) - Q(agent, s, a))
    for i in s.features:
        alpha = visit(agent, (0, i, a)) / len(s.features)
        _set_trace(traces, i, a, alpha if traces.replacing else traces.z[i, a] + alpha)
    _update_and_decay(agent, delta, alpha)


@inlined
def true_online_sarsa(agent: LearnerState, s: State, a: int, r: float, s2: State) -> None:
    """z ← γλ z + α (1 − γλ zᵀx) x, the dutch trace; w ← w + (δ + Q − Q_old) z − α (Q − Q_old) x"""
    traces, alpha, overlap = agent.memory, 0.0, 0.0
    a2 = choose(agent, s2)
    q, q2, q_old = Q(agent, s, a), Q(agent, s2, a2), traces.q_old[0]
    delta = note_td_error(agent, r + agent.gamma * q2 - q)
    for i in s.features:
        overlap += traces.z[i, a]  # γλ zᵀx, since z has already decayed
    for i in s.features:
        alpha = visit(agent, (0, i, a)) / len(s.features)
        _set_trace(traces, i, a, traces.z[i, a] + alpha * (1 - overlap))
        agent.weights[0, i, a] -= alpha * (q - q_old)
    _update_and_decay(agent, delta + q - q_old, alpha)
    traces.q_old[0] = 0.0 if agent.now[0].is_last else q2


@inlined
def _set_trace(traces: Traces, feature: int, action: int, value: float) -> None:
    if traces.z[feature, action] == 0:
        traces.nonzero[traces.size[0], 0], traces.nonzero[traces.size[0], 1] = feature, action
        traces.size[0] += 1
    traces.z[feature, action] = value


@inlined
def _update_and_decay(agent: LearnerState, error: float, alpha: float) -> None:
    """w ← w + error · z, and then z ← γλ z, or 0 at the end of an episode."""
    traces, kept = agent.memory, 0
    decay = 0.0 if agent.now[0].is_last else agent.gamma * traces.lam
    for k in range(traces.size[0]):
        feature, action = traces.nonzero[k, 0], traces.nonzero[k, 1]
        z = traces.z[feature, action]
        agent.weights[0, feature, action] += error * z
        if abs(decay * z) > _NEGLIGIBLE * alpha:
            traces.z[feature, action] = decay * z
            traces.nonzero[kept, 0], traces.nonzero[kept, 1] = feature, action
            kept += 1
        else:
            traces.z[feature, action] = 0
    traces.size[0] = kept
