"""Serves the board on this machine only."""

import errno
import socket
import threading
import webbrowser
from contextlib import suppress
from typing import Any

import uvicorn

from tdgame.core.errors import InputError
from tdgame.core.settings import checked, whole
from tdgame.lookup.agents import AgentLike
from tdgame.lookup.tasks import find_game, find_task
from tdgame.plugins import registry
from tdgame.session.levels import Fallible
from tdgame.session.ply import Ply
from tdgame.session.session import Session
from tdgame.session.tutor import Tutor

from . import views
from .app import create_app
from .lobby import Lobby, Seat, find_judge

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
    port: int | None = None,
    browser: bool = True,
) -> None:
    """Print the board's address, open it in the browser, and serve it until interrupted.

    The arguments are those of `play`. Without a port, it takes a free one.
    """
    game = find_game(find_task(task, options), "The browser board")
    with _listen(port) as listener:
        port = int(listener.getsockname()[1])
        lobby = Lobby(game, agent, level, first, seed)
        _compile(lobby)
        app = create_app(lobby, port, tutor)
        config = uvicorn.Config(app, log_level="error", lifespan="off", ws="none")
        address = f"http://127.0.0.1:{port}/"
        print(f"The board is ready at {address} (Ctrl-C stops it)", flush=True)
        if browser:
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        uvicorn.Server(config).run([listener])


def _compile(lobby: Lobby) -> None:
    """Rehearse this game and the built-in ones, so that no request waits for the compiler."""
    _rehearse(lobby.open(lobby.game.name, None, True).table)
    _rehearse(lobby.open(lobby.game.name, "mcts", True).table)
    for name, point in registry.installed(registry.GAMES).items():
        if point.module.startswith("tdgame.") and (judge := find_judge(lobby.find_game(name))):
            _rehearse(Session(Fallible(judge, "beginner"), Tutor(judge), True, 0))


def _rehearse(table: Session) -> None:
    position = table.game.notation.write_position(table.game.start)
    table.set_up(position)
    table.play(table.decision.read(Ply(table.decision, 0).name))
    views.table_view(Seat("", table, ""))
    if table.tutor:
        views.advice_view(table, table.tutor)


def _listen(port: int | None) -> socket.socket:
    if port is None:
        with suppress(InputError):
            return _listen(USUAL_PORT)  # where the browser remembers the page's settings
        return _listen(0)
    try:
        listener = socket.create_server(("127.0.0.1", checked("port", port, whole(0, 65535))))
    except OSError as error:
        cause = "is in use" if error.errno == errno.EADDRINUSE else "is not open to this user"
        raise InputError(f"Port {port} {cause}. Choose another --port, or leave it out.") from None
    # Connections inherit this. Without it, each answer's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
