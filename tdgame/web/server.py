"""Serves the board on this machine only."""

import errno
import os
import socket
import threading
import webbrowser
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import uvicorn
from starlette.routing import Route

from tdgame.analysis.report import Analysis
from tdgame.api.hint import find_adviser
from tdgame.core.errors import InputError
from tdgame.core.settings import checked, whole
from tdgame.cube.rules import Cube, starting_cube
from tdgame.lookup.agents import AgentLike
from tdgame.lookup.models import find_task_for
from tdgame.lookup.tasks import find_game
from tdgame.plugins import registry
from tdgame.session.levels import Fallible
from tdgame.session.recording import Recorder
from tdgame.session.session import Session
from tdgame.session.tutor import Tutor

from . import verbs, views
from .analysis import analysis_routes
from .app import create_app
from .lobby import Lobby, find_evaluator
from .play import play_routes
from .sessions import ServedSession

USUAL_PORT = 8421


def serve(
    task: Any,
    agent: AgentLike | None = None,
    *,
    level: str | None = None,
    first: bool | None = None,
    seed: int | None = None,
    tutor: bool = True,
    options: dict[str, Any] | None = None,
    cube: bool = False,
    jacoby: bool = False,
    match: int | str | None = None,
    record: str | os.PathLike[str] | None = None,
    port: int | None = None,
    browser: bool = True,
) -> None:
    """Print the board's address, open it in the browser, and serve it until interrupted.

    The arguments are those of `play`. Without a port, it takes a free one.
    """
    game = find_game(find_task_for(task, options, agent), "The browser board")
    stakes = starting_cube(game, cube, jacoby, match)
    recorder = None if record is None else Recorder(record, game.players)
    with _listen(port) as listener:
        lobby = Lobby(game, agent, level)
        _warm_up(lobby, seed, stakes)
        routes = play_routes(
            lobby, first=first, seed=seed, tutor=tutor, cube=stakes, recorder=recorder
        )
        _run(routes, listener, browser)


def serve_analyses(
    analyses: Sequence[Analysis],
    agent: AgentLike | None = None,
    *,
    port: int | None = None,
    browser: bool = True,
) -> None:
    """Serve what `analyse` found, to step through on the board. `agent` is the one it was given."""
    shown = [analysis for analysis in analyses if any(g.record.plies for g in analysis.games)]
    if not shown:
        raise InputError("The files hold no moves to show.")
    ply = next(ply for analysed in shown[0].games for ply in analysed.record.plies)
    with _listen(port) as listener:
        _run(
            analysis_routes(shown, Tutor(find_adviser(ply.decision.game, agent))), listener, browser
        )


def _run(routes: Sequence[Route], listener: socket.socket, browser: bool) -> None:
    port = int(listener.getsockname()[1])
    config = uvicorn.Config(create_app(routes, port), log_level="error", lifespan="off", ws="none")
    address = f"http://127.0.0.1:{port}/"
    print(f"The board is ready at {address} (Ctrl-C stops it)", flush=True)
    if browser:
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
    uvicorn.Server(config).run([listener])


def _warm_up(lobby: Lobby, seed: int | None, cube: Cube | None) -> None:
    """Play a move of this game and the built-in ones, so that no request waits for the compiler."""
    _play_a_move(Session(*lobby.players(lobby.game, lobby.default_opponent()), True, seed, cube))
    _play_a_move(Session(*lobby.players(lobby.game, "mcts"), True, seed))
    for name, point in registry.installed(registry.GAMES).items():
        if point.module.startswith("tdgame.") and (model := find_evaluator(lobby.find_game(name))):
            _play_a_move(Session(Fallible(model, "beginner"), Tutor(model), True, 0))


def _play_a_move(session: Session) -> None:
    session.set_up(session.game.notation.write_position(session.game.start))
    session.play(session.decision.read(session.decision.ply(0).name))
    views.session_view(ServedSession(session, ""))
    if session.tutor:
        verbs.advice(session, {})


def _listen(port: int | None) -> socket.socket:
    if port is None:
        with suppress(InputError):
            return _listen(USUAL_PORT)  # where the browser remembers its sessions and settings
        return _listen(0)
    try:
        listener = socket.create_server(("127.0.0.1", checked("port", port, whole(0, 65535))))
    except OSError as error:
        cause = "is in use" if error.errno == errno.EADDRINUSE else "is not open to this user"
        raise InputError(f"Port {port} {cause}. Choose another --port, or leave it out.") from None
    # Connections inherit this. Without it, each answer's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
