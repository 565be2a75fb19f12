"""Efficiency and scalability, by running a method on nested samples.

Other jobs may run beside this one. Time is therefore read from this thread's own clock. The allocation tracer
sees every thread, so a peak that was taken while others worked comes with a warning.
"""

import statistics
import threading
import time
import tracemalloc
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace

import numpy as np

from utility_core.errors import InputError
from utility_core.progress import Progress
from utility_core.scorecards.card import MeasuredMethod, Timing, Value
from utility_core.serialise import Undefined

Work = Callable[..., object]
"""The sanitising step. It takes `progress`, through which it can be cancelled."""

_FEWEST_ROWS = 25
_CLOCK_SECONDS = 0.02
_STEADY_SECONDS = 0.1
"""Timings this long differ too little to be worth repeating."""
_CROWDED = "Other work, if only a page being drawn, ran while memory was measured: the peak may be too high."
# The tracer slows every thread, so nothing is timed while it is on.
_measuring = threading.Lock()


@contextmanager
def _my_turn(pulse: Callable[[], None]) -> Iterator[Progress]:
    pulse()
    while not _measuring.acquire(timeout=0.2):
        pulse()
    try:
        yield lambda share, doing: pulse()
    finally:
        _measuring.release()


def cpu_seconds(work: Work, pulse: Callable[[], None]) -> float:
    """The median of three timings, or one long one. Quick work is repeated until the clock can tell."""
    timings: list[float] = []
    while len(timings) < 3 and min(timings, default=0) < _STEADY_SECONDS:
        with _my_turn(pulse) as progress:
            started, repeats = time.thread_time(), 0
            while (spent := time.thread_time() - started) < _CLOCK_SECONDS or not repeats:
                work(progress=progress)
                repeats += 1
        timings.append(spent / repeats)
    return statistics.median(timings)


def _traced(work: Work, pulse: Callable[[], None]) -> tuple[float, bool]:
    """The peak in MB, and whether the other threads were all but idle."""
    with _my_turn(pulse) as progress:
        callers = tracemalloc.is_tracing()
        tracemalloc.start()
        try:
            tracemalloc.reset_peak()
            held, everyone, mine = tracemalloc.get_traced_memory()[0], time.process_time(), time.thread_time()
            work(progress=progress)
            mine = time.thread_time() - mine
            others = time.process_time() - everyone - mine
            return (tracemalloc.get_traced_memory()[1] - held) / 1e6, others <= mine / 4
        finally:
            if not callers:
                tracemalloc.stop()


def peak_megabytes(work: Work, pulse: Callable[[], None]) -> tuple[float, bool]:
    """The peak, and whether it is the work's alone. Others only add to it, so the lesser of two is kept."""
    peak, alone = _traced(work, pulse)
    if alone:
        return peak, True
    again, alone = _traced(work, pulse)
    return min(peak, again), alone


def slope(runs: Sequence[Timing], too_few: str) -> Value:
    """Of log time on log size, by least squares."""
    if len(runs) < 3:
        return Undefined(too_few)
    sizes, seconds = np.log([(run.size, run.seconds) for run in runs]).T
    return float(np.polyfit(sizes, seconds, 1)[0])


def with_cost(
    method: MeasuredMethod, rows: int, prepare: Callable[[np.ndarray], Work], progress: Progress
) -> MeasuredMethod:
    """`prepare` takes row numbers and gives the sanitising step on those rows, which must have run once."""
    order = np.random.default_rng(0).permutation(rows)

    def timed(work: Work, size: int) -> Timing:
        return Timing(size, cpu_seconds(work, lambda: progress(size / rows / 2, f"timing on {size:,} rows")))

    runs = []
    for size in (rows // 8, rows // 4, rows // 2):
        # A sample can be too small for settings that suit the whole.
        with suppress(InputError):
            if size >= _FEWEST_ROWS:
                runs.append(timed(prepare(np.sort(order[:size])), size))
    work = prepare(np.arange(rows))
    runs.append(timed(work, rows))
    peak, alone = peak_megabytes(work, lambda: progress(0.85, "measuring memory"))
    values = {
        "efficiency": runs[-1].seconds,
        "scalability": slope(runs, "The data is too small to be timed at three sizes."),
        "peak_memory": peak,
    }
    return replace(
        method,
        measures={**method.measures, **values},
        growth={"rows": tuple(runs), **method.growth},
        warnings=method.warnings if alone else (*method.warnings, _CROWDED),
    )


def method_warnings(methods: Sequence[MeasuredMethod]) -> list[str]:
    """The methods' own warnings, once each, and one on runs that were too short to time well."""
    found = list(dict.fromkeys(warning for method in methods for warning in method.warnings))
    timed = (method for method in methods if len(method.growth.get("rows", ())) > 2)
    if quick := [method.title for method in timed if method.growth["rows"][-1].seconds < 0.05]:
        found.append(
            f"Runs this short ({', '.join(quick)}) are mostly fixed costs, which flatters scalability."
        )
    return found
