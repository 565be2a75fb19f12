"""Small tables for the tests of methods and measures, and slow, plain definitions to hold them against."""

import math
from collections import Counter, defaultdict

import numpy as np
import pandas as pd

from utility_core.tables.formats.read import read_table
from utility_core.tables.hierarchies.hierarchy import read_hierarchy
from utility_core.tables.original import Original
from utility_core.tables.release import Release
from utility_core.tables.roles import Roles

ADULT_QIS = ("age", "sex", "race", "marital-status", "native-country")


def original_of(columns, qis, hierarchies=None, **roles):
    return Original(
        read_table(pd.DataFrame(columns), name="people"),
        Roles(quasi_identifiers=tuple(qis), **roles),
        hierarchies,
    )


def release_of(columns, original):
    return Release(read_table(pd.DataFrame(columns), name="release"), original)


def adult(shared):
    roles = Roles(quasi_identifiers=ADULT_QIS, target="salary-class", sensitive="salary-class")
    return Original(read_table(shared / "adult/adult.csv.gz"), roles, arx_hierarchies(shared))


def arx_hierarchies(shared):
    return {name: read_hierarchy(shared / f"adult/adult_hierarchy_{name}.csv") for name in ADULT_QIS}


def people(rows=400, seed=0):
    """`ill` depends on age alone; `town` and `height` say nothing of it."""
    random = np.random.default_rng(seed)
    age = random.integers(20, 80, rows)
    return pd.DataFrame(
        {
            "name": [f"person {n}" for n in range(rows)],
            "age": age,
            "height": random.normal(170, 10, rows).round(1),
            "town": random.choice(list("ABCDE"), rows, p=[0.4, 0.3, 0.2, 0.07, 0.03]),
            "born": (np.datetime64("1950-01-01") + random.integers(0, 15_000, rows)).astype(str),
            "job": random.choice(["cook", "nurse", "smith"], rows),
            "ill": np.where(random.random(rows) < 1 / (1 + np.exp((50 - age) / 8)), "yes", "no"),
        }
    )


def classes_of(keys, values):
    """The sensitive values of each class. A row of all `*` is in none."""
    found = defaultdict(list)
    for key, value in zip(keys, values, strict=True):
        if set(key) - {"*", ""}:
            found[tuple(key)].append(value)
    return found


def entropy_l(values):
    return math.exp(-sum(n / len(values) * math.log(n / len(values)) for n in Counter(values).values()))


def distance(values, everyone, ordered):
    domain = sorted(set(everyone))
    gaps = [values.count(v) / len(values) - everyone.count(v) / len(everyone) for v in domain]
    if not ordered:
        return sum(map(abs, gaps)) / 2
    return sum(abs(sum(gaps[: n + 1])) for n in range(len(gaps))) / max(len(gaps) - 1, 1)
