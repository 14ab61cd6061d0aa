"""Progress bars on a terminal. Elsewhere a training run logs an occasional line."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from datetime import timedelta

from rich.progress import (
    BarColumn,
    MofNCompleteColumn,
    Progress,
    ProgressColumn,
    TaskProgressColumn,
    TextColumn,
    TimeRemainingColumn,
)

from tdgame.cli.output import messages
from tdgame.core.agent import Learner

_LOG_EVERY = 10  # seconds


@contextmanager
def progress() -> Iterator[Callable[[float], None]]:
    """Yield a function that takes the fraction done."""
    bar = _bar(BarColumn(), TaskProgressColumn(), TimeRemainingColumn())
    row = bar.add_task("", total=1)
    with bar.live if messages.is_terminal else nullcontext():
        yield lambda done: bar.update(row, completed=done)


@contextmanager
def games_progress() -> Iterator[Callable[[int, int], None]]:
    """Yield a function that takes how many games are done, and of how many."""
    with _bar(*Progress.get_default_columns(), MofNCompleteColumn()) as bar:
        row = bar.add_task("Playing", total=None)
        yield lambda done, total: bar.update(row, completed=done, total=total)


@contextmanager
def training_progress() -> Iterator[Callable[[Learner], None]]:
    """Yield the function that `train` reports to."""
    text = TextColumn("{task.description}", markup=False)
    bar = _bar(BarColumn(14), TaskProgressColumn(), text)
    row = bar.add_task("", total=1)
    began: float | None = None  # the run's seconds when we first heard of it
    first_fraction = logged = 0.0

    def report(learner: Learner) -> None:
        nonlocal began, first_fraction, logged
        run = learner.run
        if began is None:
            began, first_fraction, logged = run.seconds, run.fraction, run.seconds
            messages.print(_heading(learner))
            if messages.is_terminal:
                bar.start()
        if run.finished:
            if messages.is_terminal:
                bar.stop()
            return
        if run.fraction <= first_fraction:
            return
        left = (run.seconds - began) * (1 - run.fraction) / (run.fraction - first_fraction)
        status = _status(learner, left)
        bar.update(row, completed=run.fraction, description=status)
        if not messages.is_terminal and run.seconds >= logged + _LOG_EVERY:
            logged = run.seconds
            messages.print(f"{run.fraction:4.0%} {status}")

    try:
        yield report
    finally:
        if messages.is_terminal:
            bar.stop()


def _bar(*columns: ProgressColumn) -> Progress:
    return Progress(*columns, console=messages, transient=True, disable=not messages.is_terminal)


def _heading(learner: Learner) -> str:
    run = learner.run
    route = f" ({learner.route})" if learner.route else ""
    left = f"{run.left:,.0f}" if run.left >= 1 else f"{run.left:.2g}"
    return f"Learning {learner.task.name} for {left} {run.budget.unit}, seed {run.seed}{route}"


def _status(learner: Learner, left: float) -> str:
    run = learner.run
    is_game = learner.task.kind != "gymnasium"
    count, unit = (run.episodes, "games") if is_game else (run.steps, "steps")
    parts = [f"{count / run.seconds:,.0f} {unit}/s", f"{timedelta(seconds=round(left))} left"]
    if run.curve:
        strength, measure = run.curve[-1].strength, re.sub(".* against ", "v. ", run.measure)
        won = f", {run.matches[-1].win_rate:.0%} won" if run.matches else ""
        parts.append(f"{strength:+,.{0 if abs(strength) >= 100 else 2}f} {measure}{won}")
    return " · ".join(parts)
