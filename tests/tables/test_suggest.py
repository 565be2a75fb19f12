import pandas as pd
import pytest

import utility_core
from utility_core.tables.formats.read import read_table
from utility_core.tables.suggest import suggest_roles


@pytest.mark.parametrize(
    "name",
    ["weight", "household_weights", "wt", "pweight", "WGTP", "fnlwgt", "WTSAF2YR", "SDMVPSU", "stratum"],
)
def test_a_survey_weight_is_never_suggested_as_the_target(name):
    table = pd.DataFrame({"age": range(20, 80), "smokes": ["yes", "no"] * 30, name: [25, 50, 100] * 20})
    assert suggest_roles(read_table(table)).target == "smokes"
    assert suggest_roles(read_table(table.drop(columns="smokes"))).target is None


def test_sex_alone_is_not_taken_for_all_that_an_observer_knows():
    cryptic = {name: [row * step % 37 for row in range(60)] for step, name in enumerate("abcdef", 1)}
    table = pd.DataFrame(cryptic | {"sex": ["f", "m"] * 30, "smokes": ["yes", "no", "no"] * 20})
    assert suggest_roles(read_table(table)).quasi_identifiers == (*"abcde", "sex")
    assert suggest_roles(read_table(table.rename(columns={"f": "age"}))).quasi_identifiers == ("age", "sex")


@pytest.mark.slow
def test_the_suggested_roles_stop_a_census_file_of_mostly_unchanged_rows(shared):
    original, release = (shared / "census" / f"{name}.csv.gz" for name in ("national2019", "sdcmicro_pram"))
    known = suggest_roles(read_table(original)).quasi_identifiers
    assert utility_core.risk(release, original=original, quasi_identifiers=known).status == "stop"
