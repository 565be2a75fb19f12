"""What a class costs the server, and how soon a fresh install draws. Run `python -m benchmarks.classroom`.

Each figure comes from a server of its own, started with `--example`. A visitor fetches the files that
Chromium was seen to fetch, asks for the page over Streamlit's WebSocket, and polls whenever the page says to.
"""

import argparse
import asyncio
import os
import tempfile
import time
from collections.abc import Sequence
from contextlib import closing
from http.client import HTTPConnection

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect

from benchmarks.server import Server, chromium, serving
from benchmarks.timing import machine

CLASS = 30
_PATIENCE_SECONDS = 600


async def _ask(link: ClientConnection, page: str = "", fragment: str = "") -> None:
    message = BackMsg()
    message.rerun_script.page_script_hash, message.rerun_script.fragment_id = page, fragment
    message.rerun_script.is_auto_rerun = bool(fragment)
    await link.send(message.SerializeToString())


async def _poll(link: ClientConnection, page: str, fragment: str, seconds: float) -> None:
    while True:
        await asyncio.sleep(seconds)
        await _ask(link, page, fragment)


async def visit(port: int, *, until_curve: bool = False) -> int:
    """Stay until the curve is drawn and the overview is full. Returns how often the page was drawn."""
    page, runs, curve, working = "", 0, False, False
    polling: asyncio.Task[None] | None = None
    address = f"ws://127.0.0.1:{port}/_stcore/stream"
    async with connect(address, max_size=None, ping_interval=None, open_timeout=_PATIENCE_SECONDS) as link:
        await _ask(link)
        async for raw in link:
            message = ForwardMsg.FromString(raw)
            element, kind = message.delta.new_element, message.WhichOneof("type")
            assert not element.HasField("exception"), element.exception.message
            if kind == "navigation":
                page, runs, curve, working = message.navigation.page_script_hash, runs + 1, False, False
                if polling:
                    polling.cancel()
            elif kind == "auto_rerun":
                every = message.auto_rerun
                if polling:
                    polling.cancel()
                polling = asyncio.create_task(_poll(link, page, every.fragment_id, every.interval))
            curve |= element.HasField("plotly_chart")
            working |= "Working" in element.button.label or element.HasField("progress")
            ended = kind == "script_finished" and message.script_finished == ForwardMsg.FINISHED_SUCCESSFULLY
            if curve and (until_curve or (ended and not working)):
                break
        else:
            raise ConnectionError("The server hung up.")
        if polling:
            polling.cancel()
    return runs


def browsers_files() -> list[str]:
    with serving() as server, chromium() as browser:
        page, urls = browser.new_page(), []
        page.on("request", lambda request: urls.append(request.url))
        page.goto(home := f"http://127.0.0.1:{server.port}")
        page.locator(".st-key-earlier-details canvas").first.wait_for(timeout=1000 * _PATIENCE_SECONDS)
        return [url.removeprefix(home) for url in urls if url.startswith(home)]


def _fetch(port: int, files: Sequence[str]) -> None:
    with closing(HTTPConnection("127.0.0.1", port)) as link:
        for file in files:
            link.request("GET", file, headers={"Accept-Encoding": "gzip"})
            link.getresponse().read()


def cost(server: Server, visitors: int, files: Sequence[str]) -> tuple[float, float]:
    """The server's CPU seconds for visitors who arrive at once, and the redraws of each."""

    async def one() -> int:
        await asyncio.to_thread(_fetch, server.port, files)
        return await visit(server.port)

    async def arrive() -> list[int]:
        async with asyncio.timeout(_PATIENCE_SECONDS):
            return await asyncio.gather(*(one() for _ in range(visitors)))

    before = server.cpu()
    runs = asyncio.run(arrive())
    return server.cpu() - before, sum(runs) / visitors


def a_class() -> None:
    files = browsers_files()
    with serving() as server:
        server.rest()
        one, drawn = cost(server, 1, files)
        print(f"One visitor: {one:.1f} s of the server's CPU, {drawn:.0f} redraws", flush=True)
    with serving() as server:
        server.rest()
        together, drawn = cost(server, CLASS, files)
        print(
            f"{CLASS} at once: {together:.1f} s, {together / one:.1f} times as much, {drawn:.0f} redraws each"
        )


def first_curve(**environment: str) -> tuple[float, float]:
    """Wall seconds from the launch, and from the moment that the page could be opened."""
    launched = time.perf_counter()
    with serving(**environment) as server:
        opened = time.perf_counter()
        asyncio.run(asyncio.wait_for(visit(server.port, until_curve=True), _PATIENCE_SECONDS))
        return time.perf_counter() - launched, time.perf_counter() - opened


def fresh_install() -> None:
    with serving() as server:
        server.rest()
    warm = first_curve()
    with tempfile.TemporaryDirectory() as empty:
        cold = first_curve(NUMBA_CACHE_DIR=empty)
    for since, before, after in zip(("the launch", "opening the page"), warm, cold, strict=True):
        print(
            f"First curve from {since}: warm {before:.1f} s, fresh {after:.1f} s, {after / before:.2f} times"
        )


def main() -> None:
    parts = {"class": a_class, "fresh": fresh_install}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts)
    only = parser.parse_args().only
    print(f"{machine()}; load {os.getloadavg()[0]:.1f}", flush=True)
    for name, part in parts.items():
        if only in (None, name):
            part()


if __name__ == "__main__":
    main()
