"""A session as JSON. A position is a state, and whether it is seen from the person's side."""

from collections.abc import Sequence
from functools import lru_cache

from tdgame.core.arrays import State
from tdgame.core.game import Game
from tdgame.session.ply import Decision, Ply
from tdgame.session.record import GameRecord
from tdgame.session.session import Score, Session
from tdgame.session.tutor import RatedMove, Tutor, Verdict
from tdgame.terminal.wording import describe_player, describe_result, describe_verdict, why_no_tutor

from .lobby import adjustable_options
from .requests import Json
from .sessions import ServedSession


def session_view(served: ServedSession) -> Json:
    session, game = served.session, served.session.game
    return game_view(session, session.record) | {
        "id": served.id,
        "version": served.version,
        "game": game.name,
        "board": _board(game),
        "moveHelp": game.notation.move_help,
        "opponentName": session.opponent.name,
        "opponentTitle": describe_player(session.opponent),
        "tutor": session.tutor and describe_player(session.tutor.evaluator),
        "whyNoTutor": why_no_tutor(game),
        "score": session.score._asdict(),
        "games": _score_sheet(session),
        "canUndo": session.can_undo,
        "turn": None if session.outcome else _turn(session.decision),
        "resume": "Resume your last game" if session.can_undo and not session.outcome else None,
        # The page keeps this, and sends it back to a server that has lost the session.
        "replay": {
            "id": served.id,
            "version": served.version,
            "game": game.name,
            "options": adjustable_options(game),
            "opponent": served.opponent,
            "first": session.first,
            "history": session.history(),
        },
    }


def game_view(session: Session, record: GameRecord) -> Json:
    outcome = record.outcome
    return {
        "number": record.number,
        "plies": [_ply(ply) for ply in record.plies],
        "result": outcome and {"text": describe_result(session, record), "points": outcome.points},
    }


def advice_view(session: Session, record: GameRecord, tutor: Tutor) -> Json:
    review, outcome, outcomes = tutor.review(record.plies), record.outcome, session.game.outcomes
    hints = tutor.hints(session.decision) if record is session.record and not outcome else []
    return {
        "outcomes": [each._asdict() for each in outcomes],
        "hints": [{"ply": _ply(hint.ply)} | _prospects(hint) for hint in hints],
        "verdicts": {place: verdict_view(verdict) for place, verdict in review.verdicts.items()},
        "errorRate": review.error_rate,
        "final": outcome
        and {
            "value": outcome.points,
            "chances": {each.name: float(each == outcome) for each in outcomes},
        },
    }


def verdict_view(verdict: Verdict) -> Json:
    return _prospects(verdict.played) | {
        "best": _ply(verdict.best.ply),
        "isError": verdict.is_error,
        "loss": verdict.loss,
        "grade": verdict.grade,
        "text": describe_verdict(verdict),
    }


def draft_view(decision: Decision, steps: Sequence[int]) -> Json:
    """Describe a move in the making, which leaves the session as it is."""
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


def _board(game: Game) -> Json:
    """Say which module draws the board, unless the game has its own, and what it is made with."""
    return {
        "game": game.name,
        "module": None if game.web_board else "/static/plain.js",
        "options": {**game.defaults, **game.options},
    }


def _score_sheet(session: Session) -> list[Json]:
    lines, score = [], Score()
    for record in session.records:
        score = score.after(record.outcome.points) if record.outcome else score
        if record.plies or record is session.record:
            unfinished = "In play" if record is session.record else "Unfinished"
            text = describe_result(session, record) or unfinished
            points = [score.points, score.points_against]
            lines.append({"number": record.number, "text": text, "score": points})
    return lines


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
        "text": str(decision),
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
        "text": str(decision),
        "name": ply.label,
        "passed": decision.must_pass,
        "steps": [action for _, action in steps],
        "frames": [*frames, _position(game, ply.after, ply.yours_next)],
    }


def _prospects(rated: RatedMove) -> Json:
    """Give a move's value and chances from the person's side."""
    if rated.ply.decision.yours:
        return {"value": rated.value, "chances": rated.chances}
    chances = dict(zip(rated.chances, reversed(rated.chances.values()), strict=True))
    return {"value": -rated.value, "chances": chances}
