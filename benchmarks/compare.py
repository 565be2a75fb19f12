"""What `compare` costs beside an evaluation, and how often its 95% intervals hold the population's value."""

import argparse
from collections import defaultdict
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import expit

from benchmarks.timing import SHARED, machine, timed
from utility_core.api.compare import compare
from utility_core.api.evaluate import evaluate
from utility_core.fidelity.changes import column_changes
from utility_core.prediction.runner import Runner
from utility_core.tables.formats.read import read_table
from utility_core.tables.original import Original
from utility_core.tables.release import Release
from utility_core.tables.roles import Roles
from utility_core.tables.table import Table

QIS = ("age", "sex", "race", "marital-status", "native-country")


def banded(ages: pd.Series, width: int) -> pd.Series:
    low = ages // width * width
    return low.astype(str) + "-" + (low + width - 1).astype(str)


def wide_tables(rows: int) -> tuple[Table, Table]:
    """Adult's rows with 21 more columns, and a release that bands, blanks, shuffles and adds noise."""
    random = np.random.default_rng(0)
    adult = pd.read_csv(SHARED / "adult/adult.csv.gz", sep=";")
    frame = adult.iloc[np.resize(np.arange(len(adult)), rows)].reset_index(drop=True)
    for n in range(21):
        score = frame.age / 13 + random.normal(size=rows)
        frame[f"x{n}"] = (10 * score).round(2) if n % 3 else pd.cut(score, 8, labels=list("abcdefgh"))
    release = frame.assign(
        age=banded(frame.age, 10),
        race=frame.race.mask(random.random(rows) < 0.05, "*"),
        x1=random.permutation(frame.x1),
        x2=(frame.x2 + random.normal(size=rows)).round(2),
    )
    return read_table(frame, name="original"), read_table(release, name="release")


def cost() -> None:
    roles = Roles(quasi_identifiers=QIS, target="salary-class")

    def paired(tables: tuple[Table, Table]) -> Release:
        return Release(tables[1], Original(tables[0], roles))

    def comparing(tables: tuple[Table, Table]) -> None:
        compare((release := paired(tables)).original, release, details=False)

    def evaluating(tables: tuple[Table, Table]) -> None:
        evaluate((release := paired(tables)).original, release, jobs=Runner(jobs=1))

    small = wide_tables(2_000)
    comparing(small), evaluating(small)  # type: ignore[func-returns-value]
    tables = wide_tables(30_000)
    evaluation, base = timed(partial(evaluating, tables)).cpu, timed(partial(comparing, tables), 3).cpu
    print(f"30,000 rows, 30 columns: evaluate {evaluation:.2f} s, compare {base:.2f} s of CPU")
    print(f"compare / evaluate: {base / evaluation:.2f}")
    release = paired(tables)
    assert release.pairing.paired
    print(f"column_changes / evaluate: {timed(lambda: column_changes(release)).cpu / evaluation:.3f}")
    for times in (4, 16):
        larger = timed(partial(comparing, wide_tables(30_000 * times))).cpu
        print(f"{times} times the rows: {larger / base:.1f} times the CPU")


def people(rows: int, random: np.random.Generator) -> pd.DataFrame:
    age, sex = (20 + 60 * random.beta(1.3, 2, rows)).astype(int), random.choice(["F", "M"], rows)
    return pd.DataFrame(
        {
            "id": np.char.add("p", np.arange(rows).astype(str)),
            "age": age,
            "sex": sex,
            "ill": np.where(random.random(rows) < expit((age - 50) / 10 + (sex == "M")), "yes", "no"),
            "weight": random.integers(1, 6, rows),
        }
    )


def coverage(trials: int, rows: int) -> None:
    random = np.random.default_rng(1)
    asked = {"mean": "age", "share": "ill", "by": "sex", "regress": "ill", "on": ["age", "sex"]}

    def estimates(frame: pd.DataFrame, release: pd.DataFrame) -> pd.DataFrame:
        roles = {"quasi_identifiers": ["age", "sex"], "sample_weight": "weight", "person": "id"}
        return compare(frame, release, details=False, **asked, **roles).table()  # type: ignore[arg-type]

    def resampled(frame: pd.DataFrame) -> pd.DataFrame:
        return frame.drop(columns="id").sample(3 * rows, replace=True, random_state=random, ignore_index=True)

    cases: dict[str, Callable[[pd.DataFrame], tuple[pd.DataFrame, pd.DataFrame]]] = {
        "unchanged": lambda f: (f, f),
        "each person three times": lambda f: (pd.concat([f] * 3, ignore_index=True),) * 2,
        "age in 10-year ranges": lambda f: (f, f.assign(age=banded(f.age, 10))),
        "age in 20-year ranges": lambda f: (f, f.assign(age=banded(f.age, 20))),
        "three times the rows, drawn from the original": lambda f: (f, resampled(f)),
    }
    population = people(1_000_000, random)
    truth = estimates(population, population).original
    held = defaultdict(list)
    for _ in range(trials):
        frame = people(rows, random)
        for name, case in cases.items():
            table = estimates(*case(frame))
            held[name].append((table.release_low <= truth) & (truth <= table.release_high))
    print(f"{trials} samples of {rows:,} people, {len(truth)} estimates each")
    for name, hits in held.items():
        print(
            f"{name}: {np.mean(hits):.1%} overall, {np.mean(hits, axis=0).min():.1%} for the worst estimate"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=("cost", "coverage"))
    parser.add_argument("--trials", type=int, default=200)
    parser.add_argument("--rows", type=int, default=2_000)
    args = parser.parse_args()
    print(machine())
    cost() if args.what == "cost" else coverage(args.trials, args.rows)
