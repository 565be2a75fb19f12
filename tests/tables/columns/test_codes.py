import numpy as np
import pandas as pd
import pytest

from tests.samples import measure_risk
from utility_core.anonymization.make import make_release
from utility_core.anonymization.methods import METHODS, make_method
from utility_core.api.arguments import read_original
from utility_core.tables.columns.cells import cell_codes, hidden_labels
from utility_core.tables.columns.doubts import likely_missing_codes
from utility_core.tables.formats.read import read_table
from utility_core.tables.hierarchies.automatic import build_hierarchy
from utility_core.tables.receipt import original_receipt
from utility_core.tables.release import Release

K_METHODS = [key for key, method in METHODS.items() if "k" in method.parameters()]


def original(columns, **roles):
    return read_original(pd.DataFrame(columns), {"quasi_identifiers": list(columns)} | roles)


def column(name, cells, **roles):
    return original({name: [str(cell) for cell in cells]}, **roles).column(name)


@pytest.mark.parametrize(
    ("name", "cells", "kind"),
    [
        ("x", ["02134", "94110"], "categorical"),
        ("Post code", [2134, 9411], "categorical"),
        ("ZIPCODE", [10001, 94110], "categorical"),
        ("zip", ["2134.0", "94110.0"], "categorical"),
        ("diag_1", ["250.01", "428"], "categorical"),
        ("RegionCode", [1, 2], "categorical"),
        ("x", [10001, 94110], "numeric"),
        ("x", [25, 37, 81], "numeric"),
        ("x", ["05", 7, 8, 12], "numeric"),
        ("age", ["07", "41"], "numeric"),
        ("age_at_diagnosis", [55, 61], "numeric"),
        ("median_income_zip", [52000, 61000], "numeric"),
        ("region", [1.25, 7.5], "numeric"),
    ],
)
def test_zeros_or_the_header_make_codes_and_width_alone_does_not(name, cells, kind):
    assert column(name, cells).kind == kind


def test_na_among_codes_is_missing():
    own = column("zip", ["02134", "NA", "94110", "?", "10001"])
    assert own.categories.tolist() == ["02134", "10001", "94110"]


def test_the_receipt_says_why_and_the_user_can_overrule_it():
    [own] = original_receipt(original({"zip": ["02134", "94110"]})).columns
    assert "read as categories" in own.notes[0]
    assert column("zip", ["02134", "94110"], column_types={"zip": "numeric"}).distinct.tolist() == [
        2134,
        94110,
    ]


def test_the_receipt_lists_only_cells_that_were_interpreted():
    own = original({"sex": ["Male", "Female"], "pay": ["£1,200", "38.0"]})
    assert [c.example_text for c in original_receipt(own).columns] == ["", "£1,200 -> 1200"]


@pytest.mark.parametrize("method", K_METHODS)
def test_postcodes_and_missing_codes_are_never_averaged(method):
    random = np.random.default_rng(0)
    zips = [f"0{n}" for n in random.integers(2100, 2103, 200)]
    ages = np.where(
        np.arange(200) % 8, random.integers(4, 12, 200) * 5, np.tile([-9] * 8 + [999] * 8, 13)[:200]
    )
    own = original({"zip": zips, "age": ages}, missing={"age": [-9, 999]})
    release = make_release(own, make_method(method, k=4)).release
    assert release.table.labels("zip").str.fullmatch(r"\*|0[\d*]{4}|\{(0\d{4}(, )?)+\}|Other .*").all()
    age = release.column("age")
    assert len(age.distinct) and age.distinct.min() >= 19 and age.distinct.max() <= 60
    assert list(age.labels[age.coded]) == ["-9", "999"]


def test_masks_are_as_long_as_the_code():
    codes = ["02134", "02134-1105", "02139", "02240", "10001-0001", "Withheld at the person's request"]
    rows = build_hierarchy(column("zip", codes)).frame().set_index("Level 0")
    assert rows.loc["02134-1105"].tolist() == ["02134", "0213*", "02***", "*"]
    assert rows.loc["02134"].tolist() == ["02134", "0213*", "02***", "*"]
    assert set(rows.loc[codes[-1]]) == {codes[-1], "*"}


