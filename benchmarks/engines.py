"""The fast engine beside plain scikit-learn, and how it scales. The `reference` part takes many minutes."""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks import adult
from benchmarks.timing import Timing, machine, timed
from utility_core.evaluation.plan import evaluate_releases
from utility_core.evaluation.results import Evaluation
from utility_core.prediction.config import ClassificationConfig
from utility_core.prediction.runner import Runner
from utility_core.prediction.warm import compile_kernels
from utility_core.tables.formats.read import Source, read_table
from utility_core.tables.original import Original
from utility_core.tables.release import Release
from utility_core.tables.roles import Roles


def run(
    original: Source,
    *releases: Source,
    roles: Roles = adult.ROLES,
    runner: Runner | None = None,
    **config: Any,
) -> Evaluation:
    """One evaluation, by default with an empty cache."""
    own = Original(read_table(original), roles)
    paired = [Release(read_table(release), own) for release in releases]
    return evaluate_releases(own, paired, ClassificationConfig(**config), runner=runner)


def report(work: str, slow: Timing, quick: Timing) -> None:
    ratios = f"{slow.cpu / quick.cpu:.2f} in CPU, {slow.wall / quick.wall:.2f} in wall time"
    print(f"{work}\n  {slow} against {quick}: {ratios}", flush=True)


def loaded(rows: int | None = None) -> Callable[..., Evaluation]:
    return partial(run, *(read_table(frame) for frame in adult.frames(rows)))


def reference(rows: int | None = None) -> None:
    evaluate = loaded(rows)
    results: list[Evaluation] = []
    slow = timed(lambda: results.append(evaluate(engine="reference")))
    quick = timed(lambda: results.append(evaluate()), 3)
    report(f"All models, {rows or 'all'} rows: reference against fast", slow, quick)
    for model, literal in results[0].releases[0].classifiers.items():
        fast = results[1].releases[0].classifiers[model]
        gap = max(
            abs(getattr(getattr(literal, condition), metric) - getattr(getattr(fast, condition), metric))
            for condition in ("input", "output")
            for metric in ("accuracy", "auc", "brier")
        )
        print(f"  {model}: the engines' scores differ by at most {gap:.6f}")


def sample() -> None:
    reference(3000)


def forest() -> None:
    evaluate = partial(loaded(), active_models=["random_forest"])
    report("The forest alone", timed(partial(evaluate, engine="reference")), timed(evaluate, 3))


def from_files(rows: int | None, repeats: int) -> tuple[Timing, float]:
    """Time and peak gigabytes, reading and pairing included, in a process of its own."""
    with tempfile.TemporaryDirectory() as folder:
        paths = [
            str(adult.write(frame, Path(folder) / f"{i}.csv")) for i, frame in enumerate(adult.frames(rows))
        ]
        command = [sys.executable, "-m", "benchmarks.engines", "--files", *paths, str(repeats)]
        cpu, wall, peak = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    return Timing(cpu, wall), peak


def peak_gigabytes() -> float:
    # On Linux, getrusage starts from the parent's peak.
    if (status := Path("/proc/self/status")).exists():
        return int(status.read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e9
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e9


def rows() -> None:
    (base, _), (tenfold, peak) = from_files(None, 3), from_files(301_620, 3)
    report(f"Ten times the rows, peak {peak:.2f} GB", tenfold, base)
    huge, peak = from_files(3_000_000, 1)
    report(f"3 million rows, peak {peak:.2f} GB", huge, base)


def classes() -> None:
    evaluate, roles = loaded(), Roles(target="occupation", quasi_identifiers=adult.QUASI_IDENTIFIERS)
    many = timed(partial(evaluate, roles=roles))
    report("14 classes (occupation, the rarest with 9 rows) against two", many, timed(evaluate, 3))


def continuous() -> None:
    random = np.random.default_rng(0)
    original = pd.DataFrame(random.normal(size=(5_000, 10))).add_prefix("x")
    release = original + random.normal(scale=0.3, size=original.shape)
    roles = Roles(target="y", quasi_identifiers=tuple(original.columns))
    original["y"] = release["y"] = original["x0"] + original["x1"] * original["x2"] > random.normal(
        size=len(original)
    )
    evaluate = partial(run, read_table(original), read_table(release), roles=roles)
    slow = timed(partial(evaluate, engine="reference"))
    report("5,000 rows with no repeats: fast against reference", timed(evaluate), slow)


def refits() -> None:
    runner, (original, release) = Runner(), adult.frames()
    other = release.assign(race="*")
    steps: dict[str, Callable[[], object]] = {
        "first run": partial(run, original, release, runner=runner),
        "naive Bayes' alpha changed": partial(
            run, original, release, runner=runner, classifiers={"naive_bayes": {"params": {"alpha": 2}}}
        ),
        "a release added": partial(run, original, release, other, runner=runner),
        "the tolerance changed": partial(run, original, release, other, runner=runner, tolerance=0.9),
    }
    print("What is fitted again")
    for step, work in steps.items():
        runner.fitted.clear()
        print(
            f"  {step}: {timed(work)}; {len(runner.fitted)} fits of {sorted({m for m, _ in runner.fitted})}"
        )


PARTS = {part.__name__: part for part in (refits, classes, rows, sample, forest, continuous, reference)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--files", nargs=3, help=argparse.SUPPRESS)
    args = parser.parse_args()
    compile_kernels()
    if args.files:
        timing = timed(partial(run, *args.files[:2]), int(args.files[2]))
        print(json.dumps([timing.cpu, timing.wall, peak_gigabytes()]))
        return
    print(machine())
    for name in args.only:
        PARTS[name]()


if __name__ == "__main__":
    main()
