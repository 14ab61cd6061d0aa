"""Dyna-Q, from Sutton and Barto's section 8.2: Q-learning, and more of it on a learned model.

The book's model keeps the last outcome of each state and action, which suits only a deterministic
task. This one counts every outcome, and is the book's where there is only one. With tiles, states
count as one if they share a tile of the first tiling, and the latest of them stands for all.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tdgame.core.arrays import Ints, Tensors
from tdgame.core.errors import InputError
from tdgame.jit.compiler import inlined, kernel
from tdgame.storage.model import Model

from .action_values import NO_ACTION, LearnerState, State, uniform
from .q_learning import q_learning

_ROOM = 2**25  # numbers; a full model adds no outcomes, and goes on counting those that it has
_OUTCOME = np.dtype(
    [
        ("action", "i8"),
        ("count", "i8"),
        ("is_terminal", "i8"),
        ("allowed", "i8"),  # how many actions S′ allows
        ("reward", "f8"),  # the mean
        ("next", "i8"),  # another outcome of the same state and action, or 0
    ]
)
_SAVED = "action", "count", "is_terminal", "allowed"


class LearnedModel(NamedTuple):
    """Outcomes are numbered from 1, so that 0 can mean none."""

    planning: int  # updates from the model, after each real step
    first: Ints  # an outcome of each state and action
    states: Ints  # those in which an action has been taken
    outcomes: NDArray[Any]  # of _OUTCOME
    features: Ints  # of S and of S′, by outcome
    actions: Ints  # that S′ allows, by outcome
    sizes: Ints  # the numbers of states and of outcomes so far

    def clear(self) -> None:
        self.first[self.states[: self.sizes[0]]] = 0
        self.outcomes[: self.sizes[1] + 1] = 0
        self.sizes[:] = 0


@inlined
def dyna_q(agent: LearnerState, s: State, a: int, r: float, s2: State) -> None:
    """Steps (d) to (f) of the book's Tabular Dyna-Q."""
    model, now = agent.memory, agent.now[0]
    q_learning(agent, s, a, r, s2)  # direct learning
    real_error = now.td_error
    _learn_model(model, s, a, r, s2)
    for _ in range(model.planning):
        s_seen, a_taken, r_model, s2_model = _sample(agent, model)
        q_learning(agent, s_seen, a_taken, r_model, s2_model)
    now.td_error = real_error


@inlined
def _learn_model(model: LearnedModel, s: State, a: int, r: float, s2: State) -> None:
    k = model.first[s.features[0], a]
    while k and not _leads_to(model, k, s2):
        k = model.outcomes[k].next
    if not k and model.sizes[1] + 1 == len(model.outcomes):
        return
    if not k:
        k = _link(model, s.features[0], a)
    outcome = model.outcomes[k]
    outcome.count += 1
    # With tiles the states are replaced, so the reward must be theirs.
    outcome.reward += (r - outcome.reward) / (outcome.count if len(s.features) == 1 else 1)
    outcome.action, outcome.is_terminal, outcome.allowed = a, s2.is_terminal, len(s2.actions)
    for i in range(len(s.features)):
        model.features[k, 0, i], model.features[k, 1, i] = s.features[i], s2.features[i]
    for i in range(len(s2.actions)):
        model.actions[k, i] = s2.actions[i]


@inlined
def _leads_to(model: LearnedModel, k: int, s2: State) -> bool:
    """Say whether outcome k is this state, with the same actions allowed."""
    outcome = model.outcomes[k]
    if s2.is_terminal or outcome.is_terminal:
        return bool(s2.is_terminal and outcome.is_terminal)
    is_same = model.features[k, 1, 0] == s2.features[0] and outcome.allowed == len(s2.actions)
    for i in range(len(s2.actions) if is_same else 0):
        is_same &= model.actions[k, i] == s2.actions[i]
    return bool(is_same)


@inlined
def _link(model: LearnedModel, state: int, action: int) -> int:
    """Add an outcome to a state and action's list, and return its number."""
    if not _count_tried(model, state):
        model.states[model.sizes[0]] = state
        model.sizes[0] += 1
    model.sizes[1] += 1
    k = model.sizes[1]
    model.outcomes[k].next, model.first[state, action] = model.first[state, action], k
    return int(k)


@inlined
def _sample(agent: LearnerState, model: LearnedModel) -> tuple[State, int, float, State]:
    """Draw a state seen before, an action taken there, and an outcome by how often it came."""
    state = model.states[int(uniform(agent) * model.sizes[0])]
    skip, a = int(uniform(agent) * _count_tried(model, state)), -1
    while skip >= 0:
        a += 1
        skip -= model.first[state, a] > 0
    k, other, total = 0, model.first[state, a], 0
    while other:  # each outcome replaces the choice with the probability of its share so far
        total += model.outcomes[other].count
        if not k or uniform(agent) * total < model.outcomes[other].count:
            k = other
        other = model.outcomes[other].next
    outcome, actions = model.outcomes[k], model.actions[k, : model.outcomes[k].allowed]
    s = State(model.features[k, 0], actions, False, NO_ACTION)
    s2 = State(model.features[k, 1], actions, outcome.is_terminal > 0, NO_ACTION)
    return s, a, outcome.reward, s2


@inlined
def _count_tried(model: LearnedModel, state: int) -> int:
    tried = 0
    for action in range(model.first.shape[1]):
        tried += model.first[state, action] > 0
    return tried


def new_model(planning: int, rows: int, active: int, actions: int, most: int) -> LearnedModel:
    """`most` is the task's number of outcomes, or 0 if that is unknown."""
    room = 1 + (most or _ROOM // (2 * active + actions + _OUTCOME.itemsize // 8))
    return LearnedModel(
        planning,
        np.zeros((rows, actions), np.int32),
        np.zeros(rows, np.int32),
        np.zeros(room, _OUTCOME),
        np.zeros((room, 2, active), np.int32),
        np.zeros((room, actions), np.int32),
        np.zeros(2, np.int64),
    )


def model_tensors(model: LearnedModel) -> Tensors:
    used = slice(1, model.sizes[1] + 1)
    arrays = {name: model.outcomes[name] for name in (*_SAVED, "reward")}
    arrays |= {"features": model.features, "actions": model.actions}
    return {f"model.{name}": array[used].copy() for name, array in arrays.items()}


def restore_model(model: LearnedModel, saved: Model, rows: int) -> None:
    """Check every number that compiled code will use as an index."""
    (room, _, active), actions = model.features.shape, model.actions.shape[1]
    rewards = saved.tensor("model.reward", np.float64, None)
    if (size := len(rewards)) >= room:
        raise InputError(f"The model has more outcomes than {saved.task} can have. Train anew.")
    used = slice(1, size + 1)
    model.outcomes["reward"][used] = rewards
    ranges = (0, actions - 1), (1, 2**62), (0, 1), (1, actions)
    for name, within in zip(_SAVED, ranges, strict=True):
        model.outcomes[name][used] = saved.tensor(f"model.{name}", np.int64, size, within=within)
    features = saved.tensor("model.features", np.int32, size, 2, active, within=(0, rows - 1))
    allowed = saved.tensor("model.actions", np.int32, size, actions, within=(0, actions - 1))
    model.features[used], model.actions[used] = features, allowed
    _link_all(model, size)


@kernel
def _link_all(model: LearnedModel, size: int) -> None:
    for k in range(1, size + 1):
        _link(model, model.features[k, 0, 0], model.outcomes[k].action)
