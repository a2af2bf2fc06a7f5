"""Keeping other sites, and strangers on the network, from driving the server."""

import hmac
from typing import Any

import msgspec

LOOPBACK = ("localhost", "127.0.0.1", "::1")

_HEADERS = [
    (b"content-security-policy", b"frame-ancestors 'none'"),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
    (b"cache-control", b"no-store"),
]


class Guard:
    """ASGI middleware.

    With no token it answers only to loopback names, which defeats DNS rebinding.
    """

    def __init__(self, app: Any, token: str | None) -> None:
        self._app = app
        self._token = token

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        async def send_with_headers(message: Any) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS]
            await send(message)

        if scope["type"] == "http" and (refusal := self._refusal(scope)):
            status, detail = refusal
            headers = [(b"content-type", b"application/json")]
            await send_with_headers(
                {"type": "http.response.start", "status": status, "headers": headers}
            )
            await send(
                {"type": "http.response.body", "body": msgspec.json.encode({"detail": detail})}
            )
        else:
            await self._app(scope, receive, send_with_headers)

    def _refusal(self, scope: Any) -> tuple[int, str] | None:
        headers = {
            name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"]
        }
        host = headers.get("host", "").lower()
        name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
        if self._token is None and name not in LOOPBACK:
            return 403, "This server answers only to localhost."
        if scope["path"] == "/" and scope["method"] == "GET":
            return None  # The page holds no data, and may be linked to from anywhere.
        origin = headers.get("origin", f"http://{host}").lower()
        if origin.partition("://")[2] != host or headers.get("sec-fetch-site") in (
            "cross-site",
            "same-site",
        ):
            return 403, "Requests from other sites are refused."
        given = headers.get("authorization", "").removeprefix("Bearer ")
        if self._token is not None and not hmac.compare_digest(
            given.encode("latin-1"), self._token.encode()
        ):
            return 401, "This server needs its token."
        # A form on another site cannot send this type.
        if scope["method"] == "POST" and not headers.get("content-type", "").startswith(
            "application/json"
        ):
            return 415, "Send JSON."
        return None
