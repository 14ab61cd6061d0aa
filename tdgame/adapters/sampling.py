"""Evaluates an agent by a match, for the kinds of task that have opponents."""

from dataclasses import replace

from tdgame.core.arrays import Bools
from tdgame.evaluation.match import Match
from tdgame.evaluation.results import SHARE, Evaluation
from tdgame.evaluation.round_robin import RoundRobin
from tdgame.evaluation.statistics import wilson_interval


def sample_match(event: RoundRobin, games: int | None, *notes: str) -> Evaluation:
    """Play `games` between the event's two agents, or else as many as take a few seconds."""
    match, note = _sample(event, games, *notes)
    agent, other = event.agents
    found = Evaluation(match.points_per_game, 0.0, False, match.interval, agent.name, other.name)
    found = replace(found, games=match.games, note=note)
    return _with_rates(found, match, match.points > 0, match.points == 0)


def sample_solo(event: RoundRobin, games: int | None, measure: str) -> Evaluation:
    """Sample the first agent's score, or its share of the wins against the second."""
    event.solo, (agent, other) = True, event.agents
    match, note = _sample(event, games)
    found = Evaluation(match.points_per_game, None, False, match.interval, agent.name)
    found = replace(found, games=match.games, note=note, measure=measure)
    if measure != SHARE:
        return found
    low, high = match.interval
    found = replace(found, interval=(max(low, 0.0), high), against=other.name)
    return _with_rates(found, match, match.points == 1, (match.points > 0) & (match.points < 1))


def _sample(event: RoundRobin, games: int | None, *notes: str) -> tuple[Match, str | None]:
    match = event.sample() if games is None else event.match()
    if match.distinct_games < match.games / 2:
        notes += (f"The interval allows for only {match.distinct_games:,} being different.",)
    if match.cut_off:
        notes += (f"{match.cut_off:,} games reached the cap on their length, and count as draws.",)
    return match, " ".join(notes) or None


def _with_rates(found: Evaluation, match: Match, won: Bools, drawn: Bools) -> Evaluation:
    wins, draws = float(won.mean()), float(drawn.mean())
    interval = wilson_interval(wins, match.distinct_games)
    return replace(found, win_rate=wins, win_rate_interval=interval, draw_rate=draws)
