"""n-step, λ-return and Monte Carlo control, from Sutton and Barto's chapter 7 and section 12.3.

A step waits in a window until enough of its future is known. Its target is then the λ-return
truncated after n steps, which is the n-step return for λ = 1, and Monte Carlo's for a large n too.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tdgame.core.arrays import Ints
from tdgame.jit.compiler import inlined

from . import rules
from .action_values import NO_ACTION, LearnerState, Q, State, choose, max_Q, note_td_error, update

LONGEST_RETURN = 100_000  # steps; past this, even Monte Carlo bootstraps
_STEP = np.dtype(
    [("action", "i8"), ("lam", "f8"), ("reward", "f8"), ("bootstrap", "f8"), ("target", "f8")]
)


class Window(NamedTuple):
    n: int  # a return looks this many steps ahead
    batch: int  # returns are worked out this many at a time, and so may look a little further
    lam: float
    watkins: bool  # whether a return stops at an exploratory action
    steps: NDArray[Any]  # a ring of _STEP, by step number
    features: Ints  # of each of those steps
    waiting: Ints  # one number: how many of the newest steps are yet to be learned

    def clear(self) -> None:
        self.waiting[0] = 0


@inlined
def forward_sarsa(agent: LearnerState, s: State, a: int, r: float, s2: State) -> None:
    """n-step SARSA, SARSA(λ) and Monte Carlo bootstrap from Q(S′, A′)."""
    a2 = choose(agent, s2)
    _remember(agent, s, a, r, Q(agent, s2, a2), agent.memory.lam)


@inlined
def forward_q(agent: LearnerState, s: State, a: int, r: float, s2: State) -> None:
    """n-step Q-learning and Q(λ) bootstrap from max Q(S′, ·)."""
    stops = agent.memory.watkins and Q(agent, s, a) < max_Q(agent, s)
    _remember(agent, s, a, r, max_Q(agent, s2), 0.0 if stops else agent.memory.lam)


@inlined
def _remember(
    agent: LearnerState, s: State, a: int, r: float, bootstrap: float, lam: float
) -> None:
    """Add a step to the window, and learn those that have waited long enough."""
    window, now = agent.memory, agent.now[0]
    slot = _slot(window, now.steps)
    step = window.steps[slot]
    step.action, step.reward, step.bootstrap, step.lam = a, r, bootstrap, lam
    for k in range(len(s.features)):
        window.features[slot, k] = s.features[k]
    one_step_error = r + agent.gamma * bootstrap - Q(agent, s, a) if now.keeps_td_errors else 0.0
    window.waiting[0] += 1
    if now.is_last or window.waiting[0] == window.n + window.batch - 1:
        _learn(agent, s, window.waiting[0] if now.is_last else window.batch)
    if now.keeps_td_errors:
        note_td_error(agent, one_step_error)


@inlined
def _learn(agent: LearnerState, newest: State, count: int) -> None:
    """Work out the returns from the newest step back, and then update the oldest `count` steps."""
    window, last = agent.memory, agent.now[0].steps
    first = last + 1 - window.waiting[0]
    later, lam = 0.0, 0.0  # nothing is known beyond the newest step
    for t in range(last, first - 1, -1):
        step = window.steps[_slot(window, t)]
        later = rules.lambda_return(step.reward, step.bootstrap, later, agent.gamma, lam)
        step.target, lam = later, step.lam
    for t in range(first, first + count):
        step = window.steps[_slot(window, t)]
        s = State(window.features[_slot(window, t)], newest.actions, False, NO_ACTION)
        update(agent, s, step.action, step.target - Q(agent, s, step.action))
    window.waiting[0] -= count


@inlined
def _slot(window: Window, step: int) -> int:
    return step & (len(window.steps) - 1)


def n_step_window(n: int, active: int) -> Window:
    return _window(n, 1, 1.0, False, active)


def lambda_window(gamma: float, lam: float, active: int, *, watkins: bool = False) -> Window:
    """Look ahead until later steps weigh too little to matter in the return."""
    decay, negligible = gamma * lam, 1e-3 if lam < 1 else 1e-12
    n = LONGEST_RETURN if decay else 1
    if 0 < decay < 1:
        n = min(n, math.ceil(math.log(negligible) / math.log(decay)))
    # Batches keep the cost of a long return close to that of a short one.
    return _window(n, 1 + n // 32, lam, watkins, active)


def episode_window(lam: float, active: int) -> Window:
    """Wait for the end of the episode, as the offline λ-return algorithm does (section 12.1)."""
    return _window(LONGEST_RETURN, LONGEST_RETURN // 32, lam, False, active)


def _window(n: int, batch: int, lam: float, watkins: bool, active: int) -> Window:
    slots = 1 << (n + batch).bit_length()
    steps, features = np.zeros(slots, _STEP), np.zeros((slots, active), np.int64)
    return Window(n, batch, lam, watkins, steps, features, np.zeros(1, np.int64))
