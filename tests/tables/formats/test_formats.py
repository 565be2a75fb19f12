"""Workbooks, Parquet, code pages, ARX projects, and files that are no table."""

import datetime
import io
import json
import uuid
import zipfile

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from utility_core import InputError
from utility_core.api.arguments import read_original
from utility_core.tables.columns.column import original_column
from utility_core.tables.formats.read import read_table
from utility_core.tables.hierarchies.automatic import build_hierarchy
from utility_core.tables.hierarchies.hierarchy import read_hierarchy
from utility_core.tables.suggest import suggest_roles


def rows_of(content):
    return read_table(content, name="f").frame.to_numpy().tolist()


def sheet_of(*rows):
    sheet = openpyxl.Workbook().active
    for row in rows:
        sheet.append(row)
    return sheet


def saved(sheet):
    sheet.parent.save(content := io.BytesIO())
    return content.getvalue()


def zipped(members):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return content.getvalue()


def test_merged_cells_fill_their_rows_but_a_merged_title_is_no_header():
    sheet = sheet_of(
        ["Table 1"], ["age", "sex", "ill"], ["20-39", "F", "no"], [None, None, "yes"], [None, "M", "no"]
    )
    for span in ("A1:C1", "A3:A5", "B3:B4"):
        sheet.merge_cells(span)
    assert rows_of(saved(sheet)) == [["20-39", "F", "no"], ["20-39", "F", "yes"], ["20-39", "M", "no"]]


@pytest.mark.parametrize("state", ["hidden", "veryHidden"])
def test_the_visible_sheet_is_read_and_a_hidden_one_is_reported(state):
    raw = sheet_of(["age", "sex"], *[[n, "F"] for n in range(9)])
    shown = raw.parent.create_sheet("Public")
    for row in (["age", "sex"], ["0-9", "F"]):
        shown.append(row)
    raw.sheet_state, raw.parent.active = state, 1
    table = read_table(saved(raw))
    assert table.reading.sheet == "Public" and "hidden sheet(s) 'Sheet'" in table.reading.warnings[0]


@pytest.mark.parametrize(
    ("number", "display", "text"),
    [
        (2100, "00000", "02100"),
        (21001105, "00000\\-0000", "02100-1105"),
        (1.5, "0.00", "1.50"),
        (1.234, "0.00", "1.234"),
    ],
)
def test_a_format_adds_its_zeros_but_never_rounds(number, display, text):
    sheet = sheet_of(["a", "b"], [number, number])
    sheet["B2"].number_format = display
    assert rows_of(saved(sheet)) == [[str(number), text]]


def test_formulas_without_a_value_errors_and_hidden_columns_are_reported():
    sheet = sheet_of(["a", "b"], [1, "=A2*2"], [2, "=A3*2"], [3, "#DIV/0!"])
    sheet.column_dimensions["A"].hidden = True
    formulas, errors, hidden = read_table(saved(sheet)).reading.warnings
    assert "1 cell(s) with an error" in errors
    assert "2 formula(s) with no stored value" in formulas and "hidden rows or columns" in hidden


def test_a_named_range_index_of_parquet_is_a_column_and_an_id():
    frame = pd.DataFrame({"age": [30, 40] * 15}, pd.RangeIndex(100, 130, name="pid"))
    table = read_table(frame.to_parquet())
    assert table.frame.iloc[1].tolist() == ["101", "40"] and suggest_roles(table).identifiers == ("pid",)
    assert read_table(frame.reset_index(drop=True).to_parquet()).columns == ["age"]


def test_parquet_types_without_text_are_read_as_written():
    key = uuid.UUID(int=7)
    stored = {"key": pa.array([key.bytes], pa.uuid()), "json": pa.array(['{"a": 1}'], pa.json_())}
    pq.write_table(pa.table(stored | {"blob": [b"\xff\x00"], "word": [b"abc"]}), content := io.BytesIO())
    assert rows_of(content.getvalue()) == [[str(key), '{"a": 1}', "ff00", "abc"]]
    frame = pd.DataFrame(
        {
            "month": pd.period_range("1980-05", periods=1, freq="M"),
            "left": pd.interval_range(20, 30, 1, closed="left"),
            "right": pd.interval_range(20, 30, 1),
            "stay": [pd.Timedelta(days=2)],
        }
    )
    assert rows_of(frame.to_parquet())[0][:3] == ["1980-05", "[20, 30)", "(20, 30]"]


