import csv
import datetime
import decimal
import io

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from tests.samples import SECRET
from utility_core import InputError
from utility_core.anonymization.make import make_release
from utility_core.anonymization.methods import METHODS, make_method
from utility_core.api.arguments import read_original
from utility_core.output import could_run
from utility_core.tables.formats.read import read_table
from utility_core.tables.formats.typed import typed_frame
from utility_core.tables.formats.write import (
    FORMATS,
    default_suffix,
    escaped_cells,
    table_bytes,
    writing_notes,
)

ROWS = 12
FORMULAS = ["=1+1", "@SUM(A1)", "+cmd|' /C calc'!A0", "-2+3", " =A1", "-A1", "+LOG10(5)"]
AWKWARD = [
    *(
        "",
        "-335,21",
        "+44 20 7946 0249",
        "+1-555-123-4567",
        "+ve",
        "-ve",
        "-",
        "-$5.00",
        "-1e+5",
        "-9",
        "NA",
        "*",
    ),
    *(
        "02134",
        "1.50",
        "1e5",
        "12345678901234567890",
        " padded ",
        "e\u0301",
        "１２",
        "'-5",
        "TRUE",
        "2020-01-02",
    ),
    *("two\nlines", 'a "quote"', "a,b;c", "<r>x</r>", "_x0041_", "https://example.org", "Łódź", "{=1}"),
]
CELLS = st.one_of(
    st.lists(st.sampled_from(AWKWARD + FORMULAS), min_size=ROWS, max_size=ROWS),
    st.lists(
        st.text(st.characters(categories=["L", "N", "P", "S"]), max_size=6), min_size=ROWS, max_size=ROWS
    ),
    st.lists(st.from_regex(r"-?[0-9]{1,17}(\.[0-9]{1,3})?|", fullmatch=True), min_size=ROWS, max_size=ROWS),
)


def as_csv(frame, **dialect):
    return frame.to_csv(index=False, **{"lineterminator": "\n"} | dialect).encode()


def column_in(content, suffix):
    """The column `kept`, as another library reads it."""
    if suffix in (".csv", ".tsv"):
        rows = csv.DictReader(io.StringIO(content.decode()), delimiter="," if suffix == ".csv" else "\t")
        return [row["kept"] for row in rows]
    if suffix == ".xlsx":
        cells = [row[-1] for row in openpyxl.load_workbook(io.BytesIO(content)).active.iter_rows(min_row=2)]
        assert all(cell.data_type != "f" for cell in cells)
        return [cell.value.date() if cell.is_date else cell.value for cell in cells]
    if suffix == ".parquet":
        return pq.read_table(io.BytesIO(content))["kept"].to_pylist()
    read = pyreadstat.read_dta if suffix == ".dta" else pyreadstat.read_sav
    return read(io.BytesIO(content), user_missing=True)[0]["kept"].tolist()


def is_same(found, cell, suffix):
    if suffix in (".csv", ".tsv"):
        return found == (f"'{cell}" if could_run(cell) else cell)
    if pd.isna(found):
        return cell == ""
    if isinstance(found, int | float):
        return decimal.Decimal(repr(found)) == decimal.Decimal(cell) and not cell.startswith(
            ("00", "01", "02")
        )
    return (
        str(found).rstrip(" ") == cell.rstrip(" ")
        if suffix in (".sav", ".zsav", ".dta")
        else str(found) == cell
    )


