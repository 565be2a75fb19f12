import hashlib
import threading
import tracemalloc

import numpy as np
import pytest

from utility_core.progress import Cancelled, silent
from utility_core.scorecards import cost
from utility_core.scorecards.card import MeasuredMethod

METHOD = MeasuredMethod("m", "M", "")
BLOCK = bytes(1_000_000)


@pytest.mark.parametrize("power", [1, 2])
def test_the_slope_is_the_power_of_the_growth_on_nested_samples(monkeypatch, power):
    clock, samples = [0.0], []
    monkeypatch.setattr(cost.time, "thread_time", lambda: clock[0])

    def prepare(rows):
        samples.append(set(rows.tolist()))

        def work(progress):
            clock[0] += (len(rows) / 800) ** power
            return np.ones(500_000)

        return work

    found = cost.with_cost(METHOD, 800, prepare, silent)
    assert found.measures == pytest.approx(
        {"scalability": power, "efficiency": 1, "peak_memory": 4}, rel=0.02
    )
    assert samples[0] < samples[1] < samples[2] < samples[3] == set(range(800))
    assert found.warnings == ()


def another_job(progress):
    """Next to nothing in this thread, while another one computes and allocates."""
    thread = threading.Thread(target=lambda: hashlib.sha256(BLOCK * 20).digest())
    thread.start()
    thread.join()


def test_another_threads_work_is_not_timed_and_its_memory_is_warned_of(monkeypatch):
    monkeypatch.setattr(cost, "_CLOCK_SECONDS", 1e-9)
    crowded = cost.with_cost(METHOD, 10, lambda rows: another_job, silent)
    itself = cost.cpu_seconds(lambda progress: hashlib.sha256(BLOCK * 20).digest(), lambda: None)
    assert crowded.measures["efficiency"] < itself / 4
    assert "the peak may be too high" in crowded.warnings[0]


def test_timing_stops_on_cancel_and_frees_its_turn():
    cancelled = []

    def pulse():
        if cancelled:
            raise Cancelled

    def work(progress):
        cancelled.append(True)
        progress(0.5, "halfway")

    with pytest.raises(Cancelled):
        cost.peak_megabytes(work, pulse)
    assert (cost._measuring.locked(), tracemalloc.is_tracing()) == (False, False)


def test_a_callers_own_tracing_goes_on_and_is_not_counted():
    tracemalloc.start()
    try:
        held = np.ones(1_000_000)
        peak, _ = cost.peak_megabytes(lambda progress: held[:250_000].copy(), lambda: None)
        assert (peak, tracemalloc.is_tracing()) == (pytest.approx(2, rel=0.05), True)
    finally:
        tracemalloc.stop()
