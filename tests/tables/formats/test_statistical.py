import bz2
import datetime
import gzip
import io
import lzma
import struct
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from tests.samples import measure_risk
from tests.tables.formats.test_formats import zipped
from utility_core import InputError
from utility_core.anonymization.make import make_release
from utility_core.anonymization.methods import make_method
from utility_core.api.anonymize import row_order
from utility_core.api.arguments import read_original
from utility_core.tables.derived import derived_table
from utility_core.tables.formats import statistical
from utility_core.tables.formats.read import read_table
from utility_core.tables.formats.write import default_suffix, table_bytes, writing_notes
from utility_core.tables.hierarchies.hierarchy import Hierarchy
from utility_core.tables.reading import ReadOptions
from utility_core.tables.release import Release

FIXTURES = Path(__file__).parents[2] / "fixtures" / "statistical"
LABELS = {"sex": {1: "Male", 2: "Female"}, "job": {1: "Paid", 2: "Unpaid", 3: "Retired", 9: "Refused"}}
QI = {"quasi_identifiers": ["sex", "job", "age"]}


@pytest.fixture(scope="module")
def coded():
    random = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "sex": random.integers(1, 3, 120),
            "job": random.choice([1, 2, 3, 9], 120),
            "age": np.append(random.integers(20, 60, 110), [999] * 10),
            "pay": random.permutation(120) * 10.5,
            "born": [datetime.date(1980, 1, 1) + datetime.timedelta(n) for n in range(120)],
        }
    )


@pytest.fixture(scope="module")
def sav(coded, tmp_path_factory):
    path = tmp_path_factory.mktemp("spss") / "survey.sav"
    pyreadstat.write_sav(
        coded,
        path,
        column_labels={"job": "Main activity"},
        variable_value_labels=LABELS | {"age": {999: "Refused"}},
        missing_ranges={"age": [{"lo": 990, "hi": 999}], "job": [9]},
    )
    return path


def test_spss_gives_labels_dates_and_missing_codes(sav, coded):
    own = read_original(sav, QI)
    assert own.table.frame.sex.tolist() == coded.sex.map(LABELS["sex"]).tolist()
    assert [own.column(name).kind for name in coded] == ["categorical"] * 2 + ["numeric"] * 2 + ["date"]
    assert np.isnan(own.column("age").row_values()).tolist() == (coded.age == 999).tolist()
    assert np.isnan(own.column("job").row_values()).tolist() == (coded.job == 9).tolist()
    assert own.table.variable("job").label == "Main activity"


def test_labelled_codes_can_be_read_as_numbers_and_take_a_hierarchy_of_codes(sav, coded):
    own = read_original(sav, QI | {"column_types": {"sex": "numeric"}, "missing": {"job": 3}})
    assert own.column("sex").row_values().tolist() == coded.sex.tolist()
    assert own.column("job").categories.tolist() == ["Paid", "Unpaid"]
    assert Release(own.table, own).column("sex").row_values().tolist() == coded.sex.tolist()
    places = Hierarchy.from_rows([["1", "*"], ["2", "*"]], "h").places(read_original(sav, QI).column("sex"))
    assert places.tolist() == [1, 0]  # Female, Male


@pytest.mark.parametrize(
    "sides", ["codes, file", "file, codes", "file, floats", "file, labels", "labels, file"]
)
def test_codes_pair_with_labels_either_way(sav, coded, sides):
    forms = {
        "file": sav,
        "codes": coded,
        "labels": coded.replace(LABELS),
        "floats": coded.astype({"sex": float}).astype(str),
    }
    first, second = (read_table(forms[side]) for side in sides.split(", "))
    order = np.random.default_rng(1).permutation(120)
    release = Release(second.take(order), read_original(first, QI))
    assert release.pairing.original_rows.tolist() == order.tolist()
    assert np.array_equal(
        release.column("sex").row_values(), release.original.column("sex").row_values()[order]
    )


@pytest.mark.parametrize("suffix", [".sav", ".zsav", ".dta"])
def test_a_release_keeps_codes_labels_and_dates_even_when_shuffled(sav, coded, suffix):
    own = read_original(sav, {"quasi_identifiers": ["sex"]})
    table = (made := make_release(own, make_method("mondrian", k=3)).table).take(row_order(made))
    read = pyreadstat.read_dta if suffix == ".dta" else pyreadstat.read_sav
    frame, about = read(io.BytesIO(table_bytes(table, f"out{suffix}")), user_missing=True)
    job, age = ("a", "a") if suffix == ".dta" else (9, 999)
    expected = coded.astype(object).replace({"job": {9: job}, "age": {999: age}})
    assert frame.sort_values("born").to_numpy().tolist() == expected.to_numpy().tolist()
    jobs = {job if code == 9 else code: label for code, label in LABELS["job"].items()}
    assert about.variable_value_labels == {"sex": LABELS["sex"], "job": jobs, "age": {age: "Refused"}}
    assert about.column_names_to_labels["job"] == "Main activity"
    if suffix != ".dta":
        assert about.missing_ranges == {"age": [{"lo": 999, "hi": 999}], "job": [{"lo": 9, "hi": 9}]}


