"""Keeps strangers, web pages from elsewhere and oversize requests away from the API."""

import hashlib
import ipaddress
import secrets
from collections.abc import Collection
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from coview.teaching.transfer import LARGEST_FILE
from coview.web.uploads import LARGEST_FOLDER

LARGEST_REQUEST = 256 * 1024
_LARGER = {
    "/api/import": LARGEST_FILE,
    "/api/console/import-plan": LARGEST_FILE,
    "/api/teach-folder": LARGEST_FOLDER,
    "/api/evaluate": LARGEST_FOLDER,
}
_PRIVATE = ("/api/", "/metrics", "/openapi.json")  # the console's own files hold nothing secret
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob: data:; "
    "frame-ancestors 'none'; base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-cache",
}


def cookie_name(token: str) -> str:
    """Browsers share cookies between ports, so each aggregator on a host needs its own name."""
    return f"coview_{hashlib.sha256(token.encode()).hexdigest()[:8]}"


class Guard:
    def __init__(self, app: ASGIApp, token: str | None, names: Collection[str]) -> None:
        """With a token, it may be reached at any address of this machine, or by these names."""
        self._app, self._token = app, token
        self._names = {"localhost", *(name.lower() for name in names)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = self._refusal(HTTPConnection(scope))
        app = JSONResponse({"detail": refusal[1]}, refusal[0]) if refusal else self._app
        await app(scope, receive, send_guarded)

    def _refusal(self, request: HTTPConnection) -> tuple[int, str] | None:
        headers, path = request.headers, request.scope["path"]
        host = headers.get("host", "")
        try:
            name, origin = (
                urlsplit(f"//{host}").hostname,
                urlsplit(headers.get("origin", f"//{host}")),
            )
        except ValueError:
            return 400, "the Host or Origin header is malformed"
        if not self._is_ours(name or ""):
            return 403, "this Host is not allowed. List it in aggregator.http_names."
        if origin.netloc != host:
            return 403, "requests from other sites are not allowed"
        if self._token and path.startswith(_PRIVATE):
            # A proxy in front may have an authorization scheme of its own.
            scheme, _, given = headers.get("authorization", "").partition(" ")
            if scheme.lower() != "bearer":
                given = request.cookies.get(cookie_name(self._token), "")
            if not secrets.compare_digest(given.encode(), self._token.encode()):
                return (
                    401,
                    "this needs the token, which is in the file `token` in the aggregator's home",
                )
        if "transfer-encoding" in headers:
            return 411, "a request needs a Content-Length"
        limit = _LARGER.get(path, LARGEST_REQUEST)
        if int(headers.get("content-length", 0)) > limit:
            size = f"{limit >> 20} MiB" if limit >> 20 else f"{limit >> 10} KiB"
            return 413, f"that is larger than the limit of {size}"
        return None

    def _is_ours(self, name: str) -> bool:
        """Another site can point its own name at this machine, but cannot own a bare address."""
        try:
            return ipaddress.ip_address(name).is_loopback or bool(self._token)
        except ValueError:
            return name in self._names
