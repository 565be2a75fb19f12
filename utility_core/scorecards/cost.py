"""Efficiency and scalability, by running a method on nested samples."""

import statistics
import threading
import time
import tracemalloc
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from utility_core.errors import InputError
from utility_core.progress import Progress
from utility_core.scorecards.card import Entry, Value

Work = Callable[[], object]
Runs = list[dict[str, float]]

_FEWEST_ROWS = 25
_CLOCK_SECONDS = 0.02
# The process's clock and the allocation tracer are shared by all visitors, so they take turns.
_measuring = threading.Lock()


@dataclass(frozen=True)
class Cost:
    values: dict[str, Value]
    runs: Runs


def cpu_seconds(work: Work) -> float:
    """The median of three timings. Quick work is repeated within each, until the clock can tell."""
    timings = []
    for _ in range(3):
        with _measuring:
            started, repeats = time.process_time(), 0
            while (spent := time.process_time() - started) < _CLOCK_SECONDS or not repeats:
                work()
                repeats += 1
        timings.append(spent / repeats)
    return statistics.median(timings)


def peak_megabytes(work: Work) -> float:
    with _measuring:
        tracemalloc.start()
        try:
            work()
            return tracemalloc.get_traced_memory()[1] / 1e6
        finally:
            tracemalloc.stop()


def slope(runs: Runs, too_few: str) -> Value:
    """Of log time on log size, by least squares."""
    if len(runs) < 3:
        return too_few
    sizes, seconds = np.log([(run["size"], run["seconds"]) for run in runs]).T
    return float(np.polyfit(sizes, seconds, 1)[0])


def measure_cost(rows: int, prepare: Callable[[np.ndarray], Work], progress: Progress) -> Cost:
    """`prepare` takes row numbers and gives the sanitising step on those rows, which must have run once."""
    order = np.random.default_rng(0).permutation(rows)
    runs: Runs = []
    for size in (rows // 8, rows // 4, rows // 2):
        progress(size / rows / 2, f"timing on {size:,} rows")
        # A sample can be too small for settings that suit the whole.
        with suppress(InputError):
            if size >= _FEWEST_ROWS:
                runs.append({"size": size, "seconds": cpu_seconds(prepare(np.sort(order[:size])))})
    progress(0.5, f"timing on {rows:,} rows")
    work = prepare(np.arange(rows))
    runs.append({"size": rows, "seconds": cpu_seconds(work)})
    progress(0.85, "measuring memory")
    values = {
        "efficiency": runs[-1]["seconds"],
        "scalability": slope(runs, "The data is too small to be timed at three sizes."),
        "peak_memory": peak_megabytes(work),
    }
    return Cost(values, runs)


def cost_warnings(entries: Iterable[Entry]) -> list[str]:
    quick = [
        e.title
        for e in entries
        if len(e.growth.get("rows", ())) > 2 and e.growth["rows"][-1]["seconds"] < 0.05
    ]
    if not quick:
        return []
    return [f"Runs this short ({', '.join(quick)}) are mostly fixed costs, which flatters scalability."]