def test_the_labels_of_hidden_values_do_not_leave_in_the_file(sav):
    own = read_original(
        sav,
        {
            "quasi_identifiers": ["job", "sex"],
            "hierarchies": {"job": Hierarchy.from_rows([[n, "any"] for n in "123"], "h")},
        },
    )
    made = make_release(own, make_method("full-domain", k=2, levels={"job": 1}, suppression=1.0))
    assert b"Retired" not in table_bytes(made.table, "out.sav")


def test_suppressed_codes_are_system_missing_and_the_rest_stay_codes(sav, coded):
    own = read_original(sav, QI)
    table = derived_table(own, {"sex": ["*", *own.table.frame.sex[1:]]}, "release")
    frame, about = pyreadstat.read_sav(io.BytesIO(table_bytes(table, "out.sav")))
    assert np.isnan(frame.sex[0]) and frame.sex[1:].tolist() == coded.sex[1:].tolist()
    assert about.variable_value_labels["sex"] == LABELS["sex"]


def test_statas_tagged_missing_values_come_out_as_they_went_in(tmp_path):
    frame = pd.DataFrame({"age": [30.0, "a", 41.5, np.nan], "ok": [1, 2, "b", 1], "town": list("abcd")})
    labels = {"ok": {1: "yes", 2: "no", "b": "refused"}}
    tags = {"age": ["a"], "ok": ["b"]}
    pyreadstat.write_dta(frame, tmp_path / "f.dta", variable_value_labels=labels, missing_user_values=tags)
    own = read_original(tmp_path / "f.dta", {"quasi_identifiers": ["age"]})
    assert np.array_equal(own.column("age").row_values(), [30, np.nan, 41.5, np.nan], equal_nan=True)
    assert own.column("ok").categories.tolist() == ["no", "yes"]
    again, about = pyreadstat.read_dta(io.BytesIO(table_bytes(own.table, "o.dta")), user_missing=True)
    assert again.fillna("").to_numpy().tolist() == frame.fillna("").to_numpy().tolist()
    assert about.variable_value_labels == labels


def test_two_codes_with_one_label_stay_apart(tmp_path):
    labels = {"x": {1: "Other", 2: "Other", 3: "4"}}
    pyreadstat.write_sav(pd.DataFrame({"x": [1, 2, 3, 4]}), tmp_path / "f.sav", variable_value_labels=labels)
    assert read_table(tmp_path / "f.sav").frame.x.tolist() == ["Other (1)", "Other (2)", "4 (3)", "4"]


@pytest.mark.parametrize("version", [114, 117, 119])
def test_stata_files_of_another_writer(version):
    frame = pd.DataFrame({"x": np.float32([0.1, 2]), "c": pd.Categorical(["b", "a"])})
    frame.to_stata(content := io.BytesIO(), write_index=False, version=version)
    assert read_table(content.getvalue()).frame.to_numpy().tolist() == [["0.1", "b"], ["2", "a"]]


def test_an_spss_portable_file_is_read_and_released_as_sav(coded, tmp_path):
    pyreadstat.write_por(coded, tmp_path / "f.por")
    table = read_table(tmp_path / "f.por")
    assert (
        table.frame.to_numpy().tolist() == read_table(coded.astype({"born": str})).frame.to_numpy().tolist()
    )
    assert (table.reading.format, default_suffix(table)) == ("SPSS portable", ".sav")
    with pytest.raises(InputError, match=r"damaged.* SPSS portable file"):
        read_table((tmp_path / "f.por").read_bytes()[:500])


@pytest.mark.parametrize(
    "pack", [bytes, gzip.compress, bz2.compress, lzma.compress, lambda content: zipped({"f.zsav": content})]
)
def test_a_compressed_spss_file_is_read_in_any_packing(tmp_path, pack):
    pyreadstat.write_sav(pd.DataFrame({"age": [30, 41.5]}), tmp_path / "f.zsav", compress=True)
    assert read_table(pack((tmp_path / "f.zsav").read_bytes())).frame.age.tolist() == ["30", "41.5"]


def test_labels_too_long_for_spss_are_shortened_stay_distinct_and_are_found_again(tmp_path):
    labels = ["é" * 70 + end for end in ("one", "two")]
    frame = pd.DataFrame({"n": [1, 2, 3], "x": [1, 2, 3]})
    named = {"x": {1: labels[0], 2: labels[1], 3: "Short"}}
    pyreadstat.write_dta(frame, tmp_path / "f.dta", variable_value_labels=named)
    original = read_original(tmp_path / "f.dta", {"quasi_identifiers": ["x"]})
    content = table_bytes(original.table, "o.sav")
    written = pyreadstat.read_sav(io.BytesIO(content))[1].variable_value_labels["x"]
    assert written == {1: "é" * 58 + "…", 2: "é" * 56 + "… (2)", 3: "Short"}
    assert "Labels of 'x' are too long for SPSS" in writing_notes(original.table, "o.sav")[0]
    assert Release(read_table(content), original).table.frame.x.tolist() == [*labels, "Short"]


