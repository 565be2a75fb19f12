"""From a dial to the first new picture: the example, warm, in Chromium. Run `python -m benchmarks.live`.

Each figure runs from the key press to the first frame that shows other curves, and is also given in default
evaluations. Wall time includes the browser's work, and means little on a busy machine. The server's CPU time
leaves the browser out.
"""

import argparse
import os
import statistics
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import numpy as np
import psutil
from playwright.sync_api import expect

from benchmarks.adult import default_evaluation
from benchmarks.server import Server, chromium, serving
from benchmarks.timing import machine
from tests.browser.driver import Visitor
from tests.browser.watching import slider

REPEATS = 3
_SAMPLE_SECONDS = 0.02
_WATCH = """key => {
    const paths = () => [...document.querySelectorAll(`.st-key-${key} .js-line`)];
    const lines = () => paths().map(path => path.getAttribute("d")).join();
    const before = lines(), seen = window.seen = {};
    addEventListener("keydown", () => seen.pressed = Date.now() / 1000, {capture: true, once: true});
    const look = () => {
        if (seen.pressed && ![before, ""].includes(lines())) seen.drawn = Date.now() / 1000;
        else if (window.seen === seen) requestAnimationFrame(look);
    };
    look();
}"""


class CpuLog:
    """The server's CPU time at any moment since this was made."""

    def __init__(self, server: Server) -> None:
        self._server, self._samples = server, [(time.time(), server.cpu())]
        threading.Thread(target=self._sample, daemon=True).start()

    def _sample(self) -> None:
        with suppress(psutil.Error):
            while True:
                time.sleep(_SAMPLE_SECONDS)
                self._samples.append((time.time(), self._server.cpu()))

    def between(self, start: float, end: float) -> float:
        before, after = np.interp([start, end], *np.array(self._samples).T)
        return float(after - before)


@dataclass(frozen=True)
class Bench:
    visitor: Visitor
    server: Server
    cpu: CpuLog
    unit: float

    def measure(
        self,
        title: str,
        chart: str,
        aim: float,
        acts: Iterable[Callable[[], object]],
        then: Callable[[], None],
    ) -> None:
        """`then` brings the page to rest after each act."""
        page, walls, cpus = self.visitor.page, [], []
        for act in acts:
            page.evaluate(_WATCH, chart)
            act()
            then()
            if "drawn" in (seen := page.evaluate("seen")):  # another k may give the same release
                walls.append(seen["drawn"] - seen["pressed"])
                cpus.append(self.cpu.between(seen["pressed"], seen["drawn"]))
        if not walls:
            print(f"{title:<33} not measured: the picture did not change; load {os.getloadavg()[0]:.1f}")
            return
        wall, cpu = statistics.median(walls), statistics.median(cpus)
        print(
            f"{title:<33} wall {wall:5.2f} s = {wall / self.unit:.2f} (slowest {max(walls):.2f} s)"
            f"   server CPU {cpu:5.2f} s = {cpu / self.unit:.2f}   aim {aim:.2f}"
            f"   n={len(walls)}, load {os.getloadavg()[0]:.1f}",
            flush=True,
        )

    def skip_comparison(self) -> None:
        """Wait for the release, and cancel the work on its neighbours, which takes far longer."""
        visitor, cancel = self.visitor, self.visitor.page.locator(".st-key-cancel-dial button")
        visitor.settle(jobs=False)
        expect(visitor.page.locator(".st-key-job-anonymise")).to_have_count(0)
        visitor.settle(jobs=False)
        cancel.evaluate_all("buttons => buttons.forEach(button => button.click())")
        visitor.settle()
        self.server.rest()


def evaluate_page(bench: Bench) -> None:
    visitor = bench.visitor
    step = partial(slider(visitor, "min_samples_leaf").press, "ArrowRight")
    bench.measure("Evaluate, the forest's leaf size", "roc", 0.25, [step] * REPEATS, visitor.settle)
    visitor.expand("Cross-validation")
    seeds = (typed(visitor, "Seed", seed) for seed in range(REPEATS))
    bench.measure("Evaluate, the seed of all models", "roc", 0.25, seeds, visitor.settle)


def anonymise_page(bench: Bench) -> None:
    visitor, chart = bench.visitor, "made-curve"
    visitor.go("Anonymise")
    step = partial(slider(visitor, "Slide k").press, "ArrowRight")
    bench.measure("Anonymise, a step of k", chart, 0.5, [step] * REPEATS, visitor.settle)
    jumps = (typed(visitor, "k", k) for k in (7, 400, 30))
    bench.measure("Anonymise, a k not tried before", chart, 0.5, jumps, bench.skip_comparison)
    visitor.choose("Method", "Differential privacy", jobs=False)
    bench.skip_comparison()
    dial = visitor.page.get_by_test_id("stSidebar").get_by_role("slider").first
    steps = (partial(dial.press, key) for key in ("ArrowRight", "ArrowLeft", "ArrowLeft"))
    bench.measure("Anonymise, a step of epsilon", chart, 1, steps, bench.skip_comparison)


def typed(visitor: Visitor, label: str, value: int) -> Callable[[], None]:
    """Type the value now. What is returned enters it."""
    visitor.box(label).fill(str(value))
    return partial(visitor.page.keyboard.press, "Enter")


def main() -> None:
    parts = {"evaluate": evaluate_page, "anonymise": anonymise_page}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts)
    only, started = parser.parse_args().only, time.monotonic()
    expect.set_options(timeout=120_000)
    with serving() as server, chromium() as browser:
        visitor = Visitor(browser).arrive(f"http://localhost:{server.port}", size=(1366, 768))
        server.rest()
        bench = Bench(visitor, server, CpuLog(server), default_evaluation())
        print(f"{machine()}; medians; a default evaluation takes {bench.unit:.2f} s of CPU", flush=True)
        for name, part in parts.items():
            if only in (None, name):
                part(bench)
    print(f"All this took {time.monotonic() - started:.0f} s.")


if __name__ == "__main__":
    main()
