"""Downloads. A page offers a file under an address, and the file is made when the browser asks for it."""

import asyncio
import hashlib
import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from urllib.parse import quote

import streamlit as st
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from utility_core.errors import InputError
from utility_core.ui.cookie import visitor_key
from utility_core.workspace.visitors import VISITORS

_SETTLE_SECONDS = 0.4
"""The click itself commits a value that was typed without Enter, and the page must hear of that first."""
_MOST_SECONDS = 10
_GONE = "This download is no longer on offer. Go back to the dashboard, and bring its page up to date."
# The last keeps nginx from holding a large file on its disk.
_HEADERS = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff", "X-Accel-Buffering": "no"}


@dataclass(frozen=True)
class Named:
    """Content that brings its own name, as it may have changed since the page offered it."""

    content: bytes
    file_name: str


@dataclass(frozen=True)
class Offer:
    content: Callable[[], bytes | Named]
    file_name: str
    mime: str


@dataclass
class _Page:
    """What a tab's latest run has offered."""

    visitor: str
    has_cookie: bool
    """Where cookies are refused, the address alone must do. It cannot be guessed, and ends with the tab."""
    offers: dict[str, Offer] = field(default_factory=dict)
    drawn_at: float = math.inf


_PAGES: dict[str, _Page] = {}


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]


@contextmanager
def offering(session: str, visitor: str) -> Iterator[None]:
    """Around a page's run. It ends all that the tab offered before."""
    st.session_state["tab"] = tab = _digest(session)
    page = _PAGES[tab] = _Page(visitor, visitor_key(st.context.cookies) == visitor)
    try:
        yield
    finally:
        page.drawn_at = time.monotonic()


def address(key: str, offer: Offer | None) -> str:
    """The same in every run, so that a click outlasts a redraw; and relative, for a proxy's base path."""
    tab = st.session_state["tab"]
    if offer and (page := _PAGES.get(tab)):
        page.offers[_digest(key)] = offer
    return f"download/{tab}/{_digest(key)}"


def withdraw(*, session: str = "", visitor: str = "") -> None:
    """End the offers of one tab, or of all of a visitor's, and let go of the data behind them."""
    for tab, page in list(_PAGES.items()):
        if tab == _digest(session) or page.visitor == visitor:
            _PAGES.pop(tab, None)


async def _offered(request: Request) -> Offer | None:
    """Waits for the page to come to rest, as a typed value may be queued behind a run that is under way."""
    patience = time.monotonic() + _MOST_SECONDS
    await asyncio.sleep(_SETTLE_SECONDS)
    while (page := _PAGES.get(request.path_params["tab"])) and VISITORS.peek(page.visitor):
        if page.has_cookie and visitor_key(request.cookies) != page.visitor:
            break
        offer = page.offers.get(request.path_params["key"])
        if time.monotonic() - page.drawn_at > _SETTLE_SECONDS or (offer and time.monotonic() > patience):
            return offer
        await asyncio.sleep(_SETTLE_SECONDS / 8)
    return None


async def _serve(request: Request) -> Response:
    if offer := await _offered(request):
        try:
            content = await run_in_threadpool(offer.content)
        except InputError as error:
            return PlainTextResponse(f"Nothing was downloaded. {error.message.in_percent}", 409, _HEADERS)
        # The data may have been forgotten while the file was made.
        if request.path_params["tab"] in _PAGES:
            file = content if isinstance(content, Named) else Named(content, offer.file_name)
            named = {"Content-Disposition": f"attachment; filename*=utf-8''{quote(file.file_name, safe='')}"}
            return Response(file.content, headers=_HEADERS | named, media_type=offer.mime)
    return PlainTextResponse(_GONE, 404, _HEADERS)


DOWNLOAD_ROUTE = Route("/{base:path}download/{tab}/{key}", _serve)
