"""Each kind of workbook, and the XML that is read beside its values."""

import datetime
import io
import re
import struct
import zipfile
from pathlib import Path

import openpyxl
import pytest

from tests.tables.formats.test_formats import rows_of, saved, sheet_of, zipped
from utility_core import InputError
from utility_core.tables.formats.read import read_table
from utility_core.tables.formats.write import table_bytes

FIXTURES = Path(__file__).parents[2] / "fixtures" / "workbooks"
SHEET = "xl/worksheets/sheet1.xml"


def ods(*rows):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    body = "".join(row if row.startswith("<table:table-row") else ods_row(row) for row in rows)
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest/>",
            "content.xml": f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="People">{body}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        }
    )


def ods_row(cells, more=""):
    return f"<table:table-row {more}>{cells}</table:table-row>"


def cell(kind, value, more=""):
    attribute = {"date": "date-value", "time": "time-value", "string": "string-value"}.get(kind, "value")
    return (
        f'<table:table-cell office:value-type="{kind}" office:{attribute}="{value}" {more}>'
        f"<text:p>{value}</text:p></table:table-cell>"
    )


def header(*names):
    return "".join(cell("string", name) for name in names)


def edited(content, change):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    return zipped(members | {SHEET: change(members[SHEET].decode())})


def test_an_ods_sheet_has_its_numbers_dates_times_and_merged_cells():
    content = ods(
        header("town", "share", "born", "waited", "arrived"),
        cell("string", "Łódź", 'table:number-rows-spanned="2" table:number-columns-spanned="1"')
        + cell("percentage", 0.52)
        + cell("date", "1990-03-01")
        + cell("time", "PT61H30M00S")
        + cell("time", "PT08H30M00S"),
        "<table:covered-table-cell/>"
        + cell("percentage", 1)
        + cell("date", "1973-03-01")
        + cell("time", "PT02H00M00S")
        + cell("time", "PT23H59M01S"),
        ods_row(
            '<table:table-cell table:number-columns-repeated="1024"/>', 'table:number-rows-repeated="1048000"'
        ),
    )
    assert rows_of(content) == [
        ["Łódź", "0.52", "1990-03-01", "221400", "08:30:00"],
        ["Łódź", "1", "1973-03-01", "7200", "23:59:01"],
    ]
    written = openpyxl.load_workbook(io.BytesIO(table_bytes(read_table(content), "o.xlsx"))).active
    assert written["B2"].number_format == "0.00%"


def test_hidden_rows_of_an_ods_sheet_are_read_and_reported():
    table = read_table(ods(header("a", "b"), ods_row(cell("float", 1) * 2, 'table:visibility="collapse"')))
    assert table.rows == 1 and "hidden rows or columns" in table.reading.warnings[0]


def test_an_ods_cell_that_is_repeated_beyond_the_limits_is_refused():
    row = ods_row(
        cell("float", 1, 'table:number-columns-repeated="1000"'), 'table:number-rows-repeated="1000000"'
    )
    with pytest.raises(InputError, match="limit of 50,000,000 cells"):
        read_table(ods(row))


def test_the_patients_ods_file_has_60_rows(shared):
    assert read_table(shared / "faults" / "patients.ods").rows == 60


def test_an_xls_sheet_has_its_numbers_dates_durations_and_merged_cells():
    assert rows_of(FIXTURES / "people.xls") == [
        ["34", "Łódź", "1990-03-01", "221400"],
        ["51.5", "Łódź", "1973-03-01", "7200"],
    ]


def test_an_xlsb_sheet_is_read():
    def record(kind, body=b""):  # [MS-XLSB] 2.1.4, for bodies of under 128 bytes
        return bytes([kind] if kind < 128 else [kind & 127 | 128, kind >> 7]) + bytes([len(body)]) + body

    def wide(text):
        return struct.pack("<I", len(text)) + text.encode("utf-16-le")

    sheet = record(129) + record(148, struct.pack("<4I", 0, 2, 0, 1)) + record(145)
    for number, row in enumerate([("age", "town"), (34, "Łódź"), (51.5, "Bern")]):
        sheet += record(0, struct.pack("<I", number) + bytes(21))
        for place, value in enumerate(row):
            kind, body = (6, wide(value)) if isinstance(value, str) else (5, struct.pack("<d", value))
            sheet += record(kind, struct.pack("<2I", place, 0) + body)
    listed = record(156, struct.pack("<2I", 0, 1) + wide("rId1") + wide("People"))
    links = '<Relationships><Relationship Id="rId1" Target="worksheets/sheet1.bin"/></Relationships>'
    members = {
        "xl/workbook.bin": record(131)
        + record(143)
        + listed
        + record(144)
        + record(157, bytes(26))
        + record(132),
        "xl/_rels/workbook.bin.rels": links,
        "xl/worksheets/sheet1.bin": sheet + record(146) + record(130),
    }
    assert rows_of(zipped(members)) == [["34", "Łódź"], ["51.5", "Bern"]]


