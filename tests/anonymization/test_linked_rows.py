"""While a key stays, what is constant for a person or household gets one label in all their rows."""

import numpy as np
import pandas as pd
import pytest

from tests.anonymization.tables import original_of
from tests.samples import SECRET
from utility_core.anonymization.make import make_release
from utility_core.anonymization.methods import make_method

KNOWN = ["rent", "water", "age", "day"]
CONSTANT = {"home": ["rent", "water"], "who": ["rent", "water", "age"]}


def visits(seed):
    """Households of one to four people, each with one to three rows."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({"home": [f"H{n}" for n in range(150)], "rent": random.integers(4, 12, 150) * 100})
    frame["water"] = random.choice(list("abcd"), 150, p=[0.6, 0.3, 0.08, 0.02])
    frame = frame.loc[frame.index.repeat(random.integers(1, 5, 150))].reset_index(drop=True)
    frame = frame.assign(who=[f"P{n}" for n in frame.index], age=random.integers(20, 32, len(frame)))
    frame = frame.loc[frame.index.repeat(random.integers(1, 4, len(frame)))].reset_index(drop=True)
    return frame.assign(day=random.integers(1, 6, len(frame)), ill=random.choice(list("xyz"), len(frame)))


def released(frame, method, **roles):
    made = make_release(original_of(frame, KNOWN, **roles), method, secret=SECRET)
    return made.table.frame.astype(str), made


@pytest.mark.slow
@pytest.mark.parametrize(
    "roles", [{"person": "who"}, {"household": "home"}, {"person": "who", "household": "home"}]
)
@pytest.mark.parametrize(
    "method", ["full-domain", "mondrian", "mdav", "local-suppression", "noise", "rotation"]
)
def test_constant_columns_get_one_label_and_k_holds(method, roles):
    frame = visits(len(method))
    cells, made = released(frame, make_method(method, k=3, suppression=0.2), **roles)
    for key in roles.values():
        assert (cells.groupby(key)[CONSTANT[key]].nunique() == 1).all(axis=None)
    assert not [
        found for found in made.risk.findings if found.code == "derivable" and "links" in found.sentence
    ]
    assert (cells[KNOWN].nunique() > 1).sum() >= 2
    if made.method.guarantee:
        classes = cells[(cells[KNOWN] != "*").any(axis=1)].groupby(KNOWN)
        assert (classes["who"].nunique() if "person" in roles else classes.size()).min() >= 3


@pytest.mark.parametrize("method", ["full-domain", "mondrian"])
def test_l_and_t_hold_and_someone_who_moved_keeps_one_age(method):
    frame = visits(0)
    frame.loc[frame.index[frame.duplicated("who")][::40], "rent"] = 1100
    cells, made = released(frame, make_method(method, k=3, l=2, t=0.3), person="who", sensitive="ill")
    assert (cells.groupby("who")["age"].nunique() == 1).all()
    assert cells[(cells[KNOWN] != "*").any(axis=1)].groupby(KNOWN)["ill"].nunique().min() >= 2
    assert made.risk.t <= 0.3 + 1e-9


def test_without_the_key_rows_are_treated_singly():
    frame = visits(0)
    cells, _ = released(frame, make_method("mondrian", k=3), person="who", identifiers=("who",))
    assert cells.groupby(frame["who"])["age"].nunique().max() > 1
