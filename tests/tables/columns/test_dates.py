import datetime

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import utility_core
from utility_core.tables.columns.column import original_column
from utility_core.tables.columns.dates import FORMATS, DateStyle, date_spans, plain_dates
from utility_core.tables.columns.released import released_column
from utility_core.tables.table import Table

DAYS = pd.Timestamp("1940-01-01") + pd.to_timedelta(np.random.default_rng(0).integers(0, 20_000, 400), "D")


def days(text):
    return (datetime.datetime.fromisoformat(text) - datetime.datetime(1970, 1, 1)).total_seconds() / 86_400


def table(cells, name="x"):
    return Table.from_frame(pd.DataFrame({name: cells}), "t")


def own(cells, name="x"):
    return original_column(table(cells, name), name)


def texts(*cells):
    return pd.Index(cells, dtype="str")


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.dates(datetime.date(1, 1, 1)), st.sampled_from([f for f, months in FORMATS.items() if months <= 3]))
def test_a_date_written_in_any_form_reads_back(day, form):
    style = DateStyle(form)
    value = style.snapped(np.array([days(day.isoformat())]))[0]
    assert plain_dates(texts(style.text(value)), style)[0] == value


@pytest.mark.parametrize(
    ("cell", "meant"),
    [
        *((cell, "1980-09-03") for cell in ("3rd Sept 1980", "03SEP1980", "Sep. 3, 1980", "3. September 80")),
        *((cell, "1980-09-03") for cell in ("3. 9. 1980", "1980/9/3", "19800903.0", "3-sep-80")),
        ("3/9/1980, 1:05 pm", "1980-09-03 13:05"),
        ("3/9/1980 12:05:09 AM UTC", "1980-09-03 00:05:09"),
        ("1980-09-03T00:30:15.75+0200", "1980-09-03 00:30:15"),
    ],
)
def test_dates_as_people_write_them(cell, meant):
    assert plain_dates(texts(cell), DateStyle())[0] == days(meant)


def test_what_is_no_date_is_not_made_one():
    cells = (
        "30/02/1980",
        "1980-13-01",
        "now",
        "today",
        "",
        "10-12.50",
        "0000-01-01",
        "1980-01-01 25:00",
        "1980",
    )
    for style in (DateStyle(), DateStyle("%d%m%Y", declared=True)):
        assert np.isnan(plain_dates(texts(*cells), style)).all()
    assert np.isnan(plain_dates(texts("1980111"), DateStyle())).all()


@pytest.mark.parametrize(
    ("cell", "first", "last"),
    [
        ("1980", "1980-01-01", "1980-12-31"),
        ("1980-02", "1980-02-01", "1980-02-29"),
        ("1980-**-**", "1980-01-01", "1980-12-31"),
        ("198*", "1980-01-01", "1989-12-31"),
        ("1980s", "1980-01-01", "1989-12-31"),
        ("19**", "1900-01-01", "1999-12-31"),
        ("1980-1984", "1980-01-01", "1984-12-31"),
        ("1980-Q2", "1980-04-01", "1980-06-30"),
        ("Q4 1980", "1980-10-01", "1980-12-31"),
        ("[1980-01-05, 1981-03-01[", "1980-01-05", "1981-03-01"),
        ("1980-01-05 - 1981-03-01", "1980-01-05", "1981-03-01"),
        ("[May 1, 1980, June 2, 1980]", "1980-05-01", "1980-06-02"),
    ],
)
def test_generalised_dates_are_spans(cell, first, last):
    assert date_spans(texts(cell), DateStyle())[cell][:2] == (days(first), days(last))


def test_no_birth_lies_in_the_future():
    today = datetime.date.today()
    soon = datetime.date(today.year + 1, 3, 14)
    cells = [f"{soon:%d/%m/%y}", f"{today:%d/%m/%y}", "24/03/52"]
    column = own(cells, "date_of_birth")
    expected = [soon.replace(year=soon.year - 100).isoformat(), today.isoformat(), "1952-03-24"]
    assert list(map(column.show, column.row_values())) == expected
    assert "over 100" in column.warnings[0]
    assert released_column(table(cells[:1]), "x", column).value[0] == days(expected[0])
    assert own(["14/03/28"], "due").value[0] == days("2028-03-14")


@pytest.mark.parametrize(
    ("name", "cells", "kind"),
    [
        ("joined", DAYS.strftime("%Y%m%d"), "date"),
        ("joined", [*DAYS.strftime("%Y%m%d"), *["0", "99999999"] * 50], "date"),
        ("birth month", DAYS.strftime("%Y%m"), "date"),
        ("x", DAYS.strftime("%Y%m"), "numeric"),
        ("amount", DAYS.strftime("%Y%m%d"), "numeric"),
        ("x", np.arange(20230101, 20230501), "numeric"),
        ("x", DAYS.strftime("%b %Y"), "date"),
        ("x", ["2009-10", "2010-11", "2011-12"], "categorical"),
        ("x", ["4711-01", "5310-02"], "categorical"),
        ("x", DAYS.strftime("%Y"), "numeric"),
    ],
)
def test_months_and_packed_digits_are_told_from_codes_and_amounts(name, cells, kind):
    assert own(cells, name).kind == kind


def test_a_month_that_a_spreadsheet_made_its_first_day_is_the_same_month():
    months = own(["1952-03", "1960-11"])
    assert released_column(table(["1952-03-01", "1960-11-01"]), "x", months).value.tolist() == [*months.value]


@pytest.mark.slow
@pytest.mark.parametrize("form", ["%Y-%m", "%Y%m%d", "%m/%d/%y"])
@pytest.mark.parametrize("method", ["mdav", "mondrian", "full-domain", "cart", "dp"])
def test_every_method_writes_real_dates_in_the_columns_own_form(method, form):
    frame = pd.DataFrame({"born": DAYS.strftime(form), "sex": ["f", "m"] * 200})
    settings = {"dp": {"epsilon": 20}, "cart": {}}.get(method, {"k": 5})
    made = utility_core.anonymize(frame, method=method, quasi_identifiers=["born", "sex"], **settings)
    cells = [cell for cell in made.table["born"].dropna().astype(str) if cell not in ("", "*")]
    assert len(cells) > 200
    for cell in cells:
        for end in cell.strip("[]").split(", "):
            written = form.replace("%y", "%Y") if len(end) == 10 else form
            assert datetime.datetime.strptime(end, written).strftime(written) == end


@pytest.mark.parametrize("zones", [("Europe/Berlin", "UTC"), ("UTC", "America/New_York")])
def test_the_same_instants_in_another_zone_are_unchanged(zones):
    instants = pd.date_range("2023-01-01", periods=200, freq="2777min", tz="UTC")
    original, release = (
        pd.DataFrame({"seen": [t.isoformat() for t in instants.tz_convert(zone)], "sex": ["f", "m"] * 100})
        for zone in zones
    )
    column = own(original["seen"])
    assert released_column(table(release["seen"]), "x", column).row_values().tolist() == [
        *column.row_values()
    ]
    later = [(t + pd.Timedelta("5min")).isoformat() for t in instants]
    moved = released_column(table(later), "x", column).row_values() - column.row_values()
    assert moved * 24 * 60 == pytest.approx(5)
