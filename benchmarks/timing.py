"""What the benchmarks share: where the real files are, and a clock for CPU and wall time."""

import os
import platform
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import psutil

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared" / "data"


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


@dataclass(frozen=True)
class Cost:
    """Of a process, from start to exit, with its workers."""

    seconds: float
    gigabytes: float
    exit_code: int = 0
    out: str = ""
    errors: str = ""


def cost(module: str, arguments: Sequence[object], most_seconds: int | None = None) -> Cost:
    """Run a module of this checkout. Stopped at `most_seconds` of CPU, it has a negative exit code."""
    command = [sys.executable, "-m", module, *map(str, arguments)]
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as errors:
        process = psutil.Popen(command, cwd=ROOT, stdout=out, stderr=errors, stdin=subprocess.DEVNULL)
        if most_seconds and sys.platform == "linux":
            process.rlimit(psutil.RLIMIT_CPU, (most_seconds, most_seconds))
        _, status, usage = os.wait4(process.pid, 0)
        process.wait()
        out.seek(0), errors.seek(0)
        gigabytes = usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6)
        code = os.waitstatus_to_exitcode(status)
        return Cost(usage.ru_utime + usage.ru_stime, gigabytes, code, out.read(), errors.read())


def command_seconds(*arguments: object) -> float:
    """The CPU seconds of a command that has to succeed."""
    found = cost("utility_core", arguments)
    if found.exit_code:
        raise SystemExit(found.errors)
    return found.seconds


def machine() -> str:
    return f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}"
