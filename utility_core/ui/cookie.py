"""Knowing a browser by a cookie, and turning away other sites and host names."""

import hashlib
import hmac
import secrets
from collections.abc import Mapping
from fnmatch import fnmatch
from urllib.parse import urlsplit

import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_COOKIE = "utility_lens_"
_SIGNING_KEY = secrets.token_bytes(32)
_OTHER_HOST = "Utility Lens does not answer to this host name. To use it, start with --allow-host NAME."


def _signed(key: str) -> str:
    return f"{key}.{hmac.new(_SIGNING_KEY, key.encode(), hashlib.sha256).hexdigest()}"


def visitor_key(cookies: Mapping[str, str]) -> str | None:
    """The key that this server gave the browser. One that anybody else made up is ignored."""
    for name, value in cookies.items():
        key = value.partition(".")[0]
        if name.startswith(_COOKIE) and hmac.compare_digest(value.encode(), _signed(key).encode()):
            return key
    return None


class VisitorCookie:
    """Gives each browser an unguessable key, and refuses WebSockets that other sites' pages open."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket" and not _own_origin(HTTPConnection(scope)):
            # Streamlit's own check would ask a public service for this machine's address.
            await send({"type": "websocket.close", "code": 1008})
        elif scope["type"] == "http" and _wants_page(scope) and not _own_host(HTTPConnection(scope)):
            # Streamlit refuses only the WebSocket, which would leave the page loading for ever.
            await PlainTextResponse(_OTHER_HOST, 403)(scope, receive, send)
        elif scope["type"] == "http" and visitor_key(HTTPConnection(scope).cookies) is None:
            await self.app(scope, receive, _setting_cookie(HTTPConnection(scope), send))
        else:
            await self.app(scope, receive, send)


def _wants_page(scope: Scope) -> bool:
    return "text/html" in HTTPConnection(scope).headers.get("accept", "")


def _own_host(connection: HTTPConnection) -> bool:
    host = (connection.url.hostname or "").rstrip(".")
    return any(fnmatch(host, name.lower()) for name in st.get_option("server.allowedHosts") or ["*"])


def _own_origin(connection: HTTPConnection) -> bool:
    origin = connection.headers.get("origin")
    if origin is None or origin.partition("://")[2] == connection.headers.get("host"):
        return True
    # A proxy that rewrites Host needs its public name configured. Another port of this machine is not ours.
    configured = [*st.get_option("server.corsAllowedOrigins"), st.get_option("browser.serverAddress")]
    try:
        hosts = {urlsplit(one if "://" in one else f"//{one}").hostname for one in configured}
        return urlsplit(origin).hostname in hosts - {"localhost", "127.0.0.1", None}
    except ValueError:
        return False


def _setting_cookie(connection: HTTPConnection, send: Send) -> Send:
    async def sending(message: Message) -> None:
        if message["type"] == "http.response.start":
            headers = MutableHeaders(scope=message)
            # An open tab asks for the health check before it reconnects to a server that has restarted.
            if _wants_page(connection.scope) or connection.url.path.endswith("/_stcore/health"):
                # Cookies are shared among a host's ports, so each server needs a name of its own.
                name = f"{_COOKIE}{st.get_option('server.port')}"
                scheme = connection.headers.get("x-forwarded-proto", connection.url.scheme)
                flags = "Path=/; HttpOnly; SameSite=Lax" + "; Secure" * (scheme == "https")
                headers.append("Set-Cookie", f"{name}={_signed(secrets.token_urlsafe(32))}; {flags}")
                headers["Cache-Control"] = "no-store"
        await send(message)

    return sending
