"""Who may call the HTTP server."""

import re
import secrets
from ipaddress import ip_address

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

_HOST = re.compile(r"(?:\[(?P<v6>[^\]]+)\]|(?P<name>[^:]+))(?::\d+)?")
_WITHOUT_TOKEN = ("/health", "/docs", "/openapi.json")


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


class Guard:
    """Any web page can make a browser call a local port, so a loopback address alone keeps nobody out."""

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app = app
        self._token = token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = self._refusal(scope) if scope["type"] == "http" else None
        await (refusal or self._app)(scope, receive, send)

    def _refusal(self, scope: Scope) -> JSONResponse | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "")
        if headers.get("origin") not in (None, f"http://{host}", f"https://{host}"):
            return JSONResponse({"detail": "Requests from other origins are refused."}, 403)
        if self._token:
            given = headers.get("authorization", "").encode()
            if scope["path"] in _WITHOUT_TOKEN or secrets.compare_digest(
                given, f"Bearer {self._token}".encode()
            ):
                return None
            advice = "Send the server's token as the header Authorization: Bearer TOKEN."
            return JSONResponse({"detail": advice}, 401, {"WWW-Authenticate": "Bearer"})
        if (parts := _HOST.fullmatch(host)) and is_loopback(parts["v6"] or parts["name"]):
            return None
        return JSONResponse(
            {"detail": "Without a token, the Host must be localhost or a loopback address."}, 403
        )
