import json

import jsonschema
import numpy as np
import pandas as pd
import pyreadstat
import pytest
from hypothesis import given
from hypothesis import strategies as st

from utility_core import describe
from utility_core.api.arguments import read_original

ROWS = 60


def cycle(*cells):
    return np.resize(cells, ROWS)


def visits():
    return pd.DataFrame(
        {
            "name": [f"Ann Lee{'abcdefgh'[row % 8]}{'stuvwxyz'[row // 8]}" for row in range(ROWS)],
            "patient_id": np.arange(ROWS) + 70_001,
            "sex": cycle("1", "2", "2"),
            "town": cycle("Ash", "Elm"),
            "zip": cycle("02134", "94110"),
            "pay": [f"{row * 37},5" for row in range(ROWS)],
            "age": [*(str(20 + row % 40) for row in range(ROWS - 2)), "NA", "90+"],
            "seen": cycle("01/31/2020", "02/01/2020"),
            "stay": [*map(str, range(100, 100 + 7 * (ROWS - 1), 7)), "1O"],
            "remark": [*cycle("none", "fine")[1:], "told us of her divorce"],
            "empty": "",
        }
    )


def readings(source, **given):
    original = read_original(source, {"quasi_identifiers": "sex", **given})
    columns = map(original.column, original.table.columns)
    return {c.name: (c.kind, np.nan_to_num(c.row_values(), nan=-1).tolist()) for c in columns}


def test_a_draft_reads_the_table_as_before_but_for_the_proposed_codes():
    draft = describe(visits())
    assert readings(visits(), codebook=draft) == readings(visits(), column_types={"sex": "categorical"})
    assert describe(visits(), codebook=draft).to_dict() == draft.to_dict()
    fields = {field.pop("name"): field for field in draft["fields"]}
    assert fields["sex"] == {"type": "integer", "categories": [1, 2]}
    assert fields["zip"] == {"type": "string", "categories": ["02134", "94110"]}
    assert fields["age"] == {
        "type": "integer",
        "missingValues": ["", "NA"],
        "constraints": {"minimum": 20, "maximum": 90},
    }
    assert (fields["seen"]["format"], fields["pay"]["decimalChar"]) == ("%m/%d/%Y", ",")
    assert draft["derivedFromData"] is True


def test_marks_become_missing_codes_among_few_numbers_and_many():
    frame = pd.DataFrame(
        {"answer": cycle("1", "2", "N"), "income": cycle("N", *map(str, range(500, 3000, 100)))}
    )
    answer, income = describe(frame)["fields"]
    assert (answer["categories"], answer["missingValues"]) == ([1, 2], ["", "N"])
    assert (income["type"], income["missingValues"]) == ("integer", ["", "N"])


def test_a_draft_lists_no_identifier_and_no_free_text():
    draft = describe(visits(), drop="town")
    text = draft.to_json() + draft.table().to_csv()
    assert [word for word in ("Ann", "7000", "divorce", "Elm", "1O") if word in text] == []


def test_a_draft_of_an_spss_file_holds_its_codes_and_labels(tmp_path):
    frame = pd.DataFrame({"sex": cycle(1.0, 2.0, 9.0), "age": [*range(20, 19 + ROWS), 999.0]})
    pyreadstat.write_sav(
        frame,
        path := tmp_path / "t.sav",
        column_labels={"sex": "Your sex"},
        variable_value_labels={
            "sex": {1: "Male", 2: "Female", 3: "Other", 9: "Refused"},
            "age": {999: "Unsure"},
        },
        missing_ranges={"sex": [9], "age": [999]},
    )
    draft = describe(path)
    sex, age = draft["fields"]
    assert (sex["title"], sex["categories"][2]) == ("Your sex", {"value": 3, "label": "Other"})
    assert sex["missingValues"][1:] == [{"value": "9", "label": "Refused"}]
    assert age["missingValues"][1:] == [{"value": "999", "label": "Unsure"}]
    assert readings(path, codebook=draft) == readings(path)
    assert describe(path, codebook=draft).to_dict() == draft.to_dict()
    exported = read_original(frame, {"quasi_identifiers": "sex", "codebook": draft}).column("sex")
    assert [exported.show(value) for value in exported.distinct] == ["Male", "Female"]


_CELLS = [
    "",
    "1",
    "2",
    "1.0",
    "01",
    "2.5",
    "1,5",
    "-9",
    "NA",
    "N",
    "*",
    "3-5",
    "9+",
    "a",
    "2020-01-31",
    "1/2/2020",
]


@pytest.mark.slow
@given(st.lists(st.sampled_from(_CELLS), min_size=1, max_size=5), st.booleans())
def test_no_table_contradicts_its_own_draft(cells, many):
    frame = pd.DataFrame({"sex": "F", "x": cells * 4 + [str(n) for n in range(40 * many)]})
    draft = describe(frame)
    assert describe(frame, codebook=draft)["fields"] == draft["fields"]


@pytest.mark.parametrize(
    "cells",
    [
        ["31/01/28", "01/02/95"],
        ["2020-06", "2021-01"],
        ["2020-Q2", "2021-Q1"],
        ["31 Jan 2020", "1 Feb 2020"],
        ["2020-01-31 10:11:12.5", "2020-02-01 23:59:59.9"],
        ["2020-01-31T00:30:00+01:00", "2020-07-01T23:00:00+02:00"],
        ["31.01.2020 10:30", "01.02.2020"],
    ],
)
def test_dates_of_any_form_are_read_alike_with_their_draft(cells):
    frame = pd.DataFrame({"sex": "F", "born": cycle(*cells)})
    before = readings(frame)
    assert (before["born"][0], readings(frame, codebook=describe(frame))) == ("date", before)


def test_the_command_writes_a_valid_schema(shared, tmp_path, run_cli):
    standard = jsonschema.Draft7Validator(json.loads((shared / "census/tableschema.json").read_text()))
    visits().to_csv(table := tmp_path / "t.csv", index=False)
    for source in (table, shared / "census/national2018.csv.gz"):
        code, output, _ = run_cli("describe", source, "--out", tmp_path / "book.json")
        standard.validate(written := json.loads((tmp_path / "book.json").read_text()))
        assert (code, written["format_version"]) == (0, 1)
        assert all(field["name"] in output for field in written["fields"])
    assert run_cli("describe", table, "--out", table)[0] == 2
    flagged = json.loads(run_cli("describe", table, "--numeric", "sex", "--missing", "sex=2", "--json")[1])
    assert flagged["fields"][2]["constraints"] == {"minimum": 1, "maximum": 1}
