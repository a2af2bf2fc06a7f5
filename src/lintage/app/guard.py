"""Keeping other sites, and strangers on the network, from driving the server."""

import hmac
from typing import Any

import msgspec

LOOPBACK = ("localhost", "127.0.0.1", "::1")

_SECURITY_HEADERS = [
    (b"content-security-policy", b"frame-ancestors 'none'"),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
    (b"cache-control", b"no-store"),
]


class Guard:
    """ASGI middleware that refuses untrusted requests, and adds security headers to responses.

    With no token it answers only to loopback names, which defeats DNS rebinding.
    """

    def __init__(self, app: Any, token: str | None) -> None:
        self._app = app
        self._token = token

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        async def send_with_headers(message: Any) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_SECURITY_HEADERS]
            await send(message)

        refusal = self._refusal(scope) if scope["type"] == "http" else None
        if refusal is None:
            await self._app(scope, receive, send_with_headers)
            return
        status, detail = refusal
        headers = [(b"content-type", b"application/json")]
        await send_with_headers(
            {"type": "http.response.start", "status": status, "headers": headers}
        )
        await send({"type": "http.response.body", "body": msgspec.json.encode({"detail": detail})})

    def _refusal(self, scope: Any) -> tuple[int, str] | None:
        """The status and message to refuse a request with, or None to let it through."""
        headers = {
            name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"]
        }
        host = headers.get("host", "").lower()
        if self._token is None and _host_name(host) not in LOOPBACK:
            return 403, "This server answers only to localhost."
        if scope["path"] == "/" and scope["method"] == "GET":
            return None  # The page holds no data, and may be linked to from anywhere.
        if _is_from_another_site(headers, host):
            return 403, "Requests from other sites are refused."
        if self._token is not None and not _has_token(headers, self._token):
            return 401, "This server needs its token."
        # A form on another site cannot send this type.
        is_json = headers.get("content-type", "").startswith("application/json")
        if scope["method"] == "POST" and not is_json:
            return 415, "Send JSON."
        return None


def _host_name(host: str) -> str:
    """The Host header without its port, or the brackets around an IPv6 address."""
    if host.startswith("["):
        return host[1:].partition("]")[0]
    return host.partition(":")[0]


def _is_from_another_site(headers: dict[str, str], host: str) -> bool:
    origin = headers.get("origin", f"http://{host}").lower()
    origin_host = origin.partition("://")[2]
    return origin_host != host or headers.get("sec-fetch-site") in ("cross-site", "same-site")


def _has_token(headers: dict[str, str], token: str) -> bool:
    given = headers.get("authorization", "").removeprefix("Bearer ")
    return hmac.compare_digest(given.encode("latin-1"), token.encode())
