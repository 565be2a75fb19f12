"""A small survey with known structure, and its releases."""

import numpy as np
import pandas as pd

from utility_core import compare
from utility_core.tables.formats.read import read_table
from utility_core.tables.original import Original
from utility_core.tables.release import Release
from utility_core.tables.roles import Roles

QIS = ("age", "sex", "town")
REGIONS = {"A": "North", "B": "North", "C": "South", "D": "South"}


def survey(rows=600, seed=0):
    """`pressure` rises with age, bmi and being a man; `ill` with age. `town` is unrelated to all."""
    random = np.random.default_rng(seed)
    age = (20 + 60 * random.beta(1.3, 2, rows)).astype(int)
    sex, bmi = random.choice(["F", "M"], rows), random.normal(27, 4, rows).round(1)
    pressure = 70 + 0.5 * age + 6 * (sex == "M") + 1.5 * bmi + random.normal(0, 6, rows)
    return pd.DataFrame(
        {
            "id": [f"p{n}" for n in range(rows)],
            "age": age,
            "sex": sex,
            "town": random.choice(list("ABCD"), rows, p=[0.4, 0.3, 0.2, 0.1]),
            "bmi": bmi,
            "pressure": pressure.round(),
            "ill": np.where(random.random(rows) < 1 / (1 + np.exp((45 - age) / 10)), "yes", "no"),
            "weight": random.integers(1, 9, rows),
        }
    )


def shuffled(column, seed=1):
    return np.random.default_rng(seed).permutation(column)


def reordered(frame):
    return frame.sample(frac=1, random_state=2).reset_index(drop=True)


def banded(column, width=10):
    low = column // width * width
    return low.astype(str) + "-" + (low + width - 1).astype(str)


def released(frame, release, qis=QIS, hierarchies=None, **roles):
    original = Original(read_table(frame, name="people"), Roles(quasi_identifiers=qis, **roles), hierarchies)
    return Release(read_table(release, name="release"), original)


def compared(frame, release, **arguments):
    """The release's part of `compare`'s document."""
    return compare(frame, release, **{"quasi_identifiers": QIS} | arguments).to_dict()["releases"][0]


def estimates(frame, release, **arguments):
    return {own["name"]: own for own in compared(frame, release, **arguments)["estimates"]}
