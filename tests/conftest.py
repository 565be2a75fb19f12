import gc
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import settings

from utility_core.cli.main import main

SHARED = Path(__file__).resolve().parents[2] / "shared" / "data"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


def pytest_configure(config):
    gc.set_threshold(200_000)  # as the command does
    if config.getoption("numprocesses", None):  # the workers fill the cores, and idle threads would spin
        os.environ.setdefault("OMP_NUM_THREADS", "1")


def pytest_make_parametrize_id(val, argname):
    """A packed file holds its time of packing, and parallel workers must agree on the tests' names."""
    return argname if isinstance(val, bytes) else None


def pytest_collection_modifyitems(items):
    for item in items:
        if "browser" in item.path.parts[-2:]:
            item.add_marker(pytest.mark.browser)


@pytest.fixture(scope="session")
def shared():
    """The folder of real files from other tools, which is not part of the project."""
    if not SHARED.is_dir():
        reason = "../shared/data is absent, so the real files of other tools cannot be read"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    return SHARED


@pytest.fixture
def run_cli(capsys):
    """Run `utility-lens` in this process: gives (exit code, standard output, standard error)."""

    def run(*arguments):
        try:
            code = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            code = stop.code
        return code, *capsys.readouterr()

    return run


@pytest.fixture
def stays():
    """Hospital stays, with one constraint of each kind that can be found."""
    random, rows = np.random.default_rng(0), 800
    age, sex, town = (
        random.integers(0, 80, rows),
        random.choice(["f", "m"], rows),
        random.integers(0, 8, rows),
    )
    admitted = np.datetime64("2024-01-01") + random.integers(0, 365, rows)
    ward, drugs, other = (random.integers(1, most, rows) for most in (5000, 4000, 60))
    return pd.DataFrame(
        {
            "age": age,
            "sex": sex,
            "admitted": admitted.astype(str),
            "discharged": (admitted + random.integers(0, 12, rows)).astype(str),
            "total": ward + drugs + other,
            "board": ward,
            "drugs": drugs,
            "other costs": other,
            "job": np.where(age < 16, "", random.choice(["clerk", "cook", "none"], rows)),
            "births": np.where(
                (sex == "f") & (random.random(rows) < 0.9), random.integers(0, 4, rows), np.nan
            ),
            "town": [f"town {n}" for n in town],
            "region": np.where(town < 3, "north", "south"),
        }
    )
