"""A recipe of all the steps, against reading and writing the same file."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.timing import SHARED, machine, timed
from utility_core.api.anonymize import row_order
from utility_core.api.arguments import read_original
from utility_core.recipes.make import follow
from utility_core.recipes.recipe import read_recipe
from utility_core.recipes.steps import STEPS
from utility_core.tables.formats.read import read_table
from utility_core.tables.formats.write import write_table

SECRET = "the secret of a benchmark"
RECIPE = read_recipe(
    {
        "roles": {"quasi_identifiers": ["AGEP", "SEX", "RAC1P", "PUMA"], "person": "patient"},
        "steps": [
            {"step": "drop", "columns": ["WGTP"]},
            {"step": "band", "columns": ["AGEP"], "width": 5, "top": 85},
            {"step": "top_code", "columns": ["PINCP"], "at": 250_000},
            {"step": "bottom_code", "columns": ["PINCP"], "at": 0},
            {"step": "round", "columns": ["PINCP"], "to": 1000},
            {"step": "pool", "columns": ["RAC1P"], "min_count": 5000},
            {"step": "pram", "columns": ["EDU"], "share": 0.1},
            {"step": "swap", "columns": ["PUMA", "DENSITY"], "share": 0.1, "within": ["SEX"]},
            {"step": "rank_swap", "columns": ["POVPIP"], "window": 0.05},
            {"step": "pseudonymize", "columns": ["patient"]},
            {"step": "shift_dates", "columns": ["admitted", "discharged"], "max_days": 180},
        ],
    }
)


def write_original(rows: int, path: Path) -> Path:
    """Census rows drawn with replacement, each with an income, a key and a stay. The keys hardly repeat."""
    random = np.random.default_rng(0)
    census = pd.read_csv(SHARED / "census" / "national2019.csv.gz", dtype="category", keep_default_na=False)
    admitted = np.datetime64("2020-01-01") + random.integers(0, 1500, rows)
    frame = census.sample(rows, replace=True, random_state=0).assign(
        PINCP=random.lognormal(10, 1, rows).astype(int) - 500,
        patient=[f"P{number:08}" for number in random.integers(0, 5 * rows, rows)],
        admitted=admitted.astype(str),
        discharged=(admitted + random.integers(0, 30, rows)).astype(str),
    )
    frame.to_csv(path, index=False)
    return path


def make_and_write(path: Path, out: Path) -> None:
    made = follow(read_original(path, {"recipe": RECIPE}), RECIPE, secret=SECRET)
    write_table(made.table.take(row_order(made.table, SECRET)), out)


def whole_command(path: Path, out: Path) -> None:
    (recipe := out.with_suffix(".json")).write_bytes(RECIPE.to_bytes())
    command = ["anonymize", path, "--recipe", recipe, "--secret", SECRET, "--force", "--out", out]
    subprocess.run(
        [sys.executable, "-m", "utility_core", *map(str, command)], check=True, capture_output=True
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    rows = parser.parse_args().rows
    assert {step.key for step in RECIPE.steps} == set(STEPS)
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "release.csv")
        make_and_write(write_original(2000, Path(folder, "small.csv")), out)  # compile
        path = write_original(rows, Path(folder, "original.csv"))
        seconds = {
            "reading and writing": timed(lambda: write_table(read_table(path), out)).cpu,
            "reading, the recipe, shuffling and writing": timed(lambda: make_and_write(path, out)).cpu,
            "the command, which also measures the release": timed(lambda: whole_command(path, out)).cpu,
        }
    print(f"{rows:,} rows; CPU seconds, and the ratio to the first; {machine()}")
    for work, taken in seconds.items():
        print(f"{work:46}{taken:7.1f}{taken / seconds['reading and writing']:7.1f}")


if __name__ == "__main__":
    main()
