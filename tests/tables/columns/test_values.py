import datetime

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from utility_core.tables.columns.column import original_column
from utility_core.tables.columns.released import released_column
from utility_core.tables.columns.values import COMMA, POINT, parse_span, plain_numbers
from utility_core.tables.formats.read import read_table
from utility_core.tables.reading import ReadOptions, Variable

AGES = list(range(1, 91))


def own(cells, kind=None, **options):
    return original_column(
        read_table(pd.DataFrame({"x": cells}), options=ReadOptions(**options)), "x", Variable(kind=kind)
    )


def released(cells, original=AGES, **options):
    table = read_table(pd.DataFrame({"x": cells}), options=ReadOptions(**options))
    return released_column(table, "x", own(original))


def days(text):
    return (datetime.date.fromisoformat(text) - datetime.date(1970, 1, 1)).days


FORMS = {
    37: ["35-39", "35 – 39", "35—39", "35~39", "35..39", "35 to 39", "['35-39']"],
    45: ["[40, 50[", "[40, 50)", "(40,50]", "[40-50]", "]40;50]", "(40.0, 50.0)"],
    25: ["20.0-30.0"],
    -3: ["-5.0--1.0", "−5 – −1"],
    1500: ["1e3-2e3", "1,000-2,000", "[1,000, 2,000)"],
    10.5: ["<20", "<=20", "under 20", "≤ 20"],
    85: [">=80", "80+", "80 and over", "[80, inf)", "(80,Inf]"],
    15.5: ["[-inf, 30.0)"],
    17.5: ["{15, 20}", "{15,20}"],
    22: ["20,24", "['20,24']"],
    7: ["6_7_8", "6,7,8", "[6, 7, 8]"],
    38.248: ["38.248", "38,248"],
    44: ["['44']", "44"],
}


@pytest.mark.parametrize(("cell", "value"), [(c, v) for v, cells in FORMS.items() for c in cells])
def test_each_form_reads_as_its_value(cell, value):
    column = released([cell], [900, 2500] if value == 1500 else AGES)
    assert column.kind == "numeric"
    assert column.row_values()[0] == pytest.approx(value)


@pytest.mark.parametrize("cell", ["*", "**", "", "NA", "NULL", "?", "['*']"])
def test_tokens_are_missing_among_numbers(cell):
    column = released([cell, "30"])
    assert np.isnan(column.row_values()[0])
    assert not len(column.unread)


numbers = st.one_of(st.integers(-(10**7), 10**7), st.floats(-1e6, 1e6).map(lambda x: round(x, 4)))


@given(numbers, numbers, st.sampled_from(["{}-{}", "{} to {}", "{}~{}", "[{}, {}[", "({};{}]", "['{}-{}']"]))
def test_any_range_reads_as_its_midpoint(a, b, form):
    span = parse_span(form.format(a, b))
    assert span.value(0, 0) == pytest.approx((a + b) / 2, abs=1e-9)
    assert (span.form == "inverted") == (a > b)


@given(st.sets(numbers, min_size=2, max_size=6), st.sampled_from(["_", ",", ", "]))
def test_any_set_reads_as_its_mean(members, between):
    span = parse_span("{" + between.join(map(str, members)) + "}")
    assert span.value(0, 0) == pytest.approx(np.mean(list(members)), abs=1e-6)


@given(numbers)
def test_grouped_numbers_read_in_either_style(number):
    text = f"{number:,.4f}"
    assert plain_numbers(pd.Index([text]), POINT)[0] == pytest.approx(number)
    assert plain_numbers(pd.Index([text.translate(str.maketrans(",.", ".,"))]), COMMA)[0] == pytest.approx(
        number
    )


@given(st.lists(st.text("0123456789-+.,e_[](){}<>= *'$%/inf", max_size=9), min_size=1, max_size=6))
def test_no_cell_is_missing_unless_it_says_so_or_is_counted(cells):
    column = released([*cells, *map(str, range(400))])
    for place in np.flatnonzero(column.missing):
        assert place in column.unread or not any(sign.isdigit() for sign in column.labels[place])
    assert np.isfinite(column.value[~column.missing]).all()


def test_an_inverted_range_is_its_midpoint_with_a_warning():
    column = released(["[87, 38.248["])
    assert column.row_values()[0] == pytest.approx(62.624)
    assert "inverted" in column.warnings[0]


@pytest.mark.parametrize("cells", [["476**", "477**"], ["young", "old"]])
def test_masks_and_named_bands_make_the_column_categorical(cells):
    column = released(cells)
    assert column.kind == "categorical"
    assert "categorical" in column.notes[0]
    assert column.counts[column.unread].sum() == 2


def test_a_stray_cell_is_counted_and_shown():
    column = released(["abc"] + ["20-29"] * 200)
    assert column.kind == "numeric"
    assert "1 cell(s)" in column.warnings[0]
    assert "'abc'" in column.warnings[0]


def test_band_codes_are_themselves_with_a_note():
    column = released([2, 5, 8], original=list(range(17, 91)))
    assert column.row_values().tolist() == [2, 5, 8]
    assert "scale" in column.notes[0]


def test_a_comma_is_a_decimal_mark_where_the_file_uses_it_or_the_user_says_so():
    assert released(["20,24", "31,666667"]).row_values().tolist() == [20.24, 31.666667]
    assert released(["20,24"], decimal=",").row_values()[0] == 20.24
    assert released(["20,5"], original=["20,25", "5", "20"]).row_values()[0] == 20.5


def test_an_ambiguous_mark_is_never_guessed_in_silence():
    column = own(["1,234", "987"])
    assert column.row_values().tolist() == [1234, 987]
    assert column.warnings[0].parameters == ("decimal",)
    assert own(["1,234", "987"], decimal=",").row_values().tolist() == [1.234, 987]


def test_tokens_are_missing_among_the_originals_numbers_but_are_categories_among_labels():
    assert own(["1", "N/A", "?", "2"]).missing.sum() == 2
    labels = own(["NA", "None", "?", "", "x"])
    assert np.isnan(labels.row_values()).tolist() == [False, False, False, True, False]


def test_a_release_follows_its_original_on_tokens():
    column = released(["NA", "?", "*", "x"], original=["NA", "x"])
    assert np.isnan(column.row_values()).tolist() == [False, True, True, False]


def test_a_set_of_labels_is_one_label_however_it_is_spelled():
    column = released(["A,B", "B~A", "{B, A}", "['A', 'B']", "['A']", "A"], original=["A", "B"])
    assert [column.show(value) for value in column.row_values()] == ["A,B"] * 4 + ["A"] * 2


def test_the_type_can_be_overruled():
    assert own(["20139", "10001"]).kind == "numeric"
    assert own(["02139", "10001"], "categorical").categories.tolist() == ["02139", "10001"]


def test_the_order_of_day_and_month_is_shown_by_the_cells_or_warned_of():
    assert own(["01/02/2024", "01/30/2024"]).row_values()[0] == days("2024-01-02")
    assert own(["01/02/2024"]).warnings[0].parameters == ("date_order",)
    assert own(["01/02/2024"], date_order="mdy").row_values()[0] == days("2024-01-02")


def test_a_spreadsheets_serial_dates_match_written_ones():
    assert released(["45292"], original=["2024-01-01", "2023-05-05"]).row_values()[0] == days("2024-01-01")
    assert released(["2024-01-01", "2024-01-02"], original=["45292", "45293"]).row_values()[0] == 45292
