"""Whole commands in CPU time: beside an earlier commit, beside scikit-learn, and with many classes."""

import argparse
import compileall
import io
import json
import os
import statistics
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks import adult
from benchmarks.timing import SHARED, machine, timed

EARLIER = "7c88b45"
TODAY = Path(__file__).resolve().parents[1]
_SCORES = ("accuracy", "auc", "brier", "rmse")


@dataclass(frozen=True)
class Command:
    """`utility-lens evaluate`, run from the source in `tree`."""

    label: str
    tree: Path
    arguments: tuple[object, ...]

    def run(self) -> tuple[float, dict[str, float]]:
        """Its CPU seconds, and its scores by their place in the JSON document."""
        command = [sys.executable, "-m", "utility_core", "evaluate", *map(str, self.arguments), "--json"]
        environment, printed = os.environ | {"PYTHONPATH": str(self.tree)}, []
        timing = timed(
            lambda: printed.append(subprocess.check_output(command, cwd=self.tree, env=environment))
        )
        return timing.cpu, dict(scores(json.loads(printed[0])["releases"][0]["classifiers"]))


def scores(document: dict[str, Any], place: str = "") -> Iterator[tuple[str, float]]:
    for key, value in document.items():
        if isinstance(value, dict):
            yield from scores(value, f"{place}/{key}")
        elif key in _SCORES and isinstance(value, float):
            yield f"{place}/{key}", value


def compare(work: str, first: Command, second: Command, repeats: int, *, same_task: bool = True) -> None:
    """The two take turns, so that both meet the same load."""
    runs = [[command.run() for command in (first, second)] for _ in range(repeats)]
    one, two = (statistics.median(turn[side][0] for turn in runs) for side in (0, 1))
    print(f"{work}\n  {first.label} {one:.1f} s, {second.label} {two:.1f} s: a ratio of {one / two:.2f}")
    if same_task:
        (_, own), (_, other) = runs[0]
        gaps = [abs(own[place] - other[place]) for place in own.keys() & other.keys()]
        print(f"  {len(gaps)} scores differ by at most {max(gaps):.2g}", flush=True)


def on_adult(tree: Path, predictors: tuple[str, ...], *more: str) -> Command:
    arguments = (adult.ORIGINAL, adult.RELEASE, "--target", adult.TARGET, "--qi", ",".join(predictors), *more)
    return Command("today" if tree == TODAY else EARLIER, tree, arguments)


def warm(tree: Path) -> Path:
    """With bytecode and kernels compiled, as they are after an install and one run."""
    compileall.compile_dir(tree / "utility_core", quiet=1)
    on_adult(tree, adult.QUASI_IDENTIFIERS, "--folds", "2").run()
    return tree


def earlier(folder: Path) -> Path:
    if not (tree := folder / EARLIER).exists():
        archive = subprocess.check_output(["git", "archive", EARLIER], cwd=TODAY)
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(tree, filter="data")
        warm(tree)
    return tree


def default(folder: Path, repeats: int) -> None:
    today, before = (on_adult(tree, adult.QUASI_IDENTIFIERS) for tree in (TODAY, earlier(folder)))
    compare("Adult and ARX's k=5", today, before, repeats)


def eight(folder: Path, repeats: int) -> None:
    predictors = (*adult.QUASI_IDENTIFIERS, "education", "workclass", "occupation")
    today, before = (on_adult(tree, predictors) for tree in (TODAY, earlier(folder)))
    compare("The same with eight predictors", today, before, repeats)


def with_ages_in_tens(table: pd.DataFrame, age: str, folder: Path) -> tuple[Path, Path]:
    release = table.assign(**{age: table[age] // 10 * 10})
    return adult.write(table, folder / "original.csv"), adult.write(release, folder / "release.csv")


def postcodes(folder: Path, repeats: int) -> None:
    random, rows = np.random.default_rng(0), 2000
    code = random.permutation(np.r_[np.arange(1500), random.integers(1500, size=rows - 1500)])
    table = pd.DataFrame({"postcode": [f"P{own:04d}" for own in code], "age": random.integers(18, 90, rows)})
    table["sex"] = random.choice(["female", "male"], rows)
    number = (table["age"] // 4 + random.integers(35, size=rows)) % 50
    table["many"], table["two"] = "c" + number.astype(str), np.where(number < 25, "low", "high")
    arguments = (*with_ages_in_tens(table, "age", folder), "--qi", "postcode,age,sex")
    for folds in (2, 10):
        options = (*arguments, "--classifiers", "logistic_regression", "--folds", folds, "--target")
        many, two = Command("50 classes", TODAY, (*options, "many")), Command("two", TODAY, (*options, "two"))
        compare(f"Logistic regression, 1,500 postcodes, {folds} folds", many, two, 1, same_task=False)
    today, before = Command("today", TODAY, two.arguments), Command(EARLIER, earlier(folder), two.arguments)
    compare("The same with two classes", today, before, 1)


def regression(folder: Path, repeats: int) -> None:
    table = pd.read_csv(SHARED / "survey" / "nhanes_adults.csv.gz")
    predictors = table.columns.drop(["ID", "BPSysAve"])[:14]
    arguments = (*with_ages_in_tens(table, "Age", folder), "--target", "BPSysAve", "--task", "regression")
    options = (*arguments, "--qi", ",".join(predictors), "--classifiers", "random_forest", "--engine")
    # With one job, scikit-learn's worker pays for one start-up.
    slow, quick = (Command(name, TODAY, (*options, name, "--jobs", 1)) for name in ("reference", "fast"))
    compare("The regression forest, NHANES, 14 predictors", slow, quick, 1)


PARTS = {part.__name__: part for part in (default, eight, postcodes, regression)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--repeats", type=int, default=3, help="runs of each command on Adult")
    args = parser.parse_args()
    print(machine())
    warm(TODAY)
    with tempfile.TemporaryDirectory() as folder:
        for name in args.only:
            PARTS[name](Path(folder), args.repeats)


if __name__ == "__main__":
    main()
