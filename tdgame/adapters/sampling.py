"""Evaluates an agent by a match, for the kinds of task that have opponents."""

from tdgame.evaluation.results import Evaluation
from tdgame.evaluation.round_robin import RoundRobin
from tdgame.evaluation.statistics import wilson_interval


def sample_match(event: RoundRobin, games: int | None, *notes: str) -> Evaluation:
    """Play `games` between the event's two agents, or else as many as take a few seconds."""
    match = event.sample() if games is None else event.match()
    if match.distinct_games < match.games / 2:
        notes += (f"The interval allows for only {match.distinct_games:,} being different.",)
    if match.cut_off:
        notes += (f"{match.cut_off:,} games reached the cap on their length, and count as draws.",)
    win_rate = float((match.points > 0).mean())
    return Evaluation(
        match.points_per_game,
        optimal=0.0,
        exact=False,
        interval=match.interval,
        agent=event.agents[0].name,
        against=event.agents[1].name,
        games=match.games,
        note=" ".join(notes) or None,
        win_rate=win_rate,
        win_rate_interval=wilson_interval(win_rate, match.distinct_games),
        draw_rate=float((match.points == 0).mean()),
    )
