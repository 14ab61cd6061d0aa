"""The routes of play. No handler waits after reading its request, so changes never interleave."""

import copy
from contextlib import suppress

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from tdgame.core.errors import InputError
from tdgame.cube.rules import Cube, CubeGame, starting_cube
from tdgame.session.recording import Recorder
from tdgame.session.session import Session

from . import verbs
from .app import send_file
from .lobby import Lobby, adjustable_options
from .requests import Json, optional, read_body, read_object, required
from .sessions import ServedSession, Sessions
from .views import session_view, stakes_view


def play_routes(
    lobby: Lobby,
    *,
    first: bool | None = None,
    seed: int | None = None,
    tutor: bool = True,
    cube: Cube | None = None,
    recorder: Recorder | None = None,
) -> list[Route]:
    """`first`, `tutor` and `cube` are what the page starts with. `seed` is every session's."""
    sessions = Sessions()

    async def board(request: Request) -> Response:
        return send_file(lobby.find_game(request.path_params["game"]).web_board)

    async def defaults(request: Request) -> Response:
        choice = {"game": lobby.game.name, "first": first, "stakes": stakes_view(cube)}
        return JSONResponse({"games": lobby.games(), "choice": choice, "tutor": tutor})

    async def options(request: Request) -> Response:
        game = lobby.find_game(request.path_params["game"])
        return JSONResponse(
            {"options": adjustable_options(game), "cube": isinstance(game, CubeGame)}
        )

    async def opponents(request: Request) -> Response:
        given = read_object(request.query_params.get("options", "{}"))
        game = lobby.find_game(request.path_params["game"], given)
        return JSONResponse({"groups": lobby.opponents(game), "players": game.players})

    async def open_session(request: Request) -> Response:
        body = await read_body(request)
        # Two tabs may both offer to replay one session.
        if not (served := sessions.find(optional(body, "id", str) or "")):
            sessions.add(served := _open(lobby, body, seed))
            if served.session.game is lobby.game:
                served.recorder = copy.deepcopy(recorder)  # each session writes its own file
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
        if verb not in (*verbs.QUESTIONS, *verbs.ABOUT_A_DECISION, *verbs.CHANGES):
            raise HTTPException(404)
        if served.last_change == (verb, body):
            return JSONResponse(session_view(served))
        if required(body, "version", int) != served.version:
            raise HTTPException(409, "The game went on in another tab.")
        if verb not in verbs.CHANGES:
            return JSONResponse(verbs.answer(verb, session, body))
        if verb in verbs.NEW_GAMES:
            session.opponent, session.tutor = lobby.players(session.game, served.opponent)
        notes = [*(verbs.CHANGES[verb](session, body) or ())]
        notes += served.recorder.try_saving(session) if served.recorder else []
        served.version, served.last_change = served.version + 1, (verb, body)
        return JSONResponse(session_view(served) | {"notes": notes})

    return [
        Route("/defaults", defaults),
        Route("/games/{game}/board.js", board),
        Route("/games/{game}/options", options),
        Route("/games/{game}/opponents", opponents),
        Route("/sessions", open_session, methods=["POST"]),
        Route("/sessions/{id}", show),
        Route("/sessions/{id}/{verb}", act, methods=["POST"]),
    ]


def _open(lobby: Lobby, body: Json, seed: int | None) -> ServedSession:
    """Start a session, or replay one from what `session_view` gave the page to keep."""
    game = lobby.find_game(required(body, "game", str), optional(body, "options", dict))
    opponent = optional(body, "opponent", str) or lobby.default_opponent()
    cube = None
    if (stakes := optional(body, "stakes", dict)) is not None:
        match = required(stakes, "match", int) or None
        cube = starting_cube(game, not match, required(stakes, "jacoby", bool), match)
    session = Session(*lobby.players(game, opponent), optional(body, "first", bool), seed, cube)
    if (history := optional(body, "history", dict)) is None:
        return ServedSession(session, opponent)
    session.replay(history)
    return ServedSession(
        session, opponent, required(body, "id", str), required(body, "version", int)
    )
