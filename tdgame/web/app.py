"""The routes. No handler waits once it has read its request, so changes never interleave."""

from contextlib import suppress
from pathlib import Path

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from tdgame.core.errors import InputError
from tdgame.session.session import Session

from .guard import Guard
from .lobby import Lobby, adjustable_options
from .requests import Json, optional, read_body, read_object, required
from .sessions import ServedSession, Sessions
from .verbs import CHANGES, NEW_GAMES, QUESTIONS
from .views import session_view

# Stated here, because Windows takes media types from a registry that other programs change.
_MEDIA = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}


def create_app(
    lobby: Lobby,
    port: int,
    *,
    first: bool | None = None,
    seed: int | None = None,
    tutor: bool = True,
) -> Starlette:
    """`first` and `tutor` are what the page starts with, and `seed` is every session's."""
    folder, sessions = Path(__file__).with_name("static"), Sessions()
    files = {path.name: path for path in folder.iterdir() if path.suffix in _MEDIA}

    async def static(request: Request) -> Response:
        return _file(files.get(request.path_params.get("name", "index.html")))

    async def board(request: Request) -> Response:
        return _file(lobby.find_game(request.path_params["game"]).web_board)

    async def defaults(request: Request) -> Response:
        choice = {"game": lobby.game.name, "first": first}
        return JSONResponse({"games": lobby.games(), "choice": choice, "tutor": tutor})

    async def options(request: Request) -> Response:
        return JSONResponse(adjustable_options(lobby.find_game(request.path_params["game"])))

    async def opponents(request: Request) -> Response:
        given = read_object(request.query_params.get("options", "{}"))
        return JSONResponse(lobby.opponents(lobby.find_game(request.path_params["game"], given)))

    async def open_session(request: Request) -> Response:
        body = await read_body(request)
        # Two tabs may both offer to replay one session.
        if not (served := sessions.find(optional(body, "id", str) or "")):
            sessions.add(served := _open(lobby, body, seed))
        return JSONResponse(session_view(served))

    def find(request: Request) -> ServedSession:
        if (served := sessions.find(request.path_params["id"])) is None:
            raise HTTPException(404, "The server no longer has that game.")
        if served.session.tutor is None:  # a model may have been trained since
            with suppress(InputError):
                _, served.session.tutor = lobby.players(served.session.game, served.opponent)
        return served

    async def show(request: Request) -> Response:
        return JSONResponse(session_view(find(request)))

    async def act(request: Request) -> Response:
        body, verb = await read_body(request), request.path_params["verb"]
        served = find(request)
        session = served.session
        if verb not in QUESTIONS | CHANGES:
            raise HTTPException(404)
        if served.last_change == (verb, body):
            return JSONResponse(session_view(served))
        if required(body, "version", int) != served.version:
            raise HTTPException(409, "The game went on in another tab.")
        if verb in QUESTIONS:
            return JSONResponse(QUESTIONS[verb](session, body))
        if verb in NEW_GAMES:
            session.opponent, session.tutor = lobby.players(session.game, served.opponent)
        notes = CHANGES[verb](session, body) or ()
        served.version, served.last_change = served.version + 1, (verb, body)
        return JSONResponse(session_view(served) | {"notes": notes})

    return Starlette(
        routes=[
            Route("/", static),
            Route("/static/{name}", static),
            Route("/games/{game}/board.js", board),
            Route("/games/{game}/options", options),
            Route("/games/{game}/opponents", opponents),
            Route("/defaults", defaults),
            Route("/sessions", open_session, methods=["POST"]),
            Route("/sessions/{id}", show),
            Route("/sessions/{id}/{verb}", act, methods=["POST"]),
        ],
        middleware=[Middleware(Guard, port=port)],
        exception_handlers={InputError: _refuse, HTTPException: _refuse},
    )


def _open(lobby: Lobby, body: Json, seed: int | None) -> ServedSession:
    """Start a session, or replay one from what `session_view` gave the page to keep."""
    game = lobby.find_game(required(body, "game", str), optional(body, "options", dict))
    opponent = optional(body, "opponent", str) or lobby.default_opponent()
    session = Session(*lobby.players(game, opponent), optional(body, "first", bool), seed)
    if (history := optional(body, "history", dict)) is None:
        return ServedSession(session, opponent)
    session.replay(history)
    return ServedSession(
        session, opponent, required(body, "id", str), required(body, "version", int)
    )


def _file(path: Path | None) -> Response:
    if path is None:
        raise HTTPException(404)
    return Response(path.read_bytes(), media_type=_MEDIA.get(path.suffix, _MEDIA[".js"]))


async def _refuse(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return JSONResponse({"error": error.detail}, error.status_code, error.headers)
    return JSONResponse({"error": str(error)}, 400)