SPELLINGS = {
    "single quotes": lambda xml: xml.replace('"', "'"),
    "the style first": lambda xml: re.sub(r'<c (r="\w+") (s="\d+")', r"<c \2 \1", xml),
    "no references": lambda xml: re.sub(r' r="\w+"', "", xml),
    "a prefix": lambda xml: re.sub(r"<(/?)(?=\w)", r"<\1x:", xml).replace("xmlns=", "xmlns:x="),
    "line breaks": lambda xml: xml.replace("<c ", "\n<c\n"),
    "a comment": lambda xml: xml.replace("<sheetData>", '<!-- <row hidden="1"><c t="e"> --><sheetData>'),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_the_spelling_of_a_sheets_xml_changes_nothing(spelling):
    sheet = sheet_of(["age", "zip", "twice"], [30, 2134, "=A2*2"], [40, 10001, 80])
    sheet["B2"].number_format = "00000"
    table = read_table(edited(saved(sheet), SPELLINGS[spelling]))
    assert table.frame.zip.tolist() == ["02134", "10001"]
    assert (
        len(table.reading.warnings) == 1 and "1 formula(s) with no stored value" in table.reading.warnings[0]
    )


def test_a_formula_that_gives_empty_text_or_a_number_has_a_value():
    def computed(xml):
        xml = re.sub(r'<c r="B2">.*?</c>', '<c r="B2" t="str"><f>""</f><v></v></c>', xml)
        return re.sub(r'<c r="B3">.*?</c>', '<c r="B3"><f>A3*2</f><v>4</v></c>', xml)

    table = read_table(edited(saved(sheet_of(["a", "b"], [1, "=1"], [2, "=1"])), computed))
    assert (table.frame.b.tolist(), table.reading.warnings) == (["", "4"], ())


@pytest.mark.parametrize("change", [lambda xml: f"<!DOCTYPE worksheet>{xml}", lambda xml: xml[:-30]])
def test_a_sheet_with_bad_xml_is_called_damaged(change):
    with pytest.raises(InputError, match="'f' is a damaged"):
        rows_of(edited(saved(sheet_of(["a", "b"], [1, 2])), change))


def test_a_duration_under_the_format_of_a_time_of_day_keeps_its_days():
    sheet = sheet_of(["a", "b"], [1, 61.5 / 24], [2, 0.5])
    sheet["B2"].number_format = sheet["B3"].number_format = "h:mm"
    assert rows_of(saved(sheet)) == [["1", "221400"], ["2", "43200"]]


def test_truth_values_stay_apart_from_ones():
    assert rows_of(saved(sheet_of(["a", "b"], [1, True], [2, 1]))) == [["1", "True"], ["2", "1"]]


def test_a_workbooks_types_and_formats_come_out_as_they_went_in():
    values = [
        datetime.timedelta(hours=61.5),
        datetime.time(3, 30),
        0.523,
        1234.5,
        datetime.datetime(1990, 3, 1),
    ]
    formats = ["[h]:mm", "h:mm:ss", "0.0%", '#,##0.00 "€"', "dd/mm/yyyy"]
    sheet = sheet_of(list("abcde"), values, ["N", None, None, 7, None])
    for row in sheet.iter_rows(min_row=2):
        for written, display in zip(row, formats, strict=True):
            written.number_format = display
    again = openpyxl.load_workbook(io.BytesIO(table_bytes(read_table(saved(sheet)), "o.xlsx"))).active
    assert [(found.value, found.number_format) for found in again[2]] == list(
        zip(values, formats, strict=True)
    )
    assert again["A3"].value == "N"
