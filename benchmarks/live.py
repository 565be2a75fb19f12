"""How soon the pages follow a control: the example, warm, in Chromium. Run `python -m benchmarks.live`.

Times are wall seconds from the key press or click to the first frame that shows its effect.
"""

import os
import shutil
import statistics
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import cycle, islice
from pathlib import Path

from playwright.sync_api import Locator, expect, sync_playwright

from benchmarks.timing import machine
from tests.browser.conftest import BROWSER_NAMES, QUIET, serving
from tests.browser.driver import Visitor
from tests.browser.watching import slider, watch

REPEATS = 5
Act = Callable[[], object]


def measure(visitor: Visitor, title: str, chart: str, acts: Iterable[Act]) -> None:
    """The first act only warms up."""
    rows = []
    for act in acts:
        frames = watch(visitor, chart, act)
        new = [frame for frame in frames if frame.lines not in ("", frames[0].lines)]
        if not new:
            print(f"{title}: not measured, as the picture did not change; load {os.getloadavg()[0]:.1f}")
            return
        done = next(own for own in new if own.lines == new[-1].lines and not (own.marks or own.running))
        moves = [abs(own.top - frames[0].top) for own in frames if own.marks and own.top is not None]
        rows.append((new[0].seconds, done.seconds, sum(not own.lines for own in frames), max([0, *moves])))
    first, whole, blanks, moved = zip(*rows[1:], strict=True)
    print(
        f"{title}: first picture {_spread(first)}, settled {_spread(whole)}; at most {max(blanks)} blank "
        f"frames and {max(moved)} px of movement meanwhile; load {os.getloadavg()[0]:.1f}",
        flush=True,
    )


def _spread(seconds: Sequence[float]) -> str:
    return f"{statistics.median(seconds):.2f} s ({min(seconds):.2f} to {max(seconds):.2f})"


def presses(visitor: Visitor, control: Locator, *keys: str) -> list[Act]:
    control.focus()
    return [lambda: [visitor.page.keyboard.press(key) for key in keys]] * (1 + REPEATS)


def choices(visitor: Visitor, label: str, *options: str) -> Iterator[Act]:
    for turn in range(1 + REPEATS):
        visitor.page.get_by_role("combobox", name=label).click()
        visitor.settle()
        yield visitor.page.get_by_role("option", name=options[turn % 2], exact=True).click


def evaluate_page(visitor: Visitor) -> None:
    page = visitor.page
    visitor.go("Evaluate")
    visitor.press("Evaluate")
    page.locator(".st-key-roc").scroll_into_view_if_needed()
    visitor.expand("Random forest")
    leaf = slider(visitor, "min_samples_leaf")
    measure(visitor, "Forest, min_samples_leaf", "roc", presses(visitor, leaf, "ArrowRight"))
    visitor.expand("Cross-validation")
    seed = page.get_by_label("Seed", exact=True).and_(page.locator("input"))
    measure(visitor, "Seed, which refits every model", "roc", presses(visitor, seed, "ArrowUp", "Enter"))
    measure(visitor, "Redraw, another class", "roc", choices(visitor, "Class", "<=50K", ">50K"))
    visitor.go("Who pays")
    measure(visitor, "Who pays, other groups", "groups", choices(visitor, "Groups by", "education", "sex"))


def anonymise_page(visitor: Visitor) -> None:
    visitor.go("Anonymise")
    visitor.press("Make the release")
    dial = visitor.page.get_by_test_id("stSidebar").get_by_role("slider").first
    measure(visitor, "Anonymise, k", "made-curve", presses(visitor, dial, "ArrowRight"))
    for method in ("Additive noise", "Differential privacy"):
        visitor.choose("Method", method)
        keys = islice(cycle(("ArrowLeft", "ArrowRight")), 1 + REPEATS)  # each draws its noise afresh
        measure(visitor, f"Anonymise, {method}", "made-curve", [partial(dial.press, key) for key in keys])


def main() -> None:
    print(f"{machine()}; medians of {REPEATS}")
    path = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, BROWSER_NAMES)))
    expect.set_options(timeout=120_000)
    with tempfile.TemporaryDirectory() as folder, serving(Path(folder)) as address, sync_playwright() as own:
        visitor = Visitor(own.chromium.launch(executable_path=path, args=QUIET), address)
        visitor.press("Load the example")
        evaluate_page(visitor)
        anonymise_page(visitor)


if __name__ == "__main__":
    main()
