import numpy as np
import pandas as pd
import pytest

from utility_core.tables.columns.codes import likely_codes
from utility_core.tables.columns.column import original_column
from utility_core.tables.formats.read import read_table

RANDOM = np.random.default_rng(0)


@pytest.mark.parametrize(
    ("name", "cells", "proposed"),
    [
        ("SEX", [1, 2] * 20, True),
        ("q7", RANDOM.choice(range(1, 8), 900, p=[0.5, 0.2, 0.01, 0.2, 0.01, 0.07, 0.01]), True),
        ("q8", RANDOM.integers(1, 9, 900), True),
        ("tenure", [10, 20, 30] * 9, True),
        ("ethnicity", RANDOM.integers(100, 160, 900), True),
        ("x", RANDOM.poisson(2, 900), False),
        ("x", RANDOM.integers(18, 90, 900), False),
        ("x", [2500, 7500, 12500] * 9, False),
        ("x", [1, 1.5, 2] * 9, False),
        ("x", [1, 2, 3, 4], False),
        ("age", RANDOM.integers(0, 6, 900), False),
        ("number_of_cars", [0, 1, 2] * 9, False),
        ("children", [0, 1, 2] * 9, False),
    ],
)
def test_short_lists_of_whole_numbers_are_likely_codes_but_ages_counts_and_amounts_are_not(
    name, cells, proposed
):
    assert likely_codes(original_column(read_table(pd.DataFrame({name: cells}), name="t"), name)) == proposed


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        ("census/national2019.csv.gz", "SEX HISP RAC1P HOUSING_TYPE OWN_RENT DEYE DEAR"),
        ("survey/households.csv.gz", "urbrur roof walls water electcon relat sex hhcivil"),
        ("survey/nhanes_adults.csv.gz", "SDMVPSU"),
        ("adult/adult.csv.gz", ""),
    ],
)
def test_the_codes_of_real_tables_are_found(shared, file, expected):
    table = read_table(shared / file)
    assert [name for name in table.columns if likely_codes(original_column(table, name))] == expected.split()
