"""The table as JSON. A position is a state, and whether it is seen from the person's side."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from tdgame.core.arrays import State
from tdgame.core.game import Game
from tdgame.session.ply import Decision, Ply
from tdgame.session.session import Session
from tdgame.session.tutor import RatedMove, Tutor, Verdict
from tdgame.terminal.wording import describe_player, describe_result, describe_verdict, why_no_tutor

from .lobby import Seat

Json = dict[str, Any]


def table_view(seat: Seat) -> Json:
    table, game = seat.table, seat.table.game
    return {
        "id": seat.id,
        "version": seat.version,
        "number": table.number,
        "game": game.name,
        "hasBoard": game.web_board is not None,
        "moveHelp": game.notation.move_help,
        "opponent": seat.opponent,
        "opponentName": table.opponent.name,
        "opponentTitle": describe_player(table.opponent),
        "first": table.first,
        "tutor": table.tutor and describe_player(table.tutor.evaluator),
        "whyNoTutor": why_no_tutor(game),
        "score": table.score._asdict(),
        "canUndo": table.can_undo,
        "plies": [_ply(ply) for ply in table.plies],
        "result": table.outcome
        and {"text": describe_result(table, table.record), "points": table.outcome.points},
        "turn": None if table.outcome else _turn(table.decision),
    }


def advice_view(table: Session, tutor: Tutor) -> Json:
    review = tutor.review(table.plies)
    hints = [] if table.outcome else tutor.hints(table.decision)
    return {
        "outcomes": [outcome._asdict() for outcome in table.game.outcomes],
        "hints": [_rated(hint) for hint in hints],
        "verdicts": {place: _verdict(verdict) for place, verdict in review.verdicts.items()},
        "errorRate": review.error_rate,
        "worst": review.worst(),
    }


def draft_view(decision: Decision, steps: Sequence[int]) -> Json:
    """Describe a move in the making, which leaves the table as it is."""
    game, reached = decision.game, decision.follow(steps)
    if isinstance(reached, Ply):
        position, dice, legal = _position(game, reached.after, reached.yours_next), [], []
    else:
        position, dice = _position(game, reached.state, True), list(reached.dice)
        legal = game.controls.legal(reached)
    return {
        "steps": list(steps),
        "position": position,
        "unused": [int(die) for die in dice],
        "legal": [int(action) for action in legal],
        "move": reached.name if isinstance(reached, Ply) else None,
    }


def _position(game: Game, state: State, yours: bool) -> Json:
    tally = game.notation.tally(state).items()
    return {
        "state": state.tolist(),
        "yours": yours,
        "tally": {name: [int(n) for n in (pair if yours else pair[::-1])] for name, pair in tally},
        "picture": None if game.web_board else game.notation.draw(state, yours).plain,
    }


def _turn(decision: Decision) -> Json:
    game = decision.game
    # Without a board, each whole move gets a button.
    rows = range(len(decision.moves.after) if decision.forced or not game.web_board else 0)
    return {
        "roll": decision.dice,
        "text": game.notation.write_position(decision.state),
        "mustPass": decision.must_pass,
        "moves": [_ply(Ply(decision, row)) for row in rows],
        "draft": draft_view(decision, []),
    }


@lru_cache(1024)
def _ply(ply: Ply) -> Json:
    """Describe a move, with the position before it and after each of its steps."""
    decision, game = ply.decision, ply.decision.game
    steps = ply.steps()
    frames = [_position(game, state, decision.yours) for state, _ in steps]
    return {
        "yours": decision.yours,
        "roll": decision.dice,
        "text": game.notation.write_position(decision.state),
        "name": ply.name,
        "passed": decision.must_pass,
        "steps": [action for _, action in steps],
        "frames": [*frames, _position(game, ply.after, ply.yours_next)],
    }


def _rated(rated: RatedMove) -> Json:
    return {"ply": _ply(rated.ply), "value": rated.value, "chances": rated.chances}


def _verdict(verdict: Verdict) -> Json:
    return {
        "value": verdict.played.value,
        "chances": verdict.played.chances,
        "best": _ply(verdict.best.ply),
        "loss": verdict.loss,
        "grade": verdict.grade,
        "text": describe_verdict(verdict),
    }
