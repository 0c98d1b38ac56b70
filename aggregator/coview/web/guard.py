"""Keeps web pages from elsewhere, and oversize requests, away from the API."""

from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

LARGEST_REQUEST = 256 * 1024
_LOOPBACK = {"127.0.0.1", "localhost", "::1"}


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if refusal := _refusal(Headers(scope=scope)):
            await JSONResponse({"detail": refusal[1]}, refusal[0])(scope, receive, send)
        else:
            await self._app(scope, receive, send)


def _refusal(headers: Headers) -> tuple[int, str] | None:
    host = headers.get("host", "")
    try:
        name, origin = urlsplit(f"//{host}").hostname, urlsplit(headers.get("origin", f"//{host}"))
    except ValueError:
        return 400, "the Host or Origin header is malformed"
    if name not in _LOOPBACK:
        return 403, "this Host is not allowed"
    if origin.netloc != host:
        return 403, "requests from other sites are not allowed"
    if "transfer-encoding" in headers:
        return 411, "a request needs a Content-Length"
    if int(headers.get("content-length", 0)) > LARGEST_REQUEST:
        return 413, f"a request has at most {LARGEST_REQUEST} bytes"
    return None
