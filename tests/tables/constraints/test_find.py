from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from utility_core.api.arguments import read_original
from utility_core.tables.constraints.find import _Search, all_constraints, found_constraints


def found(frame, **given):
    original = read_original(frame, {"quasi_identifiers": [frame.columns[0]], **given})
    return {one.text for one in all_constraints(original) if one.source == "found"}


def test_each_kind_is_found(stays):
    assert found(stays) == {
        "discharged >= admitted",
        "total == board + drugs + `other costs`",
        "total >= board",
        "total >= drugs",
        "missing(job) == (age < 16)",
        "if sex == 'm' then missing(births)",
        "town decides region",
    }


def test_a_declared_constraint_is_not_found_again(stays):
    assert "discharged >= admitted" not in found(stays, constraints="admitted <= discharged")


def test_one_exception_undoes_a_constraint(stays):
    stays.loc[700, ["discharged", "total"]] = "2020-01-01", 99_999
    assert not any("discharged" in text or "total ==" in text for text in found(stays))


@pytest.mark.parametrize("rows", [8, 40, 1000])
def test_independent_columns_give_none(rows):
    random = np.random.default_rng(rows)
    columns = {f"n{i}": random.normal(i, 1 + i % 3, rows).round(1) for i in range(12)}
    columns |= {f"c{i}": random.choice(list("abcd"), rows, p=[0.9, 0.05, 0.03, 0.02]) for i in range(12)}
    frame = pd.DataFrame(columns)
    assert found(frame.mask(random.random(frame.shape) < 0.1)) == set()


@pytest.mark.parametrize("seed", range(3))
def test_the_screens_pass_over_nothing_that_trying_every_pair_finds(seed, monkeypatch):
    random, columns = np.random.default_rng(seed), {}
    for n in range(3):
        code, amount = random.integers(0, 6, 600), random.integers(0, 90, 600)
        gap = (code < random.integers(1, 4)) | (random.random(600) < 0.2 * n)
        columns |= {
            f"code{n}": np.array(list("abcdef"))[code],
            f"camp{n}": np.array(list("uvwx"))[2 * (code < 2) + random.integers(0, 2, 600)],
            f"amount{n}": amount,
            f"skipped{n}": np.where(gap, np.nan, random.random(600).round(2)),
            f"late{n}": np.where(amount > 80 if n else amount < 8, np.nan, random.integers(0, 50, 600)),
        }

    def texts():
        original = read_original(pd.DataFrame(columns), {"quasi_identifiers": ["code0"]})
        return [one.text for one in found_constraints(original, loose=True)]

    screened = texts()
    monkeypatch.setattr(_Search, "_suspects", lambda search, gaps: [search.columns] * len(gaps))
    monkeypatch.setattr(_Search, "_unmixed", lambda _, few: combinations(few, 2))
    assert screened == texts() and len(screened) >= 9
