"""What the benchmarks share: where the real files are, and a clock for CPU and wall time."""

import os
import platform
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import psutil

SHARED = Path(__file__).resolve().parents[2] / "shared" / "data"


@dataclass(frozen=True)
class Timing:
    cpu: float
    wall: float

    def __str__(self) -> str:
        return f"{self.cpu:.2f} s CPU, {self.wall:.2f} s wall"


def _cpu_seconds() -> float:
    own = psutil.Process()
    workers = sum(sum(child.cpu_times()[:2]) for child in own.children())
    return time.process_time() + workers + sum(own.cpu_times()[2:4])


def timed(work: Callable[[], object], repeats: int = 1) -> Timing:
    """The median times of `work`. CPU time counts every thread of this process and of its workers."""
    cpu, wall = [], []
    for _ in range(repeats):
        started = _cpu_seconds(), time.perf_counter()
        work()
        cpu.append(_cpu_seconds() - started[0])
        wall.append(time.perf_counter() - started[1])
    return Timing(statistics.median(cpu), statistics.median(wall))


def machine() -> str:
    return f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}"
