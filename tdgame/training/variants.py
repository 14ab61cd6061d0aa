"""The variants in a comparison: each learner, at each point of a sweep."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from tdgame.core.errors import InputError, unknown
from tdgame.core.run import Budget
from tdgame.core.settings import canonical_key
from tdgame.core.sweep import MAX_COMBINATIONS, combinations, read_sweep
from tdgame.core.task import Task
from tdgame.training.learners import Choice, LearnerLike, choose_learner, given_settings


class Variant(NamedTuple):
    learner: str  # as it was typed
    swept: dict[str, Any]  # its point of the sweep
    choice: Choice
    settings: dict[str, Any]  # with the defaults filled in

    @property
    def name(self) -> str:
        """The LEARNER argument that `train` would take for it."""
        swept = ",".join(f"{key}={value}" for key, value in self.swept.items())
        separator = "," if "=" in self.learner else ":"
        return f"{self.learner}{separator}{swept}" if swept else self.learner


def plan_variants(
    task: Task,
    learners: Sequence[LearnerLike],
    shared: Mapping[str, Any],
    sweep: Mapping[str, list[Any]],
    budget: Budget | None,
) -> tuple[list[Variant], Budget]:
    """Check every learner and its settings before any runs, and settle the budget.

    A shared or swept setting goes to the learners that have it and do not set it themselves.
    """
    shared, choices = given_settings(shared), [choose_learner(task, one) for one in learners]
    keys = [choice.kind.Options().as_dict().keys() for choice in choices]
    known, variants = set().union(*keys), []
    for key in sweep:
        if key not in known:
            raise unknown("setting", key, sorted(known))
        takers = [c for c, its in zip(choices, keys, strict=True) if key in its - c.given.keys()]
        if key in shared or not takers:
            raise InputError(f"{key} is both set and swept. Keep one.")
    for learner, choice, its_keys in zip(learners, choices, keys, strict=True):
        label = learner.__name__ if isinstance(learner, type) else str(learner).strip()
        # A setting that no learner has is left in, to be refused.
        base = {key: value for key, value in shared.items() if key in its_keys or key not in known}
        its_sweep = {k: v for k, v in sweep.items() if k in its_keys and k not in choice.given}
        for swept in combinations(its_sweep):
            given = base | swept | choice.given
            budget = budget or _a_tenth(choice.kind.plan(task, given, None, 1)[1])
            settings, _ = choice.kind.plan(task, given, budget, 1)
            variants.append(Variant(label, swept, choice._replace(given=given), settings.as_dict()))
    if len(variants) > MAX_COMBINATIONS:
        raise InputError(f"That makes {len(variants):,} learners, of at most {MAX_COMBINATIONS:,}.")
    assert budget is not None
    return variants, budget


def canonical_sweep(sweep: Mapping[str, list[Any]]) -> dict[str, list[Any]]:
    found = {canonical_key(key): _unbracketed(key, values) for key, values in sweep.items()}
    if len(found) < len(sweep):
        raise InputError("A setting is swept twice. List all its values in one sweep.")
    return found


def _unbracketed(key: str, values: list[Any]) -> list[Any]:
    """No setting is a list, so alpha=[0.1, 0.5] is two values."""
    inner = isinstance(values[0], str) and re.fullmatch(r"[\[({](.*)[\])}]", values[0])
    return read_sweep({key: inner[1]})[key] if inner and len(values) == 1 else values


def _a_tenth(budget: Budget) -> Budget:
    amount, unit = budget
    return Budget(amount / 10 if unit == "seconds" else max(1, int(amount) // 10), unit)
