"""Dates, periods and durations, from each format to each other."""

import datetime
import io

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest

from tests.tables.formats.test_formats import saved, sheet_of
from utility_core.api.arguments import read_original
from utility_core.tables.derived import derived_table
from utility_core.tables.formats import times
from utility_core.tables.formats.read import read_table
from utility_core.tables.formats.write import FORMATS, table_bytes, writing_notes
from utility_core.tables.release import Release

WRITERS = {".sav": pyreadstat.write_sav, ".dta": pyreadstat.write_dta, ".xpt": pyreadstat.write_xport}
SAS = (datetime.date(2020, 6, 1) - datetime.date(1960, 1, 1)).days
SPSS = (datetime.date(2020, 6, 1) - datetime.date(1582, 10, 14)).days * 86_400
CASES = [
    (".sav", "TIME10", 221_400, "221400"),
    (".sav", "TIME11.2", -90.25, "-90.25"),
    (".sav", "DTIME11", 3600, "3600"),
    (".sav", "TIME5", 30_600, "08:30:00"),
    (".sav", "ADATE10", SPSS, "2020-06-01"),
    (".sav", "DATE11", SPSS + 60, "2020-06-01 00:01:00"),
    (".sav", "DATETIME23.2", SPSS + 0.07, "2020-06-01 00:00:00.070000"),
    (".sav", "MOYR8", SPSS, "2020-06"),
    (".sav", "QYR8", SPSS - 61 * 86_400, "2020-Q2"),
    (".sav", "PCT6.1", 52.5, "52.5"),
    (".dta", "%tm", 725, "2020-06"),
    (".dta", "%tmCCYY-NN", -1, "1959-12"),
    (".dta", "%tq", 241, "2020-Q2"),
    (".dta", "%th", 121, "2020-07-01"),
    (".dta", "%tw", 3121, "2020-01-08"),
    (".dta", "%ty", 2020, "2020"),
    (".dta", "%tdDD/NN/CCYY", SAS, "2020-06-01"),
    (".dta", "%tcCCYY.NN.DD_HH:MM", SAS * 86_400_000 + 60_000, "2020-06-01 00:01:00"),
    (".dta", "%tcHH:MM", 30_600_000, "08:30:00"),
    (".dta", "%tcHH:MM:SS", 221_400_000, "221400"),
    (".dta", "%9.2f", 1.5, "1.5"),
    (".xpt", "MMYY7.", SAS, "2020-06"),
    (".xpt", "MONYY7.", SAS + 14, "2020-06-15"),
    (".xpt", "YYQ6.", SAS - 61, "2020-Q2"),
    (".xpt", "DATE7.", SAS, "2020-06-01"),
    (".xpt", "WORDDATE18.", SAS, "2020-06-01"),
    (".xpt", "E8601DT19.", SAS * 86_400 + 60, "2020-06-01 00:01:00"),
    (".xpt", "TIME8.", 221_400, "221400"),
]


def stored(folder, suffix, display, numbers, **more):
    frame = pd.DataFrame({"n": np.arange(len(numbers), dtype=float), "x": np.array(numbers, float)})
    WRITERS[suffix](frame, path := folder / f"f{suffix}", variable_format={"x": display}, **more)
    return path


def numbers_in(table, suffix):
    read = pyreadstat.read_dta if suffix == ".dta" else pyreadstat.read_sav
    frame, about = read(io.BytesIO(table_bytes(table, f"o{suffix}")), disable_datetime_conversion=True)
    return frame.x.dropna().tolist(), about.original_variable_types["x"]


@pytest.mark.slow
@pytest.mark.parametrize(("suffix", "display", "number", "cell"), CASES)
def test_a_time_is_read_whole_and_survives_every_format(tmp_path, suffix, display, number, cell):
    table = read_table(stored(tmp_path, suffix, display, [number, np.nan]))
    assert table.frame.x.tolist() == [cell, ""]
    if suffix in FORMATS:
        assert numbers_in(table, suffix) == ([number], display)
    original = read_original(table, {"quasi_identifiers": ["n"]})
    for other in FORMATS:
        again = Release(read_table(table_bytes(table, f"o{other}")), original)
        assert again.table.frame.x.tolist() == [cell, ""], other


def test_periods_take_the_other_packages_format(tmp_path):
    months = read_table(stored(tmp_path, ".xpt", "MMYY7.", [SAS]))
    assert numbers_in(months, ".dta") == ([725], "%tm") and numbers_in(months, ".sav") == ([SPSS], "MOYR8")
    assert table_bytes(read_table(stored(tmp_path, ".dta", "%tq", [241])), "o.csv") == b"n,x\n0,2020-Q2\n"