@pytest.mark.parametrize(
    ("cells", "codes"),
    [
        ([*range(18, 90), -9], ("-9",)),
        ([*range(0, 90), 998, 999, -8], ("-8", "998", "999")),
        ([1, 2, 3, 4, 5, 99], ("99",)),
        ([*range(0, 90), *[-1] * 9], ("-1",)),
        ([*range(18, 86), *[99] * 9], ("99",)),
        ([*range(18, 93), 99], ()),
        ([*range(-9, 30)], ()),
        ([-1, 0, 1] * 9, ()),
        ([199, 499, 799, 999], ()),
    ],
)
def test_only_numbers_that_stand_apart_are_offered_as_missing(cells, codes):
    assert likely_missing_codes(column("x", cells)) == codes


def test_a_missing_code_is_missing_in_the_original_and_its_releases_however_it_is_written():
    own = original(
        {"age": ["30", "-9.0", "50", "−9"], "job": ["a", "99", "b", "a"]}, missing={"age": -9, "job": "99"}
    )
    assert np.array_equal(own.column("age").row_values(), [30, np.nan, 50, np.nan], equal_nan=True)
    assert own.column("job").categories.tolist() == ["a", "b"] and not own.warnings
    release = Release(
        read_table(pd.DataFrame({"age": ["30-39", "-9", "50-59", "-9"], "job": ["a", "99", "*", "a"]})), own
    )
    assert np.isnan(release.column("age").row_values()).tolist() == [False, True, False, True]
    assert np.isnan(release.column("job").row_values()).tolist() == [False, True, True, False]


def test_ratings_in_stars_are_values_that_no_method_blanks():
    own = original({"hotel": ["*", "**", "***"] * 10 + ["*****"], "sex": ["F"] * 31})
    assert measure_risk(own).k == 1
    made = make_release(own, make_method("mondrian", k=5))
    assert not hidden_labels(made.release.column("hotel")).any()


@pytest.mark.parametrize(
    ("hotel", "hidden"),
    [
        (["*", "*****", "*****"], ["*", "*****"]),
        (["*", "476**", "*****"], ["*", "*****"]),
        (["*", "**", "***"], ["*"]),
    ],
)
def test_the_stars_of_a_release_read_alone_still_hide(hotel, hidden):
    own = original({"hotel": hotel, "sex": ["*", "F", "M"]}).column("hotel")
    assert own.labels[hidden_labels(own)].tolist() == hidden


@pytest.mark.parametrize("odd", ["MALE", "male.", "ｍａｌｅ"])
def test_a_second_spelling_is_named_and_can_be_merged(odd):
    table = {"sex": ["male"] * 5 + ["female"] * 5 + [odd]}
    [warning] = original(table).warnings
    assert f"'{odd}' beside 'male'" in warning and warning.parameters == ("merge_spellings",)
    assert odd not in warning.discreet
    merged = original(table, merge_spellings="sex")
    assert (measure_risk(original(table)).k, measure_risk(merged).k, merged.warnings) == (1, 5, ())
    assert Release(read_table(pd.DataFrame(table)), merged).pairing.method == "position"
    assert make_release(merged, make_method("mondrian", k=5)).table.labels("sex").tolist() == [
        "female",
        "male",
    ]


def test_blood_groups_are_no_spellings_of_one_another():
    assert original({"blood": ["A+", "A-", "AB+"]}).warnings == ()


def test_na_is_no_value_unless_it_is_one_of_several_country_codes():
    assert cell_codes(column("x", ["NA", "male", "female"]), tokens=True)[0] == 0
    assert cell_codes(column("x", ["NA", "US", "DE"]), tokens=True)[0] > 0


def test_a_spreadsheets_serial_numbers_are_pointed_out_and_can_be_read():
    cells = [29221, 29587]
    assert column("Born", cells).warnings[0].parameters == ("date",) and not column("pay", cells).warnings
    dated = column("Born", cells, column_types={"Born": "date"})
    assert list(map(dated.show, dated.value)) == ["1980-01-01", "1981-01-01"]
