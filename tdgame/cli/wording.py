"""The words and sentences that several commands print."""

from typing import NamedTuple

from tdgame.core.task import Task
from tdgame.evaluation.results import SHARE, Evaluation, Solution
from tdgame.storage.model import Model

_NEGLIGIBLE = 5e-6


class Nouns(NamedTuple):
    """A game has games, moves and positions where a Gymnasium task has the textbook's words."""

    episodes: str
    steps: str
    states: str
    result: str  # of a lone player
    verb: str  # what a person does with an agent


def nouns(task: Task) -> Nouns:
    if task.kind == "gymnasium":
        return Nouns("episodes", "steps", "states", "return", "Watch")
    return Nouns("games", "moves", "positions", "expected score", "Play")


def describe_evaluation(found: Evaluation) -> str:
    return " ".join(filter(None, [_finding(found), _win_rate(found), found.note]))


def describe_solution(solution: Solution) -> str:
    task, value = solution.agent.task, solution.value
    if task.players > 1:
        finding = f"With perfect play the first mover gets {value:+.6f} points a game."
    else:
        finding = f"The best possible {nouns(task).result} is {value:.6g}."
    size = f"{solution.states:,} {nouns(task).states}"
    return f"Solved {task.name}: {size} in {solution.seconds:.1f} s.\n{finding}"


def describe_missed_reward(model: Model, task: Task, found: Evaluation) -> str | None:
    """Say so if a single-agent run never met a reward that it could learn from, and what helps."""
    returns = {point.strength for point in model.run.curve} if model.run else set()
    is_best = found.optimal is not None and found.value >= found.optimal
    if task.kind != "gymnasium" or found.value > 0 or is_best:
        return None
    optimism = ""
    if model.settings.get("initial") == 0:
        command = task.command("train", "--agent", f"{model.agent}:initial=1")
        optimism = f" Optimistic starting values make it explore further: {command}"
    if returns != {found.value}:  # costs and penalties move the curve, even with no reward in sight
        is_missed = (found.optimal or 0) > 0
        return (
            f"It does not earn the reward yet. Give it more --steps.{optimism}"
            if is_missed
            else None
        )
    if found.value == 0 and optimism:
        return f"Training never found a reward.{optimism}"
    return (
        f"Training never found a reward: every episode returned {found.value:g}. Give it more "
        "--steps, or longer episodes with --option max_episode_steps=N."
    )


def _win_rate(found: Evaluation) -> str | None:
    if not found.win_rate_interval or found.measure == SHARE:
        return None
    low, high = found.win_rate_interval
    draws = f", and draws {found.draw_rate:.1%}" if found.draw_rate else ""
    return f"It wins {found.win_rate:.1%} ({low:.1%} to {high:.1%}){draws}."


def _finding(found: Evaluation) -> str:
    agent, against = found.agent, found.against
    if against and found.exact:
        if found.value > -_NEGLIGIBLE:
            return f"{agent} is unbeatable: even {against} gains nothing (exact)."
        return f"{agent} loses {-found.value:.5f} points a game to {against} (exact)."
    shown = "{:.1%}" if found.measure == SHARE else "{:+.3f}" if against else "{:.5g}"
    how = "exact" if found.exact else "up to the cap"
    if found.interval:
        low, high = map(shown.format, found.interval)
        how = f"95% interval {low} to {high}"
        how += (
            f", {found.games:,} {'games' if against or found.measure else 'episodes'}"
            if found.games
            else ""
        )
    value = shown.format(found.value)
    if found.measure == SHARE:
        return f"{agent} takes {value} of the wins, with {against} in the other seats ({how})."
    if against:
        return f"{agent} scores {value} points a game against {against} ({how})."
    best = "" if found.optimal is None else f" The best possible is {found.optimal:.5g}."
    return f"{agent} gets a {found.measure or 'return'} of {value} ({how}).{best}"
