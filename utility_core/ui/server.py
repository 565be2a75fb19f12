"""What the server does around the pages: it knows browsers by a cookie, and frees what they left."""

import asyncio
import gc
import hashlib
import hmac
import secrets
import threading
import time
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from typing import Any
from urllib.parse import urlsplit

import pyarrow as pa
import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from streamlit import runtime

from utility_core.prediction.warm import compile_kernels
from utility_core.ui.downloads import DOWNLOADS
from utility_core.workspace.visitors import VISITORS

_COOKIE = "utility_lens_"
_SIGNING_KEY = secrets.token_bytes(32)
_SWEEP_SECONDS = 2
_RECONNECT_SECONDS = 20

SESSIONS: dict[str, float] = {}
"""Streamlit's sessions, one for each tab, with the time at which each was last seen connected."""
DATA_LET_GO = threading.Event()
"""Set it to have the memory of replaced or forgotten tables given back."""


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
        elif scope["type"] == "http" and visitor_key(HTTPConnection(scope).cookies) is None:
            await self.app(scope, receive, _setting_cookie(HTTPConnection(scope), send))
        else:
            await self.app(scope, receive, send)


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
            page = "text/html" in connection.headers.get("accept", "")
            if page or connection.url.path.endswith("/_stcore/health"):
                # Cookies are shared among a host's ports, so each server needs a name of its own.
                name = f"{_COOKIE}{st.get_option('server.port')}"
                scheme = connection.headers.get("x-forwarded-proto", connection.url.scheme)
                flags = "Path=/; HttpOnly; SameSite=Lax" + "; Secure" * (scheme == "https")
                headers.append("Set-Cookie", f"{name}={_signed(secrets.token_urlsafe(32))}; {flags}")
                headers["Cache-Control"] = "no-store"
        await send(message)

    return sending


async def _sweep() -> None:
    """Streamlit lets go of a closed tab's session, uploads and downloads only when another one arrives."""
    DOWNLOADS.take_over(runtime.get_instance().media_file_mgr)
    tidyings_owed = 0
    while True:
        await asyncio.sleep(_SWEEP_SECONDS)
        server, now, freed = runtime.get_instance(), time.monotonic(), VISITORS.expire()
        for session, connected_at in list(SESSIONS.items()):
            if server.is_active_session(session):
                SESSIONS[session] = now
            elif now - connected_at > _RECONNECT_SECONDS:
                del SESSIONS[session]
                server.close_session(session)
                server.uploaded_file_mgr.remove_session_files(session)
                freed += 1
        if freed or DATA_LET_GO.is_set():
            DATA_LET_GO.clear()
            tidyings_owed = 2
        if DOWNLOADS.tidy() and tidyings_owed:
            tidyings_owed -= 1
            gc.collect()
            pa.default_memory_pool().release_unused()


@asynccontextmanager
async def lifespan(app: Any) -> AsyncIterator[None]:
    # Compile while the first visitor is still choosing data.
    threading.Thread(target=compile_kernels, daemon=True).start()
    sweeping = asyncio.create_task(_sweep())
    yield
    sweeping.cancel()