def test_a_month_that_became_a_day_is_written_as_a_date(tmp_path):
    original = read_original(stored(tmp_path, ".dta", "%tm", [725]), {"quasi_identifiers": ["x"]})
    assert numbers_in(derived_table(original, {"x": ["2020-06-15"]}, "r"), ".dta") == ([SAS + 14], "%td")


def test_a_workbooks_durations_and_times_are_typed_in_every_format():
    waited, arrived = datetime.timedelta(hours=61.5), datetime.time(3, 30)
    table = read_table(saved(sheet_of(["x", "arrived", "share"], [waited, arrived, 0.5])))
    assert table_bytes(table, "o.csv") == b"x,arrived,share\n221400,03:30:00,0.5\n"
    assert numbers_in(table, ".sav") == ([221_400], "TIME11") and numbers_in(table, ".dta")[0] == [221_400]
    assert all("'x' are written as seconds" in writing_notes(table, name)[0] for name in ("o.csv", "o.dta"))
    typed = pq.read_table(io.BytesIO(table_bytes(table, "o.parquet")))
    assert typed.to_pylist() == [{"x": waited, "arrived": arrived, "share": 0.5}]


def test_spss_durations_and_percentages_show_as_such_in_excel(tmp_path):
    def shown(display, number):
        content = table_bytes(read_table(stored(tmp_path, ".sav", display, [number])), "o.xlsx")
        cell = openpyxl.load_workbook(io.BytesIO(content)).active["B2"]
        return cell.value, cell.number_format

    assert shown("TIME10", 221_400) == (datetime.timedelta(hours=61.5), "[h]:mm:ss")
    assert shown("PCT6.1", 52.5) == (52.5, '0.0"%"')
    assert shown("F8.2", 52.5) == (52.5, "General")


def test_parquets_durations_are_seconds_and_keep_their_unit():
    typed = pa.table(
        {"x": pa.array([221_400_500, None], pa.duration("ms")), "at": pa.array([60, 0], pa.time32("ms"))}
    )
    pq.write_table(typed, content := io.BytesIO())
    table = read_table(content.getvalue())
    assert table.frame.x.tolist() == ["221400.5", ""]
    assert pq.read_table(io.BytesIO(table_bytes(table, "o.parquet"))).equals(typed)


def test_another_tools_hours_and_minutes_are_the_originals_durations(tmp_path):
    original = read_original(stored(tmp_path, ".sav", "TIME10", [221_400, 60]), {"quasi_identifiers": ["x"]})
    release = Release(read_table(b"n,x\n0,61:30:00\n1,0:01\n"), original)
    assert release.column("x").row_values().tolist() == [221_400, 60]


def test_a_date_after_9999_is_named_and_kept(tmp_path):
    far = SPSS + 20 * 146_097 * 86_400  # 400 years have 146,097 days
    numbers = [*(SPSS + day * 86_400 for day in range(20)), far]
    original = read_original(stored(tmp_path, ".sav", "ADATE10", numbers), {"quasi_identifiers": ["x"]})
    assert "'x' in 'f.sav' has 1 date(s)" in (warning := original.table.reading.warnings[0])
    assert "'10020-06-01' in row 21" in warning
    assert original.column("x").kind == "date" and numbers_in(original.table, ".sav")[0] == numbers
    assert all(read_table(table_bytes(original.table, f"o{suffix}")).rows == 21 for suffix in FORMATS)


def test_a_number_that_is_no_date_at_all_is_named(tmp_path):
    table = read_table(stored(tmp_path, ".dta", "%td", [SAS, 1e300]))
    assert table.frame.x.tolist() == ["2020-06-01", "1e+300"] and "row 2" in table.reading.warnings[0]


def test_a_missing_code_among_dates_is_no_date(tmp_path):
    table = read_table(stored(tmp_path, ".sav", "ADATE10", [SPSS, 999], missing_ranges={"x": [999]}))
    assert table_bytes(table, "o.csv") == b"n,x\n0,2020-06-01\n1,\n"
    assert numbers_in(table, ".sav") == ([SPSS], "ADATE10") and numbers_in(table, ".dta") == ([SAS], "%td")


@pytest.mark.parametrize("display", ["%td", "%tc", "%tw", "%tm", "%tq", "%th"])
def test_statas_times_agree_with_pandas_and_convert_back(tmp_path, display):
    numbers = np.random.default_rng(0).integers(-400, 400, 200) * (10**9 if display == "%tc" else 1)
    expected = pd.read_stata(stored(tmp_path, ".dta", display, numbers)).x.to_numpy("M8[us]")
    scale = times.scale_of("Stata", display)
    micros = scale.micros(numbers.astype(float))
    assert np.array_equal(micros.astype("M8[us]"), expected) and np.array_equal(
        scale.numbers(micros), numbers
    )
    cells = pd.Index(times.time_cells(micros, scale.kind).to_pylist(), dtype="str")
    assert np.array_equal(times.parse_times(cells, scale.kind), micros)
