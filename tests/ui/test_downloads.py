"""A download against Streamlit's own store of files, which other visitors' pages keep clearing."""

import weakref
from types import SimpleNamespace

import pytest
from streamlit.runtime.media_file_manager import MediaFileManager
from streamlit.runtime.memory_media_file_storage import MemoryMediaFileStorage

from utility_core.ui import downloads, widgets


@pytest.fixture
def server(monkeypatch):
    """`offer` draws a button, `click` gives its file's address, and `fetch` what is stored there."""
    files, clock, offered = MediaFileManager(MemoryMediaFileStorage("/media")), [1000.0], []
    keeper = downloads.Keeper(lambda: clock[0])
    keeper.take_over(files)
    monkeypatch.setattr(widgets, "DOWNLOADS", keeper)

    def button(label, content, file_name, mime=None, key=None, **options):
        offered.append(SimpleNamespace(id=files.add_deferred(content, mime, label, file_name), key=key))

    monkeypatch.setattr(widgets.st, "download_button", button)

    def offer(content):
        widgets.download("Release", content, "release.csv")
        return offered[-1]

    def wait(seconds, busy=False):
        for _ in range(seconds):
            clock[0] += 1
            if busy:
                with keeper.drawing():
                    pass
            files.remove_orphaned_files()  # as Streamlit does after each look at a job's progress
            keeper.tidy()

    def fetch(address):
        stored = files.read_file(address.removeprefix("/media/"))
        return stored and stored.content

    return SimpleNamespace(
        files=files, keeper=keeper, offer=offer, click=files.execute_deferred, wait=wait, fetch=fetch
    )


@pytest.mark.parametrize("busy", [False, True])
@pytest.mark.parametrize("before", range(0, 25, 3))
def test_a_file_waits_for_the_browser_and_is_then_freed(server, busy, before):
    button = server.offer(lambda: b"rows")
    server.wait(before, busy)
    address = server.click(button.id)
    server.wait(19, busy)
    assert server.fetch(address) == b"rows"
    server.wait(25, busy)
    assert server.fetch(address) is None


def test_a_button_works_while_its_page_is_redrawn_and_lets_go_of_its_data_afterwards(server):
    def content():
        return b"rows"

    button, held = server.offer(content), weakref.ref(content)
    del content
    server.wait(3)
    with server.keeper.drawing():
        server.files.clear_session_refs()  # as Streamlit does when a page starts
        server.wait(5)
        assert server.fetch(server.click(button.id)) == b"rows"
    server.wait(25)
    assert held() is None


def test_large_files_that_differ_in_one_cell_are_not_taken_for_each_other(server):
    first = b"1,2\n" * 1_000_000
    second = first[:400_000] + b"*" + first[400_001:]
    buttons = []
    for content in (first, second):
        buttons.append(server.offer(lambda content=content: content))
        same = server.fetch(server.click(buttons[-1].id)) == content
        assert same
    # With another key the browser would build the button anew, and lose a click that is under way.
    assert buttons[0].key == buttons[1].key is not None
