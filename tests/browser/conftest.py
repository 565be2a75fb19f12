import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.driver import Visitor

BROWSER_NAMES = ("chromium", "chromium-browser", "google-chrome")
QUIET = [
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    # Without a graphics card, Chromium would imitate one, at several times the cost of painting directly.
    "--disable-gpu",
    "--disable-software-rasterizer",
    # Each window would build its address bar as a web page, which takes a second.
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI,PreloadTopChromeWebUI",
]


@pytest.fixture(scope="session")
def chromium_path():
    path = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, BROWSER_NAMES)), None)
    if path is None:
        reason = "no browser: install chromium, or name one in CHROMIUM, to run the browser tests"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    return path


@pytest.fixture(scope="package")
def browser(chromium_path):
    """Playwright holds its thread's event loop while it is open, so it must close before other tests run."""
    expect.set_options(timeout=120_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium_path, args=QUIET)


@pytest.fixture(scope="session")
def server(chromium_path, tmp_path_factory):
    with serving(tmp_path_factory.mktemp("server")) as address:
        yield address


@pytest.fixture(scope="session")
def example(chromium_path, tmp_path_factory):
    """A server started with --example. Every test of the example comes here, and shares its results."""
    with serving(tmp_path_factory.mktemp("example"), "--example") as address:
        yield address


@contextmanager
def serving(folder, *flags):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    log = folder / "log.txt"
    with log.open("w") as sink:
        # CI also runs these tests against a copy installed outside the checkout.
        python = os.environ.get("DASHBOARD_PYTHON", sys.executable)
        command = [python, "-m", "utility_core", "--port", str(port), "--headless", *flags]
        process = subprocess.Popen(command, stdout=sink, stderr=sink, cwd=log.parent)
    try:
        for _ in range(600):
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            assert process.poll() is None, log.read_text()
            time.sleep(0.1)
        yield f"http://localhost:{port}"
    finally:
        process.kill()
        process.wait()
    assert "Traceback" not in log.read_text(), log.read_text()


@pytest.fixture(scope="package")
def idle_tabs(browser):
    return []


@pytest.fixture
def visit(request, browser, idle_tabs):
    """Open the dashboard as a new visitor. The test fails on any error in the page or its console."""
    visitors, second_tabs = [], []

    def arrive(path="", at=None, context=None, **options):
        visitor = idle_tabs.pop() if idle_tabs and not context else Visitor(browser, context)
        (second_tabs if context else visitors).append(visitor)
        return visitor.arrive(at or request.getfixturevalue("server"), path, **options)

    yield arrive
    problems = [problem for visitor in (*visitors, *second_tabs) for problem in visitor.problems]
    for visitor in second_tabs:
        visitor.page.close()
    for visitor in reversed(visitors):
        visitor.leave()
        visitor.problems.clear()
        idle_tabs.append(visitor)
    assert problems == []