@pytest.mark.parametrize("suffix", [".sav", ".dta"])
def test_long_headers_are_shortened_stay_distinct_and_are_found_again(suffix):
    names = ["How satisfied are you, überhaupt? " * 9 + end for end in ("Pay", "Hours")]
    original = read_original(pd.DataFrame([[1, 2], [3, 4]], columns=names), {"quasi_identifiers": names})
    again = read_table(table_bytes(original.table, f"o{suffix}"))
    assert len({again.variable(name).label for name in again.columns}) == 2
    assert "shortened" in writing_notes(original.table, f"o{suffix}")[1]
    assert Release(again, original).table.frame.equals(original.table.frame)


def test_sas_files(tmp_path):
    table = read_table(FIXTURES / "people.sas7bdat.gz")
    assert table.frame.iloc[0].tolist() == ["1", "34", "02134", "1980-01-01"]
    assert table.variable("age").label == "Age in years"
    pyreadstat.write_xport(pd.DataFrame({"AGE": [30, 41.5], "SEX": ["F", "M"]}), tmp_path / "f.xpt")
    assert read_table(tmp_path / "f.xpt").frame.to_numpy().tolist() == [["30", "F"], ["41.5", "M"]]


def test_an_rds_file_reads_as_r_prints_it():
    rows = read_table(FIXTURES / "people.rds").frame.to_numpy().tolist()
    assert rows[0] == ["1", "34", "male", "Łódź", "02134", "1980-01-01", "2020-01-01 00:30:00", "True"]
    assert rows[2] == ["3", "999", "", "", "02139", "", "", ""]


def test_an_r_workspace_offers_its_data_frames_with_their_labels():
    with pytest.raises(InputError, match=r"several data frames \('people', 'survey', 'quick'"):
        read_table(FIXTURES / "workspace.RData")
    table = read_table(FIXTURES / "workspace.RData", options=ReadOptions(member="survey"))
    own = read_original(table, {"quasi_identifiers": ["smokes", "age"]})
    assert own.column("smokes").categories.tolist() == ["No", "Yes"]
    assert own.column("age").distinct.tolist() == [20, 45]


def test_an_r_sequence_without_end_is_refused_before_it_is_expanded():
    def symbol(text):
        return struct.pack(">3i", 1, 0x40009, len(text)) + text

    pair, end = struct.pack(">i", 2), struct.pack(">i", 254)
    kind = (
        pair
        + symbol(b"compact_realseq")
        + pair
        + symbol(b"base")
        + pair
        + struct.pack(">3i", 13, 1, 14)
        + end
    )
    content = b"X\n" + struct.pack(">4i", 3, 0x40500, 0x30500, 5) + b"UTF-8" + struct.pack(">i", 238) + kind
    with pytest.raises(InputError, match="limit of 10,000,000 rows"):
        read_table(content + struct.pack(">2i3d", 14, 3, 1e12, 1, 1) + end)


def test_cut_off_files_are_named_for_their_kind_and_limits_hold(sav, monkeypatch):
    files = {"SPSS": sav.read_bytes(), "Stata": table_bytes(read_table(sav), "f.dta")}
    files |= {
        kind: gzip.decompress((FIXTURES / name).read_bytes())
        for kind, name in (("R", "people.rds"), ("SAS", "people.sas7bdat.gz"))
    }
    for kind, content in files.items():
        with pytest.raises(InputError, match=f"'f' is a damaged.* {kind} file"):
            read_table(content[: len(content) * 2 // 3], name="f")
    monkeypatch.setattr(statistical, "MAX_SHEET_CELLS", 500)
    with pytest.raises(InputError, match="limit of 500 cells"):
        read_table(sav)


@pytest.mark.parametrize("suffix", ["sav", "dta"])
def test_the_household_survey_has_its_181_classes(shared, suffix):
    own = read_original(
        shared / "survey" / f"households_head.{suffix}", {"quasi_identifiers": ["urbrur", "sex", "age"]}
    )
    assert np.isnan(own.column("age").row_values()).sum() == 28
    assert measure_risk(own).equivalence_classes == 181


@pytest.mark.parametrize(("codes", "told"), [([1, 2, 1], True), ([1, 2, 3], False)])
def test_a_value_label_that_no_row_uses_is_pointed_out(tmp_path, codes, told):
    labels = {"doctor": {1: "A", 2: "B", 3: "C, who withdrew"}}
    pyreadstat.write_sav(
        pd.DataFrame({"doctor": codes}), path := tmp_path / "x.sav", variable_value_labels=labels
    )
    assert any("no row uses" in note for note in writing_notes(read_table(path), "out.sav")) == told
