import csv
import gzip
import io
import tracemalloc
import zipfile

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from utility_core import InputError
from utility_core.output import csv_bytes
from utility_core.tables import limits
from utility_core.tables.formats import source
from utility_core.tables.formats.read import read_table
from utility_core.tables.table import ReadOptions

HEADER = ["age", "town", "y"]
ROWS = [["007", "Zürich, Altstadt", "NA"], ["41", "São Paulo", "<=50K"], ["29", 'the "old" port', ""]]


def text(rows=(HEADER, *ROWS), **dialect):
    sink = io.StringIO()
    csv.writer(sink, **{"lineterminator": "\n"} | dialect).writerows(rows)
    return sink.getvalue()


def cells(content, **options):
    table = read_table(
        content.encode() if isinstance(content, str) else content,
        name="f.csv",
        options=ReadOptions(**options),
    )
    return [table.columns, *table.frame.astype(str).to_numpy().tolist()]


def zipped(**files):
    sink = io.BytesIO()
    with zipfile.ZipFile(sink, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name.replace("_", "."), content)
    return sink.getvalue()


def workbook(**sheets):
    book, sink = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(sink)
    return sink.getvalue()


FILES = {
    **{f"separator {mark!r}": text(delimiter=mark) for mark in ",;\t| "},
    **{name: text().encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252")},
    **{f"line end {end!r}": text(lineterminator=end) for end in ("\r\n", "\r", "\r\r\n")},
    "all quoted": text(quoting=csv.QUOTE_ALL),
    "padded": text(delimiter=";", quoting=csv.QUOTE_ALL).replace(";", " ;  "),
    "title": "Patients, spring\n\n" + text(),
    "padded title": "Patients,,\n,,\n" + text(),
    "comments": "# made today\n# by a tool\n" + text(),
    "empty rows": text([HEADER, [], ROWS[0], ["", "", ""], *ROWS[1:], []]),
    "header ends in a separator": text([[*HEADER, ""], *ROWS]),
    "rows end in a separator": text([HEADER, *([*row, ""] for row in ROWS)]),
    "repeated header": text([HEADER, ROWS[0], HEADER, *ROWS[1:]]),
    "totals": text([HEADER, *ROWS, ["Total", "", "3"]]),
    "units": text([HEADER, ["(years)", "", ""], *ROWS]),
    "Excel's hint": "sep=;\n" + text(delimiter=";"),
    "gzip": gzip.compress(text().encode()),
    "zip": zipped(data_csv=text(), README_md="About"),
    "workbook": workbook(Cover=[["Our data"]], Data=[["Patients"], [], HEADER, *ROWS]),
    "parquet": pd.DataFrame(ROWS, columns=HEADER).to_parquet(),
}


@pytest.mark.parametrize("kind", FILES)
def test_every_kind_of_file_gives_the_same_cells(kind):
    assert cells(FILES[kind]) == [HEADER, *ROWS]


cell = st.text('ab1 ,;\t"|=é\n', min_size=1, max_size=6).map(lambda t: f"x{t}x")


@pytest.mark.slow
@given(st.lists(st.tuples(cell, cell, cell), min_size=1, max_size=8), st.sampled_from(",;\t"))
def test_any_cells_survive_writing_and_reading(rows, mark):
    assert cells(text([HEADER, *rows], delimiter=mark), separator=mark) == [HEADER, *map(list, rows)]


@given(st.binary(max_size=60) | st.text('a1,;"\n \t#', max_size=40).map(str.encode))
def test_any_bytes_give_a_table_or_a_message_that_names_the_file(content):
    try:
        assert read_table(content, name="f.csv").rows > 0
    except InputError as error:
        assert "f.csv" in str(error)


@pytest.mark.parametrize("title", [[], [["Patients"], []], [["Ward 3", "spring"], []]])
def test_a_header_that_lacks_names_is_still_the_header(title):
    body = [[str(30 + n), "fm"[n % 2], "no", str(70 - n), "x", str(n)] for n in range(9)]
    rows = [*title, ["age", "sex", "y", "age", "", ""], *body]
    for content in (text(rows), workbook(Data=rows)):
        assert cells(content) == [["age", "sex", "y", "age (2)", "column 5", "column 6"], *body]


@pytest.mark.parametrize(
    "rows",
    [
        [["id", "age", "sex", "town", "y"], ["1", "30", "f", "Bern", "no"], ["2", "31", "m", "Bern", "no"]],
        [["town", "2019", "2020", "2021", "2022"], ["Bern", "2019", "5", "6", "7"], ["Thun", *"1234"]],
        [[*"abcde"], [*"vwxyz"], [*"vwxyz"]],
    ],
)
def test_a_line_of_two_cells_above_a_full_header_is_a_title(rows):
    assert cells(text([["Table 1", "People", "", "", ""], *rows])) == rows


def test_rs_row_names_get_a_column_of_their_own():
    assert cells('"a","b"\n"1",5,"x"\n"2",6,"y"\n') == [
        ["column 1", "a", "b"],
        ["1", "5", "x"],
        ["2", "6", "y"],
    ]


def test_decimal_commas_do_not_pass_for_separators():
    assert cells("a;b\n1,5;2,5\n3,5;4,5\n") == [["a", "b"], ["1,5", "2,5"], ["3,5", "4,5"]]


def test_cyrillic_windows_text_is_recognised():
    rows = [["город", "возраст"], ["Москва", "1"], ["Нижний Новгород", "2"], ["Екатеринбург", "3"]]
    assert cells(text(rows).encode("cp1251")) == rows


def test_every_guess_can_be_overruled():
    assert cells("a;b,c\n1;2,3\n", separator="comma")[0] == ["a;b", "c"]
    assert cells("a,b\nc,d\n1,2\n", header_row=2) == [["c", "d"], ["1", "2"]]
    assert cells("1,2\n3,4\n", header_row=0) == [["column 1", "column 2"], ["1", "2"], ["3", "4"]]
    assert cells("a,b\nł,1\n".encode("cp1250"), encoding="cp1250")[1] == ["ł", "1"]
    assert cells(workbook(A=[["a"], [1]], B=[["b"], [2.5]]), sheet="B") == [["b"], ["2.5"]]
    assert cells(zipped(a_csv="a\n1\n", b_csv="b\n2\n"), member="b.csv") == [["b"], ["2"]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"a,b\n", "no rows"),
        (b"a,b\n1,2\n3,4\n5,6,7\n8,9\n", "line 4, has 3 cells"),
        (b'a,b\n1,2\n3,"4\n5,6\n7,8\n', "line 3, opens a quote"),
        (b"a,b\n1,\x002\n3,4\n", "line 2 has a NUL"),
        (gzip.compress(b"a,b\n1,2\n" * 99)[:-9], "damaged"),
        (zipped(a_csv="a", b_csv="b"), "several files"),
        (FILES["parquet"][:-20], "damaged Parquet"),
        (b'[{"a": 1}]', "not a table"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_files_are_named_with_the_place(content, message):
    with pytest.raises(InputError, match=f"f.csv.*{message}"):
        cells(content)


def test_short_rows_are_warned_of():
    assert "line 3" in read_table(b"a,b,c\n1,2,3\n4,5\n6,7,8\n").reading.warnings[0]


def test_an_endless_archive_is_refused_within_a_cap_on_memory(monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 200_000_000)
    monkeypatch.setattr(source, "_KEEP_UNCOUNTED", 1 << 23)
    endless = gzip.compress(b"1,2\n" * 2_500_000) * 1000
    tracemalloc.start()
    with pytest.raises(InputError, match="limit"):
        cells(endless)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 60_000_000


@pytest.mark.slow
def test_the_limits_are_above_what_users_bring_and_are_enforced():
    limits.check_shape("f", 5_000_000, 20)
    limits.check_bytes("f", 1 << 30)
    assert len(cells(text([[f"c{n}" for n in range(2000)], range(2000)]))[0]) == 2000
    with pytest.raises(InputError, match="5,000 columns"):
        cells(text([[f"c{n}" for n in range(5001)], range(5001)]))
    with pytest.raises(InputError, match="10,000,000 rows"):
        cells(b"a,b\n" + b"1,2\n" * 10_000_001)


def test_a_sheet_with_two_far_apart_cells_is_refused():
    book, sink = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"] = book.active["ZZZ1000000"] = 1
    book.save(sink)
    with pytest.raises(InputError, match="limit"):
        cells(sink.getvalue())


def test_formulas_are_written_as_text_and_read_back_as_typed():
    frame = pd.DataFrame({"=SUM(A1)": ["=1+1", "@x", "+A1", "-2+3", "-2.5"], "n": [-1, 2, 3, 4, 5]})
    written = list(csv.reader(io.StringIO(csv_bytes(frame).decode())))
    assert [row[0] for row in written] == ["'=SUM(A1)", "'=1+1", "'@x", "'+A1", "'-2+3", "-2.5"]
    assert cells(csv_bytes(frame)) == [list(frame.columns), *frame.astype(str).to_numpy().tolist()]


def test_one_changed_cell_changes_the_digest():
    frame = pd.DataFrame({"a": [0, 1] * 40_000})
    edited = frame.copy()
    edited.loc[51_234, "a"] = 1
    assert read_table(frame).digest == read_table(frame.to_csv(index=False).encode()).digest
    assert read_table(frame).digest != read_table(edited).digest


def test_parquets_intervals_and_lists_read_as_text():
    frame = pd.DataFrame(
        {"age": pd.cut([25, 35], [20, 30, 40]).astype("interval[int64]"), "tags": [["a"], ["a", "b"]]}
    )
    assert cells(frame.to_parquet())[1:] == [["(20, 30]", '["a"]'], ["(30, 40]", '["a", "b"]']]


def test_commas_within_intervals_do_not_hide_that_spaces_separate():
    rows = "".join(f'"{n}" "(20,30]" "M"\n' for n in range(30))
    assert cells('"age" "sex"\n' + rows)[:2] == [["column 1", "age", "sex"], ["0", "(20,30]", "M"]]


@pytest.mark.parametrize("label", ["{} Total", "{} total", "Total {}", "{} Result", "Subtotal"])
def test_a_spreadsheets_subtotals_are_no_people(label):
    rows = [
        ["41", "East", "10.5"],
        ["29", "East", "20"],
        ["33", "East", "1"],
        ["", label.format("East"), "31.5"],
    ]
    rows += [
        ["50", "West", "5"],
        ["52", "West", "2"],
        ["", label.format("West"), "7"],
        ["", "Grand Total", "38.5"],
    ]
    table = read_table(text([HEADER, *rows]).encode(), name="sheet.csv")
    assert table.frame["y"].tolist() == ["10.5", "20", "1", "5", "2"]
    assert "3 line(s) of 'sheet.csv' are the totals of groups" in table.reading.warnings[0]


def test_a_category_that_is_called_a_total_is_data():
    names = ["Albumin", "Bilirubin", "Bilirubin Total"]
    rows = [[str(20 + n // 3), names[n % 3], str(n % 7)] for n in range(30)]
    assert read_table(text([HEADER, *rows]).encode(), name="tests.csv").rows == 30


@pytest.mark.parametrize(
    ("word", "figures"), [("Average", ["10", "3.5"]), ("Count", ["3", "2"]), ("Ergebnis", ["30", "7"])]
)
def test_subtotals_may_be_means_or_counts_and_in_any_language(word, figures):
    rows = [["41", "East", "9"], ["29", "East", "20"], ["33", "East", "1"], ["", f"East {word}", figures[0]]]
    rows += [["50", "West", "5"], ["52", "West", "2"], ["", f"West {word}", figures[1]]]
    assert read_table(text([HEADER, *rows]).encode(), name="sheet.csv").rows == 5


@pytest.mark.parametrize("odd", ["Grand Rapids", "Total Protein", "Nurse Practitioner"])
@pytest.mark.parametrize("every", [3, 30])
def test_a_constant_column_beside_an_empty_one_makes_no_row_a_subtotal(odd, every):
    labels = [odd if n % every == every - 1 else ("Nurse", "Clerk")[n % 2] for n in range(30)]
    for order in (labels, sorted(labels)):
        rows = [["2024", label, ""] for label in order]
        assert read_table(text([HEADER, *rows]).encode(), name="staff.csv").rows == 30
