"""A dashboard of a benchmark's own, started with `--example`, and a browser to open it in."""

import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import psutil
from playwright.sync_api import Browser, sync_playwright

from tests.browser.conftest import BROWSER_NAMES, QUIET


@dataclass(frozen=True)
class Server:
    port: int
    process: psutil.Process

    def cpu(self) -> float:
        return sum(self.process.cpu_times()[:2])

    def rest(self) -> None:
        """Until it has loaded its kernels, and has no other work."""
        before = -1.0
        while self.cpu() - before > 0.03 or self.process.children():
            before = self.cpu()
            time.sleep(0.5)


@contextmanager
def serving(**environment: str) -> Iterator[Server]:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "utility_core", "--example", "--headless", "--port", str(port)]
    process = psutil.Popen(command, env=os.environ | environment, stdout=subprocess.DEVNULL)
    try:
        while True:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            assert process.poll() is None
            time.sleep(0.05)
        yield Server(port, process)
    finally:
        for own in (*process.children(), process):
            own.kill()
        process.wait()


@contextmanager
def chromium() -> Iterator[Browser]:
    path = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, BROWSER_NAMES)), None)
    if path is None:
        raise SystemExit("This benchmark needs a browser: install chromium, or name one in CHROMIUM.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)
