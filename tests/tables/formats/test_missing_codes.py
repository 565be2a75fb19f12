"""A missing code never becomes a number, and stays a state of its own where the format allows."""

import io
import json

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from utility_core.api.arguments import read_original
from utility_core.tables.derived import derived_table
from utility_core.tables.formats.read import read_table
from utility_core.tables.formats.typed import typed_frame
from utility_core.tables.formats.write import FORMATS, table_bytes, writing_notes
from utility_core.tables.release import Release

PACKAGES = {".sav": pyreadstat.read_sav, ".zsav": pyreadstat.read_sav, ".dta": pyreadstat.read_dta}
OTHERS = {
    ".csv": pd.read_csv,
    ".tsv": lambda file: pd.read_csv(file, sep="\t"),
    ".xlsx": lambda file: pd.read_excel(file, engine="openpyxl"),
    ".parquet": pd.read_parquet,
}


def received(table, suffix):
    """The column `x` as a recipient's software reads it by default."""
    file = io.BytesIO(table_bytes(table, f"o{suffix}"))
    return (PACKAGES[suffix](file)[0] if suffix in PACKAGES else OTHERS[suffix](file)).x


def states(table, suffix):
    """Each cell of `x`, or its label."""
    frame, about = PACKAGES[suffix](io.BytesIO(table_bytes(table, f"o{suffix}")), user_missing=True)
    return [
        about.variable_value_labels.get("x", {}).get(value, value)
        for value in frame.x.astype(object).fillna("")
    ]


def declared(cells, codes):
    frame = pd.DataFrame({"n": range(len(cells)), "x": cells})
    original = read_original(frame, {"quasi_identifiers": ["n"], "missing": {"x": codes}})
    return original, derived_table(original, {"n": frame.n}, "release")


@pytest.fixture
def refused(tmp_path):
    frame = pd.DataFrame({"n": range(6), "x": [10, 999, 20, 998, 45, np.nan]})
    labels, codes = {"x": {999: "Refused"}}, {"x": [998, 999]}
    pyreadstat.write_sav(frame, tmp_path / "f.sav", variable_value_labels=labels, missing_ranges=codes)
    return read_table(tmp_path / "f.sav")


@pytest.mark.parametrize("suffix", FORMATS)
def test_a_declared_number_is_in_no_recipients_mean(refused, suffix):
    assert received(refused, suffix).mean() == 25
    assert pd.to_numeric(received(declared([10, -9, 20, 45], [-9])[1], suffix).astype(object)).mean() == 25
    notes = writing_notes(refused, f"o{suffix}")
    assert notes == [] if "sav" in suffix else "'x'" in notes[0] and "'999'" in notes[0]


def test_a_data_frame_has_no_missing_code_among_its_numbers(refused):
    assert typed_frame(refused).x.mean() == 25


def test_stata_gets_a_labelled_letter_for_each_code(refused):
    assert states(refused, ".dta") == [10, "Refused", 20, "998", 45, ""]
    assert "'999' is .a in 'x'" in writing_notes(refused, "o.dta")[0]


@pytest.mark.parametrize("suffix", PACKAGES)
def test_not_applicable_refused_suppressed_and_blank_stay_four_states_among_numbers(suffix):
    original, _ = declared(["10", "N", "999", "", "30", "20"], ["N", 999])
    table = derived_table(original, {"x": ["10", "N", "999", "", "*", "20"]}, "release")
    assert states(table, suffix) == [10, "N", "999" if suffix == ".dta" else 999, "", "*", 20]
    assert received(table, suffix).dropna().tolist() == [10, 20]
    again = Release(read_table(table_bytes(table, f"o{suffix}")), original)
    assert again.table.frame.x.tolist() == table.frame.x.tolist()


@pytest.mark.parametrize("suffix", PACKAGES)
def test_an_undeclared_mark_among_many_numbers_leaves_the_column_numeric(suffix):
    frame = pd.DataFrame({"n": range(110), "x": [*map(str, range(100)), *"N" * 10]})
    table = derived_table(read_original(frame, {"quasi_identifiers": ["n"]}), {"n": frame.n}, "release")
    assert received(table, suffix).mean() == 49.5 and states(table, suffix)[-1] == "N"


def test_csv_keeps_a_text_code_and_the_spaces_of_other_cells():
    assert table_bytes(declared([" 10", "N", " 999"], ["N", 999])[1], "o.csv") == b"n,x\n0, 10\n1,N\n2,\n"


@pytest.mark.parametrize("suffix", PACKAGES)
def test_more_codes_than_spss_can_declare_stay_missing_and_apart(suffix):
    table = declared(list(range(1, 11)), [2, 4, 6, 8, 10])[1]
    assert received(table, suffix).dropna().tolist() == [1, 3, 5, 7, 9]
    assert states(table, suffix) == [1, "2", 3, "4", 5, "6", 7, "8", 9, "10"]


def test_codes_beyond_statas_26_letters_are_blank():
    table = declared(list(range(30)), list(range(1, 30)))[1]
    assert received(table, ".dta").dropna().tolist() == [0] and states(table, ".dta").count("") == 3


def test_a_changed_column_keeps_the_labels_of_its_missing_codes(refused):
    original = read_original(refused, {"quasi_identifiers": ["x"]})
    table = derived_table(original, {"x": ["15", "999", "15", "998", "45", ""]}, "release")
    assert states(table, ".dta") == [15, "Refused", 15, "998", 45, ""]


def test_a_code_among_ranges_is_no_number_in_stata(refused):
    original = read_original(refused, {"quasi_identifiers": ["x"]})
    table = derived_table(original, {"x": ["[10, 20]", "999", "[10, 20]", "998", "45", ""]}, "release")
    assert states(table, ".dta") == ["[10, 20]", "", "[10, 20]", "", "45", ""]


def test_statas_letters_are_labelled_missing_codes_in_spss(tmp_path):
    frame = pd.DataFrame({"n": range(4), "x": [-99.0, "a", 41.0, "b"]})
    labels, tags = {"x": {"a": "Refused"}}, {"x": ["a", "b"]}
    pyreadstat.write_dta(frame, tmp_path / "f.dta", variable_value_labels=labels, missing_user_values=tags)
    original = read_original(tmp_path / "f.dta", {"quasi_identifiers": ["n"]})
    assert states(original.table, ".sav") == [-99, "Refused", 41, ".b"]
    assert received(original.table, ".sav").dropna().tolist() == [-99, 41]
    again = Release(read_table(table_bytes(original.table, "o.sav")), original)
    assert again.table.frame.x.tolist() == ["-99", ".a", "41", ".b"]


@pytest.mark.slow
@pytest.mark.parametrize("suffix", [".csv", ".dta"])
def test_the_written_hours_have_the_mean_of_those_who_answered(shared, tmp_path, run_cli, suffix):
    source, out = shared / "faults" / "refused.sav", tmp_path / f"o{suffix}"
    assert run_cli("anonymize", source, "--qi", "age,sex", "--k", 2, "--out", out)[0] == 0
    hours = (pd.read_csv(out) if suffix == ".csv" else pyreadstat.read_dta(out)[0]).hours
    assert hours.mean() == pytest.approx(25.05)
    code, text, _ = run_cli("compare", source, out, "--qi", "age,sex", "--mean", "hours", "--json")
    estimate = json.loads(text)["releases"][0]["estimates"][0]
    assert code == 0 and estimate["release"]["estimate"] == pytest.approx(25.05)
