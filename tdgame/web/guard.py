"""Lets in only this machine's own page, and only small requests."""

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_BODY = 2**20  # bytes, which is room for the history of hundreds of games

_HEADERS = {
    "content-security-policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "x-content-type-options": "nosniff",
    "cache-control": "no-cache",
}


class Guard:
    def __init__(self, app: ASGIApp, port: int) -> None:
        self.app = app
        # Browsers leave out port 80.
        self.hosts = {f"{name}:{port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = self._refusal(Headers(scope=scope))
        app = JSONResponse({"error": refusal[1]}, refusal[0]) if refusal else self.app
        await app(scope, receive, send_with_headers)

    def _refusal(self, headers: Headers) -> tuple[int, str] | None:
        host, length = headers.get("host", "").lower(), headers.get("content-length", "0")
        if host not in self.hosts:
            return 403, "Open the address that tdgame printed."
        if headers.get("origin", f"http://{host}") != f"http://{host}":
            return 403, "Only the board's own page may ask."
        if "transfer-encoding" in headers or not length.isdecimal():
            return 411, "State the request's length."
        if int(length) > MAX_BODY:
            return 413, f"A request may have {MAX_BODY:,} bytes at most."
        return None
