import asyncio

import pytest

from utility_core.ui.cookie import VisitorCookie, visitor_key


def exchange(kind, path="/", **headers):
    """What the middleware sends for one request, and whether the request reached Streamlit."""
    sent, reached = [], []

    async def app(scope, receive, send):
        reached.append(True)
        await send({"type": "http.response.start", "status": 200, "headers": []})

    async def send(message):
        sent.append(message)

    listed = [
        (name.encode(), value.encode()) for name, value in {"host": "localhost:8501", **headers}.items()
    ]
    scope = {"type": kind, "path": path, "headers": listed, "scheme": "http", "query_string": b""}
    asyncio.run(VisitorCookie(app)(scope, None, send))
    return dict(sent[0].get("headers", ())), bool(reached)


def test_each_browser_gets_a_key_of_its_own_once_and_cannot_choose_it():
    first, second = (exchange("http", accept="text/html")[0][b"set-cookie"].decode() for _ in range(2))
    name, value = first.split(";")[0].split("=")
    assert first != second
    assert "HttpOnly" in first
    assert len(visitor_key({name: value})) >= 43
    assert b"set-cookie" not in exchange("http", accept="text/html", cookie=f"{name}={value}")[0]
    assert b"set-cookie" not in exchange("http", "/static/a.js", accept="*/*")[0]
    assert visitor_key({name: f"mine.{value.split('.')[1]}"}) is None


@pytest.mark.parametrize(
    ("origin", "reaches"),
    [("http://localhost:8501", True), ("http://localhost:3000", False), ("https://other.example", False)],
)
def test_a_websocket_from_another_origin_never_reaches_streamlit(origin, reaches):
    assert exchange("websocket", origin=origin)[1] is reaches
