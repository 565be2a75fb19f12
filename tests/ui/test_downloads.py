"""The route of downloads, with a stand-in for the page that offers them."""

import asyncio
import secrets
import threading
import weakref
from types import SimpleNamespace

import pytest
from starlette.requests import Request

from utility_core.errors import InputError
from utility_core.ui import cookie, downloads, widgets
from utility_core.workspace.visitors import VISITORS


class Tab:
    def __init__(self, monkeypatch):
        self.session, self.visitor = secrets.token_hex(), secrets.token_hex()
        self.cookies = {"utility_lens_1": cookie._signed(self.visitor)}
        VISITORS.enter(self.visitor)
        streamlit = SimpleNamespace(session_state={}, context=self)
        monkeypatch.setattr(downloads, "st", streamlit)
        monkeypatch.setattr(downloads, "_SETTLE_SECONDS", 0.02)
        monkeypatch.setattr(widgets.st, "link_button", lambda label, url, **_: setattr(self, "address", url))

    def drawing(self):
        return downloads.offering(self.session, self.visitor)

    def offer(self, content, **options):
        with self.drawing():
            widgets.download("Release", content, 'é "1".csv', **options)

    def fetch(self, cookies=None):
        sent = "; ".join(map("=".join, (self.cookies if cookies is None else cookies).items()))
        scope = {"type": "http", "method": "GET", "path": f"/lens/{self.address}"}
        scope |= {"headers": [(b"cookie", sent.encode())], **downloads.DOWNLOAD_ROUTE.matches(scope)[1]}
        return asyncio.run(scope["endpoint"](Request(scope)))


@pytest.fixture
def tab(monkeypatch):
    return Tab(monkeypatch)


def test_only_the_browser_that_was_offered_a_file_gets_it_and_nothing_may_keep_it(tab):
    tab.offer(lambda: b"rows")
    response = tab.fetch()
    assert (response.body, response.headers["cache-control"]) == (b"rows", "no-store")
    assert response.headers["content-disposition"] == "attachment; filename*=utf-8''%C3%A9%20%221%22.csv"
    for cookies in ({}, {"utility_lens_1": cookie._signed("other")}, {"utility_lens_1": tab.visitor}):
        assert tab.fetch(cookies).status_code == 404
    assert tab.visitor not in tab.address and tab.session not in tab.address


def test_a_browser_that_refuses_cookies_can_download(tab):
    tab.cookies = {}
    tab.offer(lambda: b"rows")
    assert tab.fetch().body == b"rows"


@pytest.mark.slow
def test_a_click_during_a_redraw_gets_the_new_file_and_the_old_one_is_freed(tab):
    def earlier():
        return b"earlier"

    tab.offer(earlier)
    held, clicked = weakref.ref(earlier), tab.address
    del earlier
    with tab.drawing():
        threading.Timer(0.2, widgets.download, ("Release", lambda: b"later", 'é "1".csv')).start()
        assert (tab.fetch().body, tab.address, held()) == (b"later", clicked, None)


@pytest.mark.parametrize(
    "end",
    [
        lambda tab: tab.offer(lambda: b"rows", disabled=True),
        lambda tab: downloads.withdraw(session=tab.session),
        lambda tab: downloads.withdraw(visitor=tab.visitor),
        lambda tab: tab.offer(lambda: downloads.withdraw(visitor=tab.visitor) or b"rows"),
    ],
    ids=["switched off", "tab closed", "forgotten", "forgotten while it is made"],
)
def test_an_offer_that_has_ended_gives_no_file(tab, end):
    tab.offer(lambda: b"rows")
    end(tab)
    assert (tab.fetch().status_code, b"no longer on offer" in tab.fetch().body) == (404, True)


def test_bad_input_is_shown_as_text(tab):
    def refuse():
        raise InputError("<b> does not fit a workbook.")

    tab.offer(refuse)
    response = tab.fetch()
    assert (response.status_code, response.media_type) == (409, "text/plain")
    assert response.body == b"Nothing was downloaded. <b> does not fit a workbook."
