"""Invented people, and short ways to measure a release of them."""

import numpy as np
import pandas as pd

from tests.anonymization.tables import original_of, release_of
from tests.samples import SECRET, measure_risk
from utility_core.anonymization.make import make_release
from utility_core.anonymization.methods import make_method

NAMED = ["age", "sex", "region"]


def survey(rows=600, seed=0):
    """Nearly everyone differs from everyone else, though not in `NAMED` alone."""
    random = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "age": random.integers(20, 80, rows),
            "sex": random.choice(["F", "M"], rows),
            "region": random.choice(["north", "east", "south", "west"], rows),
            "height": random.normal(170, 10, rows).round(1),
            "pulse": random.normal(70, 9, rows).round(),
            "income": random.lognormal(10, 0.4, rows).round(2),
            "ill": random.choice(["yes", "no"], rows),
        }
    )


def coarse(rows=3000, seed=0):
    """Age and five categories that go with it, in which most people have look-alikes."""
    random = np.random.default_rng(seed)
    age = random.integers(20, 80, rows)
    bands = (np.digitize(age + random.normal(0, 25, rows), [35, 50, 65]) for _ in range(5))
    return pd.DataFrame(dict(zip("abcde", np.array(list("wxyz"))[list(bands)], strict=True))).assign(age=age)


def shuffled(*frames):
    return pd.concat(frames).sample(frac=1, random_state=0, ignore_index=True)


def noised(frame, strength=0.05):
    random, numbers = np.random.default_rng(1), frame.select_dtypes("number")
    return frame.assign(
        **(numbers + random.normal(0, strength, numbers.shape) * numbers.std().to_numpy()).round(3)
    )


def loaded(release, original, named=NAMED, **roles):
    return measure_risk(release_of(release, original_of(original, named, **roles)))


def made(original, named=NAMED, method="mondrian", **roles):
    return make_release(original_of(original, named, **roles), make_method(method=method), secret=SECRET).risk


def found(risk, code):
    """The one finding of that code, or None."""
    (finding,) = [own for own in risk.findings if own.code == code] or [None]
    return finding


def skipped(risk):
    return {entry.code: entry.reason for entry in risk.not_checked}
