"""What a page may ask about a session, and how it may change one."""

import copy
from collections.abc import Callable, Sequence
from typing import Any

from tdgame.core.errors import IllegalMoveError, InputError
from tdgame.session.ply import Decision, Ply
from tdgame.session.record import GameRecord
from tdgame.session.recording import transcribe
from tdgame.session.session import Session
from tdgame.session.tutor import Tutor
from tdgame.storage.transcripts import write_transcript
from tdgame.terminal.wording import why_no_tutor

from . import views
from .advice import hints_view, review_view, rollout_view, verdict_view
from .positions import draft_view
from .requests import Json, numbered, optional, read_steps, required

MAX_DRAFTS = 256  # in one request


def drafts(session: Session, body: Json) -> list[Json]:
    wanted = required(body, "drafts", list)
    if len(wanted) > MAX_DRAFTS:
        raise InputError(f"Ask about {MAX_DRAFTS} drafts at most.")
    return [draft_view(session.decision, read_steps(steps)) for steps in wanted]


def game(session: Session, body: Json) -> Json:
    return views.played_game_view(session, _record(session, body))


def advice(session: Session, body: Json) -> Json:
    record, tutor = _record(session, body), _tutor(session)
    view = review_view(session.game, record, tutor.review(record.plies))
    in_play = record is session.record and not record.outcome
    return view | hints_view(tutor, session.decision) if in_play else view


def transcript(session: Session, body: Json) -> Json:
    """Write the match that a game belongs to, or all the games outside match play."""
    record, past = _record(session, body), copy.copy(session)
    while past.match_records[0].number > record.number:
        past.records = past.records[:-1]
    if not (games := transcribe(past)).games:
        raise InputError("There is nothing to save yet: a file holds games from their first move.")
    match_format = session.game.notation.match_format
    name = session.game.name + (match_format.suffix if match_format else ".jsonl")
    return {"name": name, "text": write_transcript(session.game, games)}


def details(tutor: Tutor, decision: Decision, played: Ply | None) -> Json:
    if played is None:
        return hints_view(tutor, decision)
    verdict = tutor.verdict(played)
    return hints_view(tutor, decision, verdict.played) | {"verdict": verdict_view(verdict)}


def move(session: Session, body: Json) -> None:
    decision, text = session.decision, optional(body, "text", str)
    ply = decision.follow(read_steps(body.get("steps"))) if text is None else decision.read(text)
    if not isinstance(ply, Ply):
        raise IllegalMoveError("That move is not finished.")
    session.play(ply)


def undo(session: Session, body: Json) -> None:
    session.undo()


def rematch(session: Session, body: Json) -> None:
    session.rematch()


def position(session: Session, body: Json) -> Sequence[str]:
    return session.set_up(required(body, "text", str))


def answer(verb: str, session: Session, body: Json) -> Any:
    if verb in QUESTIONS:
        return QUESTIONS[verb](session, body)
    played = (
        None if body.get("place") is None else numbered(_record(session, body).plies, body, "place")
    )
    return ABOUT_A_DECISION[verb](
        _tutor(session), played.decision if played else session.decision, played
    )


QUESTIONS: dict[str, Callable[[Session, Json], Any]] = {
    verb.__name__: verb for verb in (drafts, game, advice, transcript)
}
# These ask about the present decision, or about an earlier one and what was played in it.
ABOUT_A_DECISION: dict[str, Callable[[Tutor, Decision, Ply | None], Json]] = {
    "details": details,
    "rollout": rollout_view,
}
# Each may return notes for the person.
CHANGES: dict[str, Callable[[Session, Json], Sequence[str] | None]] = {
    verb.__name__: verb for verb in (move, undo, rematch, position)
}
NEW_GAMES = {"rematch", "position"}


def _record(session: Session, body: Json) -> GameRecord:
    return numbered(session.records, body, "number", 1) if "number" in body else session.record


def _tutor(session: Session) -> Tutor:
    if session.tutor is None:
        raise InputError(why_no_tutor(session.game))
    return session.tutor
