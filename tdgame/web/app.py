"""The application: the page's files, and the routes of play or of analysis behind a guard."""

from collections.abc import Sequence
from pathlib import Path

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from tdgame.core.errors import InputError

from .guard import Guard

# Stated here, because Windows takes media types from a registry that other programs change.
_MEDIA = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}


def create_app(routes: Sequence[Route], port: int) -> Starlette:
    folder = Path(__file__).with_name("static")
    files = {path.name: path for path in folder.iterdir() if path.suffix in _MEDIA}

    async def static(request: Request) -> Response:
        return send_file(files.get(request.path_params.get("name", "index.html")))

    return Starlette(
        routes=[Route("/", static), Route("/static/{name}", static), *routes],
        middleware=[Middleware(Guard, port=port)],
        exception_handlers={InputError: _refuse, HTTPException: _refuse},
    )


def send_file(path: Path | None) -> Response:
    if path is None:
        raise HTTPException(404)
    return Response(path.read_bytes(), media_type=_MEDIA.get(path.suffix, _MEDIA[".js"]))


async def _refuse(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return JSONResponse({"error": error.detail}, error.status_code, error.headers)
    return JSONResponse({"error": str(error)}, 400)
