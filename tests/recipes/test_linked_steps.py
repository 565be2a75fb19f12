"""Steps that draw give one value to all the rows that a key links."""

import pytest

from tests.anonymization.test_linked_rows import visits
from tests.recipes.test_steps import followed, run, step
from utility_core import InputError

ROLES = {"quasi_identifiers": ["rent", "age", "day"], "person": "who", "household": "home"}
STEPS = {"pram": {"share": 0.3}, "swap": {"share": 0.5}, "rank_swap": {"window": 0.3}}


@pytest.mark.slow
@pytest.mark.parametrize("key", STEPS)
@pytest.mark.parametrize(("column", "unit"), [("rent", "home"), ("age", "who")])
def test_a_constant_column_stays_constant_until_the_key_is_dropped(key, column, unit):
    frame, drawing = visits(0).astype(str), step(key, column, **STEPS[key])
    cells = run(frame, drawing, **ROLES)[column]
    assert cells.groupby(frame[unit]).nunique().max() == 1 and (cells != frame[column]).mean() > 0.15
    unlinked = run(frame, drawing, step("drop", "who", "home"), **ROLES)[column]
    assert unlinked.groupby(frame[unit]).nunique().max() > 1


def test_a_constant_column_cannot_be_swapped_together_with_one_that_varies():
    with pytest.raises(InputError, match="separate steps"):
        followed(visits(0), step("swap", "age", "day"), **ROLES)


def test_pseudonyms_and_shifted_dates_are_no_identifiers_but_the_gaps_are_measured():
    frame = visits(0).assign(seen=lambda frame: "2023-01-1" + frame["day"].astype(str)).drop(columns="home")
    steps = step("pseudonymize", "who"), step("shift_dates", "seen", max_days=180)
    risk = followed(frame, *steps, quasi_identifiers=["age", "seen"], person="who").risk
    findings = {finding.code: finding for finding in risk.findings}
    assert "identifier" not in findings and "Shifting 'seen'" in findings["linked_records"].sentence
