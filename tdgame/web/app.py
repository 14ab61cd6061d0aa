"""The routes. No handler waits once it has read its request, so changes never interleave."""

from pathlib import Path
from typing import Any, TypeVar

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from tdgame.core.errors import IllegalMoveError, InputError
from tdgame.session.ply import Ply
from tdgame.terminal.wording import why_no_tutor

from . import views
from .guard import Guard
from .lobby import Lobby, Seat
from .views import Json

T = TypeVar("T")
MAX_DRAFTS = 256  # in one request

# Stated here, because Windows takes media types from a registry that other programs change.
_MEDIA = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}


def create_app(lobby: Lobby, port: int, tutor: bool = True) -> Starlette:
    folder = Path(__file__).with_name("static")
    files = {path.name: path for path in folder.iterdir() if path.suffix in _MEDIA}

    async def static(request: Request) -> Response:
        return _file(files.get(request.path_params.get("name", "index.html")))

    async def board(request: Request) -> Response:
        return _file(lobby.find_game(request.path_params["game"]).web_board)

    async def defaults(request: Request) -> Response:
        return JSONResponse(
            {"games": lobby.games(), "game": lobby.game.name, "first": lobby.first, "tutor": tutor}
        )

    async def opponents(request: Request) -> Response:
        return JSONResponse(lobby.opponents(lobby.find_game(request.path_params["game"])))

    async def open_table(request: Request) -> Response:
        body = await _body(request)
        opponent, first = _optional(body, "opponent", str), _optional(body, "first", bool)
        return JSONResponse(
            views.table_view(lobby.open(_field(body, "game", str), opponent, first))
        )

    async def show(request: Request) -> Response:
        return JSONResponse(views.table_view(_seat(lobby, request)))

    async def act(request: Request) -> Response:
        body = await _body(request)
        seat, verb = _seat(lobby, request), request.path_params["verb"]
        if verb not in _QUESTIONS | _CHANGES:
            raise HTTPException(404)
        if _field(body, "version", int) != seat.version:
            raise HTTPException(409, "The game went on in another tab.")
        if verb in _QUESTIONS:
            return JSONResponse(_QUESTIONS[verb](seat, body))
        notes = _CHANGES[verb](seat, body) or ()
        seat.version += 1
        return JSONResponse(views.table_view(seat) | {"notes": notes})

    return Starlette(
        routes=[
            Route("/", static),
            Route("/static/{name}", static),
            Route("/games/{game}/board.js", board),
            Route("/games/{game}/opponents", opponents),
            Route("/defaults", defaults),
            Route("/tables", open_table, methods=["POST"]),
            Route("/tables/{id}", show),
            Route("/tables/{id}/{verb}", act, methods=["POST"]),
        ],
        middleware=[Middleware(Guard, port=port)],
        exception_handlers={InputError: _refuse, HTTPException: _refuse},
    )


def _drafts(seat: Seat, body: Json) -> list[Json]:
    drafts = _field(body, "drafts", list)
    if len(drafts) > MAX_DRAFTS:
        raise InputError(f"Ask about {MAX_DRAFTS} drafts at most.")
    return [views.draft_view(seat.table.decision, _steps(steps)) for steps in drafts]


def _advice(seat: Seat, body: Json) -> Json:
    if seat.table.tutor is None:
        raise InputError(why_no_tutor(seat.table.game))
    return views.advice_view(seat.table, seat.table.tutor)


def _move(seat: Seat, body: Json) -> None:
    decision, text = seat.table.decision, _optional(body, "text", str)
    ply = decision.follow(_steps(body.get("steps"))) if text is None else decision.read(text)
    if not isinstance(ply, Ply):
        raise IllegalMoveError("That move is not finished.")
    seat.table.play(ply)


def _undo(seat: Seat, body: Json) -> None:
    seat.table.undo()


_QUESTIONS: dict[str, Any] = {"drafts": _drafts, "advice": _advice}
_CHANGES: dict[str, Any] = {
    "move": _move,
    "undo": _undo,
    "rematch": lambda seat, body: seat.table.rematch(),
    "position": lambda seat, body: seat.table.set_up(_field(body, "text", str)),
}


def _seat(lobby: Lobby, request: Request) -> Seat:
    if (seat := lobby.find(request.path_params["id"])) is None:
        raise HTTPException(404, "The server no longer has that game.")
    return seat


def _file(path: Path | None) -> Response:
    if path is None:
        raise HTTPException(404)
    return Response(path.read_bytes(), media_type=_MEDIA.get(path.suffix, _MEDIA[".js"]))


async def _body(request: Request) -> Json:
    try:
        body = await request.json()
    except (ValueError, RecursionError, ClientDisconnect):
        body = None
    if not isinstance(body, dict):
        raise InputError("Send a JSON object.")
    return body


def _field(body: Json, key: str, kind: type[T]) -> T:
    value = body.get(key)
    if type(value) is not kind:
        raise InputError(f"{key} must be of type {kind.__name__}.")
    return value


def _optional(body: Json, key: str, kind: type[T]) -> T | None:
    return None if body.get(key) is None else _field(body, key, kind)


def _steps(steps: Any) -> list[int]:
    if not isinstance(steps, list) or any(type(action) is not int for action in steps):
        raise InputError("steps must be a list of whole numbers.")
    return steps


async def _refuse(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return JSONResponse({"error": error.detail}, error.status_code, error.headers)
    return JSONResponse({"error": str(error)}, 400)
