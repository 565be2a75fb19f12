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
QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.fixture(scope="session")
def chromium_path():
    path = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, BROWSER_NAMES)), None)
    if path is None:
        reason = "no browser: install chromium, or name one in CHROMIUM, to run the browser tests"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    return path


@pytest.fixture(scope="package")
def browser(chromium_path):
    expect.set_options(timeout=120_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium_path, args=QUIET)


@pytest.fixture(scope="package")
def server(chromium_path, tmp_path_factory):
    with serving(tmp_path_factory.mktemp("server")) as address:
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


@pytest.fixture
def visit(browser, server):
    """Open the dashboard as a new visitor. The test fails on any error in the page or its console."""
    visitors = []

    def arrive(path="", at=server, **options):
        visitors.append(Visitor(browser, at, path, **options))
        return visitors[-1]

    yield arrive
    problems = [problem for visitor in visitors for problem in visitor.problems]
    for visitor in visitors:
        visitor.page.context.close()
    assert problems == []
