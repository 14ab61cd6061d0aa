"""The values of a fixed policy, estimated from its experience."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from tdgame.core.errors import InputError, unknown
from tdgame.core.run import Budget
from tdgame.core.settings import Spec, checked, number, one_of
from tdgame.gym.features import tiled_axes
from tdgame.gym.maps import maps
from tdgame.gym.policy import Exploring
from tdgame.gym.task import GymTask
from tdgame.lookup.agents import AgentLike, load
from tdgame.lookup.models import find_task_for
from tdgame.training.learners import find_learner
from tdgame.training.policy_evaluation import PolicyEvaluation
from tdgame.training.prediction import Prediction
from tdgame.training.repeats import Repeats

# Each method is the on-policy learner with its choices made for it.
METHODS = {
    "monte-carlo": "monte-carlo",
    "td0": "sarsa",
    "n-step": "n-step-sarsa",
    "td-lambda": "sarsa-lambda",
    "true-online-td": "true-online-sarsa",
}
_RECORDED = 1_000_000  # steps, by default, when each is kept: 32 MB
# A fixed policy's values stand still, so the step size can fall with the visits. A rare state then
# loses its initial value at once, and Monte Carlo's estimate is the plain mean of the returns.
_ALPHA_FOR_MEANS, _ALPHA_FOR_TD = "1/n", "1..0/n^0.3"


def predict(
    task: Any,
    policy: AgentLike = "random",
    *,
    method: str = "td0",
    values: str = "v",
    episodes: int | str | None = None,
    steps: int | str | None = None,
    runs: int | str = 1,
    epsilon: float | str | None = None,
    record: bool = False,
    seed: int | None = None,
    workers: int | None = None,
    options: Mapping[str, Any] | None = None,
    plot: str | os.PathLike[str] | None = None,
    on_progress: Callable[[float], None] | None = None,
    **settings: Any,
) -> Prediction:
    """Estimate a policy's state values ("v") or action values ("q"), averaged over `runs`.

    `settings` are the method's: `alpha`, `gamma`, `n`, `lambda_`, `traces`, `initial`. With
    `epsilon`, the policy takes a random action that often. `record=True` keeps every step and its
    TD error.
    """
    task = find_task_for(task, options, policy)
    if not isinstance(task, GymTask):
        raise InputError(
            f"predict is for Gymnasium tasks, and {task.name} is a game. "
            "For a position's value, see: tdgame hint --help"
        )
    method, given = Spec.parse(method)
    if (method := method.lower()) not in METHODS:
        raise unknown("method", method, METHODS)
    by_action = checked("values", values, one_of("v", "q")) == "q"
    repeats, asked = Repeats.of(runs, seed, workers, None), Budget.of(episodes, steps)
    agent = load(policy, task)
    epsilon = checked("epsilon", given.pop("epsilon", epsilon or 0), number(0, 1))
    actor = Exploring(task, agent, epsilon) if epsilon else agent

    kind: Any = find_learner(METHODS[method], task)
    given |= {key.rstrip("_"): value for key, value in settings.items() if value is not None}
    chosen, planned = kind.plan(task, _with_defaults(given, task, method, kind), asked, 1)
    in_all = min(planned.amount, _RECORDED) if record else planned.amount
    budget = asked or Budget(max(1, in_all // len(repeats.seeds)), planned.unit)
    evaluation = PolicyEvaluation(task, actor, kind, chosen, budget, by_action, record)
    exact = evaluation.exact
    if plot is not None:
        from tdgame.plots.figure import check_file

        check_file(plot)
        if exact is None and not maps(task, lambda _: np.zeros(1), tiled=bool(chosen.tiles)):
            raise InputError(f"{task.name} has no exact values and no map. Leave out --plot.")

    batches = []
    for _, batch in repeats.do([evaluation.run], task, budget, compiled=exact is not None):
        batches.append(batch)
        if on_progress:
            on_progress(sum(len(batch.errors) for batch in batches) / len(repeats.seeds))
    result = Prediction(
        task=task,
        policy=agent.name,
        method=method,
        kind="q" if by_action else "v",
        settings=chosen.as_dict() | {"epsilon": epsilon},
        seed=repeats.seeds[0],
        runs=len(repeats.seeds),
        episodes=sum(batch.episodes for batch in batches),
        steps=sum(batch.steps for batch in batches),
        route=batch.route,
        unit=budget.unit,
        x=np.concatenate([[0], evaluation.grid]),
        errors=None if exact is None else np.concatenate([batch.errors for batch in batches]),
        history=[steps for batch in batches for steps in batch.history],
        _estimate=evaluation.mean(batches),
        _exact=exact,
    )
    if plot is not None:
        from tdgame.plots.prediction import draw_prediction

        draw_prediction(result, plot)
    return result


def _with_defaults(given: dict[str, Any], task: GymTask, method: str, kind: Any) -> dict[str, Any]:
    for key, owner in ("lambda", "td-lambda"), ("traces", "td-lambda"), ("n", "n-step"):
        if key in given and key not in kind.Options().as_dict():
            raise InputError(f"{method} has no {key}. Leave it out, or use --method {owner}.")
    quoted = getattr(task.env.unwrapped, "gamma", None) if task.transitions else None
    usual: dict[str, Any] = {"gamma": quoted or 0.99}
    # Accumulating traces keep the learner's own α, which is small enough for them.
    if not tiled_axes(task, given) and str(given.get("traces")).lower() != "accumulating":
        usual["alpha"] = _ALPHA_FOR_MEANS if method == "monte-carlo" else _ALPHA_FOR_TD
    return usual | given