@pytest.mark.slow
@pytest.mark.parametrize("method", [key for key, own in METHODS.items() if own.keeps_rows])
@settings(max_examples=6, phases=[Phase.generate])
@given(cells=CELLS)
def test_what_is_not_anonymised_comes_out_as_it_went_in(method, cells):
    frame = pd.DataFrame(
        {"age": np.repeat([20, 40], ROWS // 2), "pay": np.repeat([5, 9], ROWS // 2), "kept": cells}
    )
    own = read_original(as_csv(frame), {"quasi_identifiers": ["age", "pay"]})
    table = make_release(own, make_method(method), secret=SECRET).table
    for suffix in FORMATS:
        found = column_in(table_bytes(table, f"out{suffix}"), suffix)
        assert [(a, b) for a, b in zip(found, cells, strict=True) if not is_same(a, b, suffix)] == [], suffix


@pytest.mark.parametrize("suffix", FORMATS)
def test_every_awkward_cell_survives_every_format_and_reads_back(suffix):
    cells = AWKWARD + FORMULAS
    table = read_table(as_csv(pd.DataFrame({"n": range(len(cells)), "kept": cells})))
    content = table_bytes(table, f"out{suffix}")
    assert [
        (a, b) for a, b in zip(column_in(content, suffix), cells, strict=True) if not is_same(a, b, suffix)
    ] == []
    assert read_table(content).digest == table.digest


def test_only_what_could_run_is_escaped_and_it_is_counted():
    assert [cell for cell in AWKWARD + FORMULAS if could_run(cell)] == FORMULAS
    table = read_table(pd.DataFrame({"=x": FORMULAS * 2 + AWKWARD}))
    assert escaped_cells(table) == 2 * len(FORMULAS) + 1
    assert (
        writing_notes(table, "out.csv")[0].startswith("15 cell(s)") and writing_notes(table, "out.xlsx") == []
    )


def test_a_file_can_take_the_originals_dialect_and_by_default_does_not():
    rows = "".join(f"{n},{n % 2 * 5};-38,10;Zürich\r\n" for n in range(1, 7))
    own = read_original(f"size;balance;town\r\n{rows}".encode("cp1252"), {"quasi_identifiers": ["size"]})
    table = make_release(own, make_method("mdav", k=2)).table
    assert table_bytes(table, "o.csv", own.table).startswith(
        "size;balance;town\r\n1,75;-38,10;Zürich\r\n".encode("cp1252")
    )
    assert table_bytes(table, "o.csv").startswith('size,balance,town\n1.75,"-38,10",Zürich\n'.encode())


def test_an_encoding_that_lacks_a_character_gives_way_to_utf_8():
    like, table = read_table("a,b\nZürich,1\n".encode("cp1252")), read_table(pd.DataFrame({"a": ["≥80"]}))
    assert table_bytes(table, "o.csv", like).decode("utf-8-sig") == "a\n≥80\n"
    assert "UTF-8" in writing_notes(table, "o.csv", like)[0]


def test_parquet_keeps_its_types():
    stored = pa.table(
        {
            "n": pa.array([1, None], pa.int16()),
            "x": pa.array([0.1, 1e22], pa.float32()),
            "zip": ["10001", None],
            "ok": [True, False],
            "day": [datetime.date(1980, 1, 1), None],
            "at": pa.array([0, 1_500], pa.timestamp("ms", "Europe/Berlin")),
            "pay": [decimal.Decimal("1.50"), decimal.Decimal("20.00")],
        }
    )
    pq.write_table(stored, content := io.BytesIO())
    assert pq.read_table(io.BytesIO(table_bytes(read_table(content.getvalue()), "o.parquet"))).equals(stored)


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx", ".parquet", ".sav", ".dta"])
def test_the_default_format_is_the_originals(suffix):
    content = table_bytes(read_table(pd.DataFrame({"a": [1, 2], "b": ["x", "y"]})), f"o{suffix}")
    assert default_suffix(read_table(content)) == suffix


@pytest.mark.parametrize("suffix", [".sav", ".dta"])
def test_names_that_a_package_forbids_are_changed_reported_and_found_again(suffix):
    names = ["marital-status", "2nd", "with", "größe", "x" * 70, "x" * 71, "年齢"]
    table = read_table(pd.DataFrame([[1] * len(names)], columns=names))
    again = read_table(table_bytes(table, f"o{suffix}"))
    assert len(again.columns) == len(names) and all(map(again.find, names[:3]))
    assert "'marital-status' is 'marital_status'" in writing_notes(table, f"o{suffix}")[0]


def test_a_format_that_is_only_read_is_refused():
    with pytest.raises(InputError, match=r"Cannot write 'o\.rds'.*\.sav"):
        table_bytes(read_table(pd.DataFrame({"a": [1]})), "o.rds")


def test_a_data_frame_has_numbers_but_keeps_codes_and_ranges_as_text():
    frame = typed_frame(read_table(b"n,x,zip,age,diag\n1,1.50,02134,20-29,250.10\n2,,10001,30,428\n"))
    assert frame.iloc[0].tolist() == [1, 1.5, "02134", "20-29", "250.10"] and np.isnan(frame.x[1])
