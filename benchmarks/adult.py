"""The benchmarks' usual task: Adult and ARX's k=5 release of it."""

from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.timing import SHARED, command_seconds
from utility_core.tables.original import Roles

TARGET = "salary-class"
QUASI_IDENTIFIERS = ("age", "sex", "race", "marital-status", "native-country")
ROLES = Roles(target=TARGET, quasi_identifiers=QUASI_IDENTIFIERS)
ORIGINAL, RELEASE = SHARED / "adult" / "adult.csv.gz", SHARED / "arx" / "adult_k5.csv.gz"
DEFAULT_EVALUATION = "evaluate", ORIGINAL, RELEASE, "--target", TARGET, "--qi", ",".join(QUASI_IDENTIFIERS)


def default_evaluation() -> float:
    """The CPU seconds of the whole command, which are the unit of every other time."""
    return command_seconds(*DEFAULT_EVALUATION)


def frames(rows: int | None = None) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Both tables as they are, or the same `rows` drawn from each with replacement."""
    if not ORIGINAL.exists():
        raise SystemExit(f"This benchmark needs Adult and ARX's release of it in {SHARED}.")
    original, release = (pd.read_csv(path, sep=";", dtype="category") for path in (ORIGINAL, RELEASE))
    chosen = (
        np.arange(len(original))
        if rows is None
        else np.random.default_rng(0).integers(len(original), size=rows)
    )
    return original.iloc[chosen].reset_index(drop=True), release.iloc[chosen].reset_index(drop=True)


def write(frame: pd.DataFrame, path: Path) -> Path:
    frame.to_csv(path, index=False)
    return path
