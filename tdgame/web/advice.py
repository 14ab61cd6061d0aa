"""The tutor's advice as JSON. Between two players, values and chances are the person's."""

import numpy as np

from tdgame.api.rollout import DEFAULT_GAMES, rollout
from tdgame.core.game import Game
from tdgame.cube.players import cubeful
from tdgame.session.default_search import at_depth
from tdgame.session.doubling import Doubling
from tdgame.session.ply import Decision, Ply
from tdgame.session.record import GameRecord
from tdgame.session.tutor import RatedMove, Review, Tutor, Verdict
from tdgame.terminal.wording import describe_verdict

from .positions import ply_view
from .requests import Json

_FEWEST_MOVES, _MOST_MOVES = 3, 12  # in a rollout


def review_view(game: Game, record: GameRecord, review: Review) -> Json:
    view: Json = {
        "outcomes": [outcome._asdict() for outcome in game.outcomes],
        "unit": "equity" if record.cube else "points",
        "verdicts": {place: verdict_view(verdict) for place, verdict in review.verdicts.items()},
        "errorRate": review.error_rate,
    }
    # With a cube, the points that were won are not on the scale of the equities.
    if (result := record.outcome) and not record.cube:
        chances = {outcome.name: float(outcome == result) for outcome in game.outcomes}
        view["final"] = {"value": result.points, "chances": chances}
    return view


def hints_view(tutor: Tutor, decision: Decision, played: RatedMove | None = None) -> Json:
    """List the best choices, with what each is worth to the player who decides."""
    rated = tutor.hints(decision)
    if played:  # which was searched in full, even if the hints' search dropped it early
        rated = [hint for hint in rated if hint.ply != played.ply] + [played]
        rated.sort(key=lambda hint: -hint.value)
    hints = [{"ply": ply_view(hint.ply), "worth": hint.value} | _prospects(hint) for hint in rated]
    if not isinstance(decision, Doubling):
        return {"hints": hints}
    found = cubeful(tutor.evaluator).decide(decision.state[np.newaxis], decision.cubes)
    return {"hints": hints, "cube": found[0].as_json()}


def rollout_view(tutor: Tutor, decision: Decision, played: Ply | None) -> Json:
    """Play out the cube actions, or the best moves down to the one that was played."""
    game, player, count = decision.game, at_depth(tutor.evaluator, 0), None
    if not isinstance(decision, Doubling):
        ranked = [hint.ply for hint in Tutor(player).hints(decision, _MOST_MOVES)]
        wanted = played, tutor.hints(decision)[0].ply
        count = max(
            _FEWEST_MOVES, *(ranked.index(ply) + 1 if ply in ranked else 0 for ply in wanted)
        )
    games = DEFAULT_GAMES if game.rules.compiled else DEFAULT_GAMES // 10
    return rollout(game, str(decision), agent=player, games=games, moves=count).as_json()


def verdict_view(verdict: Verdict) -> Json:
    return _prospects(verdict.played) | {
        "best": ply_view(verdict.best.ply),
        "bestValue": _prospects(verdict.best)["value"],
        "isError": verdict.is_error,
        "loss": verdict.loss,
        "grade": verdict.grade,
        "text": describe_verdict(verdict),
    }


def _prospects(rated: RatedMove) -> Json:
    """A proof is always the mover's, and `player` says who that is."""
    decision = rated.ply.decision
    proven = {"proven": rated.proof and rated.proof.as_json() | {"player": decision.seat}}
    if decision.game.players != 2:
        return {"value": rated.value, "player": decision.seat} | proven
    if decision.yours:
        return {"value": rated.value, "chances": rated.chances} | proven
    chances = dict(zip(rated.chances, reversed(rated.chances.values()), strict=True))
    return {"value": -rated.value, "chances": chances} | proven
