"""Measures one agent: exactly where that is possible, and otherwise by sampling."""

from collections.abc import Mapping
from typing import Any

from tdgame.core.errors import InputError
from tdgame.core.player import Player
from tdgame.evaluation.results import BEST_RESPONSE, DIGITS, Evaluation
from tdgame.evaluation.round_robin import RoundRobin
from tdgame.lookup.agents import AgentLike, default_agent, load
from tdgame.lookup.tasks import find_task
from tdgame.solver.best_response import can_be_exact, exact_value
from tdgame.solver.solver import solve_if_small


def evaluate(
    task: Any,
    agent: AgentLike | None = None,
    *,
    against: AgentLike | None = None,
    games: int | None = None,
    seed: int | None = None,
    workers: int | None = None,
    options: Mapping[str, Any] | None = None,
) -> Evaluation:
    """Return an agent's points a game over both seats, or its return in a Gymnasium task.

    In a small game the value is exact, against a best response, unless `against` names an
    opponent. `games` is the size of the sample, where one is needed: by default 1,000,
    or fewer if they are slow.
    """
    found = find_task(task, options)
    agent = default_agent(found) if agent is None else agent
    if not found.two_player:
        from tdgame.api.gym import evaluate_task

        if against is not None:
            raise InputError(f"{found.name} has one player. Leave out --against.")
        return evaluate_task(found, load(agent, found), seed=seed, episodes=games)

    event = RoundRobin(
        found, [agent, "random" if against is None else against], games, seed, workers
    )
    player, notes = event.agents[0], []
    if against is None and isinstance(player, Player) and solve_if_small(player.game):
        if (value := exact_value(player)) is not None:
            value = min(round(value, DIGITS), 0) + 0.0
            return Evaluation(value, 0.0, True, None, player.name, BEST_RESPONSE)
        event = RoundRobin(found, [agent, "perfect"], games, seed, workers)
        why = "chooses at random by unknown odds" if can_be_exact(player) else "plays too slowly"
        notes.append(f"It {why}, so its best response is unknown.")
    match = event.sample() if games is None else event.match()
    if match.distinct_games < match.games / 2:
        notes.append(f"The interval allows for only {match.distinct_games:,} being different.")
    if match.cut_off:
        notes.append(
            f"{match.cut_off:,} games reached the cap on their length, and count as draws."
        )
    return Evaluation(
        match.points_per_game,
        optimal=0.0,
        exact=False,
        interval=match.interval,
        agent=player.name,
        against=event.agents[1].name,
        games=match.games,
        note=" ".join(notes) or None,
    )
