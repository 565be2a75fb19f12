"""Every command, function and page action, on tables of several shapes, sizes and formats.

Times are CPU times in default evaluations, measured in the same run.
Each choice takes several values, or `all`.
"""

import argparse
import itertools
import json
import resource
import sys
import tempfile
import time
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from benchmarks import adult
from benchmarks.calls import calls
from benchmarks.samples import SAMPLES, SIZES, WRITERS, files
from benchmarks.timing import Cost, cost, machine
from utility_core.cli.main import COMMANDS
from utility_core.errors import InputError

LIMIT, SWEEP_LIMIT, HELP_LIMIT = 5, 15, 0.1
GROWTH = {"long": 12, "wide": 15}
"""The most times the usual size's time. Memory may grow tenfold."""
_PATIENCE = 1.5
"""A command is stopped at this many times its limit."""


@dataclass(frozen=True)
class Case:
    table: str
    size: str
    suffix: str
    folder: Path

    @property
    def files(self) -> tuple[Path, Path]:
        return files(self.table, self.size, self.suffix, self.folder)


Wanted = Callable[[str], bool]
Costs = Iterator[tuple[str, Cost]]


def commands(case: Case, wanted: Wanted, patience: Callable[[str], int]) -> Costs:
    for name, call in calls(SAMPLES[case.table], *case.files):
        if wanted(name):
            yield name, cost("utility_core", call.arguments(case.folder), patience(name))


def functions(case: Case, wanted: Wanted, patience: Callable[[str], int]) -> Costs:
    for name, _ in calls(SAMPLES[case.table], *case.files):
        if wanted(name):
            yield from _in_a_process(case, "python", name, patience(name))


def pages(case: Case, wanted: Wanted, patience: Callable[[str], int]) -> Costs:
    """The whole visit runs, whatever is wanted of it. Memory is the peak so far."""
    return (found for found in _in_a_process(case, "page", "", None) if wanted(found[0]))


FRONTS = {"command": commands, "python": functions, "page": pages}


def _in_a_process(case: Case, front: str, work: str, most_seconds: int | None) -> Costs:
    asked = json.dumps([case.table, case.size, case.suffix, str(case.folder), front, work])
    whole = cost("benchmarks.everything", ["--within", asked], most_seconds)
    for line in whole.out.splitlines():
        name, *figures = json.loads(line)
        yield name, Cost(*figures)
    if whole.exit_code:
        yield work or "the rest", whole


def _within(table: str, size: str, suffix: str, folder: str, front: str, work: str) -> None:
    """In the process that `_in_a_process` starts."""
    sample, paths = SAMPLES[table], files(table, size, suffix, Path(folder))
    if front == "page":
        from benchmarks.visit import actions

        steps = actions(sample, *paths)
    else:
        steps = iter([(work, dict(calls(sample, *paths))[work].on_frames(Path(folder)))])
    for name, act in steps:
        started, refusal = time.process_time(), ""
        try:
            act()
        except InputError as error:
            refusal = str(error)
        seconds, peak = time.process_time() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        print(json.dumps([name, seconds, peak / 1e6, 2 * bool(refusal), "", refusal]), flush=True)


def _limit(work: str) -> int:
    return SWEEP_LIMIT if work == "sweep" else LIMIT


def _line(work: str, size: str, found: Cost, usual: Cost | None, unit: float) -> tuple[str, bool]:
    """The figures, and whether they miss a limit."""
    line = f"{work:18}{found.seconds / unit:6.1f}{found.gigabytes:7.2f} GB"
    missed = size not in GROWTH and found.seconds > _limit(work) * unit
    if size in GROWTH and usual:
        time_growth, memory_growth = found.seconds / usual.seconds, found.gigabytes / usual.gigabytes
        line += f"{time_growth:6.1f}× the time{memory_growth:5.1f}× the memory"
        missed = time_growth > GROWTH[size] or memory_growth > 10
    if found.exit_code < 0:
        return f"{line}  stopped unfinished", True
    if found.exit_code:
        return f"{line}  exit {found.exit_code}: {found.errors.strip().splitlines()[-1][:200]}", True
    return line, missed


def measure(case: Case, front: str, work: Collection[str], usual: dict[str, Cost]) -> list[str]:
    """Print a line for each piece of work, and give those that miss. `usual` gains the usual size's costs."""
    with ProcessPoolExecutor(1) as writer:  # a process's peak memory starts from its parent's
        writer.submit(files, case.table, case.size, case.suffix, case.folder).result()
    unit, misses = adult.default_evaluation(), []
    title = f"{case.table}, {case.size}, {case.suffix}, {front}"
    print(f"\n{title}; a default evaluation takes {unit:.2f} s", flush=True)

    def patience(name: str) -> int:
        allowed = usual[name].seconds if case.size in GROWTH and name in usual else _limit(name) * unit
        return int(_PATIENCE * allowed * GROWTH.get(case.size, 2))

    for name, found in FRONTS[front](case, lambda name: not work or name in work, patience):
        line, missed = _line(name, case.size, found, usual.get(name), unit)
        print(f"  {line}{'  MISSED' * missed}", flush=True)
        misses += [f"{title}: {line}"] * missed
        if case.size == "usual":
            usual[name] = found
    return misses


def starting() -> list[str]:
    unit, misses = adult.default_evaluation(), []
    print(f"\n--help, and a mistyped flag; a default evaluation takes {unit:.2f} s")
    for command in ("", *COMMANDS):
        shares = [
            cost("utility_core", [*command.split(), flag]).seconds / unit for flag in ("--help", "--qj")
        ]
        line, missed = (
            f"{command or 'dashboard':18}{shares[0]:6.2f}{shares[1]:6.2f}",
            max(shares) > HELP_LIMIT,
        )
        print(f"  {line}{'  MISSED' * missed}", flush=True)
        misses += [f"--help: {line}"] * missed
    return misses


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    choice = partial(parser.add_argument, nargs="+")
    axes: dict[str, Collection[str]] = {
        "tables": SAMPLES,
        "formats": WRITERS,
        "fronts": FRONTS,
        "sizes": SIZES,
    }
    for (name, values), default in zip(axes.items(), ("all", "csv", "command", "usual"), strict=True):
        choice(f"--{name}", choices=[*values, "all"], default=[default])
    choice("--work", default=[], help="such as evaluate, mondrian or help (default: all)")
    parser.add_argument("--folder", type=Path, help="keep the tables there, for another run or a profiler")
    parser.add_argument("--within", help=argparse.SUPPRESS)
    args = vars(parser.parse_args())
    if args["within"]:
        return _within(*json.loads(args["within"]))
    *chosen, sizes = ([v for v in values if {v, "all"} & set(args[name])] for name, values in axes.items())
    print(machine())
    adult.default_evaluation()  # compiles
    misses = starting() if not args["work"] or "help" in args["work"] else []
    with tempfile.TemporaryDirectory() as scratch:
        (folder := (args["folder"] or Path(scratch)).resolve()).mkdir(exist_ok=True)
        for table, suffix, front in itertools.product(*chosen) if args["work"] != ["help"] else ():
            usual: dict[str, Cost] = {}
            for size in sizes:
                misses += measure(Case(table, size, suffix, folder), front, args["work"], usual)
    print(f"\n{len(misses)} missed", *misses, sep="\n")
    sys.exit(bool(misses))


if __name__ == "__main__":
    main()
