"""What a page may ask about a session, and how it may change one."""

from collections.abc import Callable, Sequence
from typing import Any

from tdgame.core.errors import IllegalMoveError, InputError
from tdgame.session.ply import Ply
from tdgame.session.record import GameRecord
from tdgame.session.session import Session
from tdgame.session.tutor import Tutor
from tdgame.terminal.wording import why_no_tutor

from . import views
from .requests import Json, numbered, optional, read_steps, required

MAX_DRAFTS = 256  # in one request


def drafts(session: Session, body: Json) -> list[Json]:
    wanted = required(body, "drafts", list)
    if len(wanted) > MAX_DRAFTS:
        raise InputError(f"Ask about {MAX_DRAFTS} drafts at most.")
    return [views.draft_view(session.decision, read_steps(steps)) for steps in wanted]


def game(session: Session, body: Json) -> Json:
    return views.game_view(session, _record(session, body))


def advice(session: Session, body: Json) -> Json:
    return views.advice_view(session, _record(session, body), _tutor(session))


def verdict(session: Session, body: Json) -> Json:
    ply = numbered(_record(session, body).plies, body, "place")
    return views.verdict_view(_tutor(session).verdict(ply))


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


QUESTIONS: dict[str, Callable[[Session, Json], Any]] = {
    verb.__name__: verb for verb in (drafts, game, advice, verdict)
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
