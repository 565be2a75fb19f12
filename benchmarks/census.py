"""The whole `evaluate` command on hard tasks, in default evaluations of the same run."""

import argparse
import json
import statistics
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import adult
from benchmarks.timing import SHARED, Cost, cost, machine

CENSUS = SHARED / "census"
TABLES = CENSUS / "national2019.csv.gz", CENSUS / "mostly_ai.csv.gz"
CODEBOOK = "--codebook", CENSUS / "codebook.json"
_QUASI_IDENTIFIERS = "AGEP", "SEX", "MSP", "RAC1P", "EDU", "OWN_RENT"


def evaluated(arguments: Sequence[object]) -> Cost:
    found = cost("utility_core", ["evaluate", *arguments])
    if found.exit_code or "did not converge" in found.out + found.errors:
        raise RuntimeError(found.errors)
    return found


def with_ages_in_tens(table: pd.DataFrame, age: str, folder: Path) -> tuple[Path, Path]:
    release = table.assign(**{age: table[age] // 10 * 10})
    return adult.write(table, folder / "original.csv"), adult.write(release, folder / "release.csv")


def census(target: str, *more: object, tables: Sequence[Path] = TABLES) -> tuple[object, ...]:
    known = ",".join(name for name in _QUASI_IDENTIFIERS if name != target)
    return *tables, "--target", target, "--qi", known, "--features", "all", *more


def report(label: str, arguments: Sequence[object], target: int | None = None) -> Cost:
    """A default evaluation runs before and after, so that both meet the same load."""
    evaluated(
        (*arguments, "--folds", 2, "--classifiers", "logistic_regression")
    )  # compiles for these classes
    before, own, after = adult.default_evaluation(), evaluated(arguments), adult.default_evaluation()
    unit = statistics.mean((before, after))
    ratio = f"{own.seconds / unit:.1f} default evaluations of {unit:.2f} s" + f" (target {target})" * bool(
        target
    )
    print(f"{label}: {own.seconds:.1f} s, {own.gigabytes:.2f} GB, {ratio}", flush=True)
    return own


def targets(folder: Path) -> None:
    report("DPHY", census("DPHY"), 5)
    report("DPHY, codebook", census("DPHY", *CODEBOOK), 5)
    report("DPHY, incomes as categories", census("DPHY", "--categorical", "PINCP,POVPIP"), 30)
    report("EDU", census("EDU"), 25)


def rows(folder: Path) -> None:
    """Ten copies of each table, their survey weights shuffled, so that hardly two rows are the same."""
    random, larger = np.random.default_rng(0), []
    for path in TABLES:
        table = pd.concat([pd.read_csv(path, dtype=str, keep_default_na=False)] * 10)
        for name in ("PWGTP", "WGTP"):
            table[name] = random.permutation(table[name].to_numpy())
        larger.append(folder / path.stem)
        table.to_csv(larger[-1], index=False)
    once, tenfold = report("DPHY", census("DPHY"), 5), evaluated(census("DPHY", tables=larger))
    ratio = f"{tenfold.seconds / once.seconds:.1f} times the time (target 12)"
    print(f"Ten times the rows: {tenfold.seconds:.1f} s, {tenfold.gigabytes:.2f} GB (target 2), {ratio}")


def others(folder: Path) -> None:
    report("DEAR", census("DEAR"))
    report("MSP", census("MSP"))
    report("EDU, codebook", census("EDU", *CODEBOOK))
    report(
        "DEYE, 2018 and CTGAN",
        census("DEYE", tables=(CENSUS / "national2018.csv.gz", CENSUS / "ctgan.csv.gz")),
    )
    report("DREM, SMOTE", census("DREM", tables=(TABLES[0], CENSUS / "smote.csv.gz")))
    tables = with_ages_in_tens(pd.read_csv(SHARED / "survey" / "nhanes_adults.csv.gz"), "Age", folder)
    report("NHANES, Education", (*tables, "--target", "Education", "--qi", "Age,Gender", "--features", "all"))


def postcodes(folder: Path) -> None:
    random, rows = np.random.default_rng(0), 2000
    code = random.permutation(np.r_[np.arange(1500), random.integers(1500, size=rows - 1500)])
    table = pd.DataFrame({"postcode": [f"P{n:04d}" for n in code], "age": random.integers(18, 90, rows)})
    table["sex"] = random.choice(["female", "male"], rows)
    number = (table["age"] // 4 + random.integers(35, size=rows)) % 50
    table["many"], table["two"] = "c" + number.astype(str), np.where(number < 25, "low", "high")
    arguments = (*with_ages_in_tens(table, "age", folder), "--qi", "postcode,age,sex", "--target")
    report("1,500 postcodes, two classes", (*arguments, "two"), 30)
    report("1,500 postcodes, 50 classes", (*arguments, "many"), 30)


def regression(folder: Path) -> None:
    """The forest of both engines. With one job, scikit-learn's worker pays for one start-up."""
    table = pd.read_csv(SHARED / "survey" / "nhanes_adults.csv.gz")
    predictors = ",".join(table.columns.drop(["ID", "BPSysAve"])[:14])
    task = "--target", "BPSysAve", "--task", "regression", "--qi", predictors
    arguments = *with_ages_in_tens(table, "Age", folder), *task, "--classifiers", "random_forest"
    for engine in ("fast", "reference"):
        found = evaluated((*arguments, "--engine", engine, "--jobs", 1, "--json"))
        scores = json.loads(found.out)["releases"][0]["classifiers"]["random_forest"]
        errors = ", ".join(f"{side} {scores[side]['rmse']:.3f}" for side in ("input", "output"))
        print(f"NHANES, 14 predictors, {engine}: {found.seconds:.1f} s; RMSE of {errors}", flush=True)


PARTS = {part.__name__: part for part in (targets, rows, others, postcodes, regression)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    chosen = parser.parse_args().only
    print(machine())
    adult.default_evaluation()  # compiles
    with tempfile.TemporaryDirectory() as folder:
        for name in chosen:
            PARTS[name](Path(folder))


if __name__ == "__main__":
    main()