def test_a_time_with_an_offset_keeps_its_day():
    born = datetime.datetime(1980, 1, 1, tzinfo=datetime.timezone(datetime.timedelta(hours=1)))
    for source in (pd.DataFrame({"born": [born]}).to_parquet(), b"born,x\n1980-01-01T00:00:00+01:00,1\n"):
        column = original_column(read_table(source), "born")
        assert column.show(column.value[0]) == "1980-01-01"


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        (b"\x89PNG\r\n\x1a\n\x00", "a picture"),
        (b"\xff\xd8\xff\xe0\x00\x10JFIF", "a picture"),
        (b"%PDF-1.7\n\xe2\xe3\x00", "a PDF document"),
        (zipped({"word/document.xml": "", "_rels/.rels": ""}), "a Word document"),
        (b"\xd0\xcf\x11\xe0" + "WordDocument".encode("utf-16-le"), "a Word document"),
        (zipped({"study.json": json.dumps({}), "tables/0.parquet": ""}), "a Utility Lens study"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_files_are_named_for_what_they_are(content, kind):
    with pytest.raises(InputError, match=f"'f.csv' is {kind}, not a table"):
        read_table(content, name="f.csv")


@pytest.mark.parametrize("first", ["PAR1", "PAR1X", "BM", "PK", "X", "RDX2", "$FL2", "GIF89a"])
def test_text_that_starts_like_another_format_is_text(first):
    assert read_hierarchy(f"{first};*\nb;*\n".encode()).size == 2
    assert read_table(f"{first},b\n1,2\n".encode()).columns == [first, "b"]


def test_an_exported_hierarchy_has_lines_for_missing_cells_and_no_apostrophes():
    own = read_original(b"r,n\n+ve,1\n-ve,1\n,1\n-9,1\n", {"quasi_identifiers": "r", "missing": {"r": -9}})
    exported = build_hierarchy(own.column("r")).to_bytes(own.column("r"))
    assert exported == b"+ve;*\n-ve;*\n;*\n-9;*\n"
    assert (read_hierarchy(exported).places(own.column("r")) >= 0).all()


def project(**changes):
    roles = {
        "name": "IDENTIFYING",
        "age": "QUASI_IDENTIFYING",
        "sex": "QUASI_IDENTIFYING",
        "ill": "SENSITIVE",
    }
    entries = "".join(
        f"<assigment><name>{name}</name><type>{role}_ATTRIBUTE</type>"
        f"{'<ref>hierarchies/age.csv</ref>' * (name == 'age')}</assigment>"
        for name, role in roles.items()
    )
    members = {
        "project.xml": "<project><separator>|</separator></project>",
        "data/input.csv": "name|age|sex|ill\nAda|21|F|y\nBo|22|F|n\nCy|31|M|y\nDi|32|M|n\n",
        "input/definition.xml": f"<definition>{entries}</definition>",
        "input/hierarchies/age.csv": "21|young|*\n22|young|*\n31|old|*\n32|old|*\n",
        "input/config.dat": b"\xac\xed\x00\x05",
    }
    return zipped(members | changes)


def test_an_arx_project_is_anonymised_with_its_own_roles_and_hierarchies(tmp_path, run_cli):
    (tmp_path / "p.deid").write_bytes(project())
    assert (
        run_cli(
            "anonymize", tmp_path / "p.deid", "--k", 2, "--l", 2, "--no-shuffle", "--out", tmp_path / "o.csv"
        )[0]
        == 0
    )
    assert (tmp_path / "o.csv").read_text() == "age,sex,ill\nyoung,F,y\nyoung,F,n\nold,M,y\nold,M,n\n"


def test_given_roles_overrule_the_projects():
    roles = read_original(project(), {"target": "sex"}).roles
    assert (roles.quasi_identifiers, roles.sensitive, roles.identifiers) == (("age",), ("ill",), ("name",))
    assert read_original(project(), {"quasi_identifiers": ["ill"]}).roles.sensitive == ()


def test_a_projects_bad_hierarchy_is_reported_and_its_bad_xml_refused():
    own = read_original(project(**{"input/hierarchies/age.csv": "21|*\n"}), {})
    assert own.hierarchies == {} and "hierarchy of 'age'" in own.warnings[0]
    with pytest.raises(InputError, match="damaged ARX project"):
        read_table(project(**{"input/definition.xml": '<!DOCTYPE d [<!ENTITY a "b">]><d>&a;</d>'}))


def test_arxs_own_example_opens(shared):
    own = read_original(shared / "arx" / "example_project.deid", {"target": "salary-class"})
    assert (own.table.rows, len(own.quasi_identifiers), own.hierarchies["age"].height) == (30_162, 8, 4)
