"""Uploads, downloads and host names, on servers of the tests' own."""

import http.client
from urllib.parse import urlsplit

from tests.browser.conftest import serving
from utility_core import open_study

HANDSHAKE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "c2l4dGVlbiBsZXR0ZXJzIQ==",
}


def status(server, path, headers):
    connection = http.client.HTTPConnection("127.0.0.1", urlsplit(server).port)
    try:
        connection.request("GET", path, headers=headers)
        return connection.getresponse().status
    finally:
        connection.close()


def test_under_a_base_path_a_large_upload_touches_no_disk_and_a_download_is_the_visitors_own(
    visit, tmp_path, monkeypatch
):
    (spool := tmp_path / "spool").mkdir()
    rows = "".join(f"{row % 70},{'a long label ' * 8}{row % 5}\n" for row in range(20_000))
    (table := tmp_path / "people.csv").write_text(f"age,job\n{rows}")
    assert table.stat().st_size > 2**21
    monkeypatch.setenv("STREAMLIT_SERVER_BASE_URL_PATH", "team/lens")
    # A spooled upload has no name to find it by, so the server is made to note each one that it opens.
    note = f"lambda self: open({str(spool / 'used')!r}, 'w').close()"
    (spool / "sitecustomize.py").write_text(
        f"import tempfile; tempfile.SpooledTemporaryFile.rollover = {note}"
    )
    monkeypatch.setenv("PYTHONPATH", str(spool), prepend=":")
    with serving(tmp_path) as server:
        visitor, other = (visit(at=f"{server}/team/lens") for _ in range(2))
        visitor.upload("Original table", table)
        assert not (spool / "used").exists()
        for title in ("Risk", "Data"):
            visitor.go(title)
            assert len(open_study(visitor.download("Save the study", tmp_path)).original) == 20_000
        address = visitor.link("Save the study").evaluate("link => link.href")
        assert [one.page.request.get(address).status for one in (visitor, other)] == [200, 404]
        visitor.press("Forget my data")
        visitor.press("Forget it all")
        assert visitor.page.request.get(address).status == 404
        for one in (visitor, other):
            one.leave()


def test_the_dashboard_answers_only_to_its_own_and_allowed_names(tmp_path):
    with serving(tmp_path, "--allow-host", "lens.example.org") as server:
        for host, allowed in {
            "localhost": 1,
            "[::1]:80": 1,
            "lens.example.org": 1,
            "other.example": 0,
        }.items():
            page = status(server, "/", {"Host": host, "Accept": "text/html"})
            socket = status(
                server, "/_stcore/stream", {"Host": host, "Origin": f"http://{host}", **HANDSHAKE}
            )
            assert (page, socket) == ((200, 101) if allowed else (403, 403)), host
