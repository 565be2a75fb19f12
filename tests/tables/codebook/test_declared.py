import json

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import utility_core
from utility_core import InputError
from utility_core.api.arguments import read_original, read_paired
from utility_core.tables.hierarchies.automatic import build_hierarchy

SEX = {"type": "integer", "categories": [{"value": 1, "label": "Male"}, {"value": 2, "label": "Female"}]}
AGE = {"type": "integer", "constraints": {"minimum": 0, "maximum": 99}, "missingValues": ["N"]}


def book(**fields):
    return {"fields": [{"name": name, **keys} for name, keys in fields.items()]}


def original(cells, field, **given):
    given = {"quasi_identifiers": "x", "codebook": book(x=field), **given}
    return read_original(pd.DataFrame({"x": cells, "y": range(len(cells))}), given)


def release(cells, own):
    return read_paired(pd.DataFrame({"x": cells, "y": range(len(cells))}), own, {})[0]


def values(own):
    return [None if np.isnan(value) else value for value in own.column("x").row_values()]


@pytest.mark.parametrize(
    ("cells", "field", "kind", "expected"),
    [
        (["1", "2", "1.0", "NA"], SEX, "categorical", [0, 1, 0, None]),
        (["TRUE", "false", "1"], {"type": "boolean"}, "categorical", [1, 0, 1]),
        (["7", "7.0"], {"type": "string"}, "categorical", [0, 1]),
        (["2001", "1999"], {"type": "year"}, "categorical", [1, 0]),
        (["02134", "N", "90-99"], AGE | {"constraints": {}}, "numeric", [2134, None, 94.5]),
        (["1.234", "2.000"], {"type": "number", "groupChar": "."}, "numeric", [1234, 2000]),
        (["1,234", "2,000"], {"type": "number", "decimalChar": ","}, "numeric", [1.234, 2]),
        (["01/02/1970", "01/03/1970"], {"type": "date", "format": "%m/%d/%Y"}, "date", [1, 2]),
        (["02011970", ""], {"type": "date", "format": "%d%m%Y"}, "date", [1, None]),
        (["5", "-1"], {"missingValues": ["-1"]}, "numeric", [5, None]),
    ],
)
def test_a_declaration_beats_the_guess(cells, field, kind, expected):
    own = original(cells, field)
    assert (own.column("x").kind, values(own), own.column("x").warnings) == (kind, expected, ())


def test_a_described_column_may_be_empty():
    assert original(["N", ""], AGE).column("x").kind == "categorical"


def test_flags_come_after_the_codebook():
    own = original(["1", "2", "3"], SEX, column_types={"x": "numeric"}, missing={"x": 2})
    assert values(own) == [1, None, 3]
    assert values(original(["1", "2", "3"], SEX, missing={"x": 3})) == [0, 1, None]


def test_missing_codes_of_the_whole_table_reach_columns_without_a_field():
    own = original(["1", "2"], SEX, codebook=book(x=SEX) | {"missingValues": ["0"]})
    assert own.column("y").distinct.tolist() == [1]


@pytest.mark.parametrize(
    ("cells", "field", "words"),
    [
        (
            ["1", "3", "3"],
            SEX,
            r"row 2, 'x' holds '3', which is none of its categories \('1', '2'\). The column has 2 such",
        ),
        (["01", "1"], {"categories": ["01"]}, "row 2, 'x' holds '1'"),
        (["5", "N", "100"], AGE, "row 3, 'x' holds '100', which is above its maximum of 99"),
        (["-1", "5"], AGE, "below its minimum of 0"),
        (["5", "five"], AGE, "row 2, 'x' holds 'five', which is no number"),
        (["five", "six"], AGE, "row 1, 'x' holds 'five', which is no number"),
        (["5", "5.5"], AGE, "no whole number"),
        (["1999", "1850"], {"type": "year", "constraints": {"minimum": 1900}}, "below its minimum"),
        (
            ["01/31/2020", "31/01/2020"],
            {"type": "date", "format": "%m/%d/%Y"},
            "row 2.* no date in the format",
        ),
    ],
)
def test_an_original_that_contradicts_its_codebook_is_refused(cells, field, words):
    with pytest.raises(InputError, match=f"'original' contradicts 'codebook'.*{words}"):
        original(cells, field)


def test_a_field_that_the_table_lacks_is_named():
    with pytest.raises(InputError, match="'codebook' describes a column 'z', which 'original' lacks"):
        original(["1"], SEX, codebook=book(z=SEX))


def contradictions(warnings):
    return [warning for warning in warnings if "contradicts" in warning]


def test_a_release_or_holdout_that_contradicts_it_gets_a_warning_that_the_report_can_censor():
    own = original(["1", "2", "1", "2"], SEX, holdout=pd.DataFrame({"X": ["1", "1", "7"]}))
    [of_holdout] = contradictions(own.warnings)
    [of_release] = contradictions(release(["1", "2", "1", "7"], own).warnings)
    assert "'holdout' contradicts 'codebook': in data row 3, 'X' holds '7'" in of_holdout
    assert "row 4" in of_release
    assert "'7'" not in of_release.discreet


def test_a_release_with_other_codes_throughout_gets_a_warning():
    own = original(["1", "2", "1", "2"], SEX)
    assert contradictions(release(["3", "4", "3", "4"], own).warnings)
    assert not contradictions(release(["Person"] * 4, own).warnings)


@pytest.mark.parametrize("cell", ["*", "", "{1, 2}", "1-2", "1.0", "Male"])
def test_generalised_cells_contradict_nothing(cell):
    own = original(["1", "2", "1", "2"], SEX)
    assert not contradictions(release([cell, "2", "1", "2"], own).warnings)


def test_a_release_is_read_in_the_declared_date_format():
    own = original(["02011970", "03011970"], {"type": "date", "format": "%d%m%Y"})
    assert values(release(["04011970", "1970-01-06"], own)) == [3, 5]


def test_a_release_may_spell_a_boolean_in_any_declared_way():
    own = original(["yes", "N"], {"type": "boolean", "trueValues": ["Y", "yes"], "falseValues": ["N", "no"]})
    assert release(["Y", "no"], own).column("x").single_values().tolist() == [0, 1]


def test_a_codebook_speaks_of_the_codes_of_an_spss_file(tmp_path):
    frame, path = pd.DataFrame({"x": [1.0, 2.0, 9.0]}), tmp_path / "t.sav"
    pyreadstat.write_sav(frame, path, variable_value_labels={"x": {1: "M", 2: "F", 9: "Refused"}})
    own = read_original(path, {"quasi_identifiers": "x", "codebook": book(x=SEX | {"missingValues": ["9"]})})
    assert (own.codebook.variable("x").categories, values(own)) == (("M", "F"), [1, 0, None])


def people():
    return pd.DataFrame({"sex": ["1.0", "2.0"] * 200, "age": np.arange(400) % 50 + 20})


@pytest.mark.slow
@pytest.mark.parametrize(("derived", "public"), [(False, ["sex", "age"]), (True, [])])
def test_dp_takes_a_codebook_as_public_unless_it_was_drafted_from_the_data(derived, public):
    codebook = book(sex=SEX, age=AGE) | {"derivedFromData": derived}
    made = utility_core.anonymize(
        people(), method="dp", epsilon=50, quasi_identifiers=["sex", "age"], codebook=codebook
    )
    assert made.to_dict()["privacy"]["declared_public"] == public
    assert (made.table["sex"].astype(str).str[:1] == "1").mean() == pytest.approx(0.5, abs=0.15)


def test_a_release_keeps_its_codes_and_never_replaces_the_codebook(tmp_path, run_cli):
    people().to_csv(table := tmp_path / "t.csv", index=False)
    (codebook := tmp_path / "book.csv").write_text(text := json.dumps(book(sex=SEX)))
    command = "anonymize", table, "--qi", "sex,age", "--method", "mondrian", "--k", 2, "--codebook", codebook
    code, _, error = run_cli(*command, "--out", codebook)
    assert (code, "also an input" in error, codebook.read_text()) == (2, True, text)
    assert run_cli(*command, "--out", tmp_path / "out.csv")[0] == 0
    assert set(pd.read_csv(tmp_path / "out.csv", dtype=str)["sex"]) == {"1.0", "2.0"}


def test_ordered_categories_are_joined_with_their_neighbours():
    grades = {"categories": ["low", "mid", "high", "top"], "categoriesOrdered": True}
    hierarchy = build_hierarchy(original(["top", "low", "high", "mid"], grades).column("x"))
    assert [level.tolist() for level in hierarchy.levels[:2]] == [
        ["low", "mid", "high", "top"],
        ["{low, mid}", "{low, mid}", "{high, top}", "{high, top}"],
    ]


@pytest.mark.slow
def test_the_report_shows_labels_and_the_json_keeps_codes():
    table = people().assign(sex=np.where(np.arange(400) % 50 < 20, "1.0", "2.0"))
    released = table.assign(age=table["age"] // 10 * 10)
    given = {"target": "sex", "quasi_identifiers": "age", "codebook": book(sex=SEX)}
    given["config"] = {"active_models": ["naive_bayes"]}
    assert utility_core.evaluate(table, released, **given).to_dict()["classes"] == ["1.0", "2.0"]
    html = utility_core.report(table, released, **given).html
    assert "for &#39;Male&#39;" in html
    assert "<td>Female</td>" in html
    assert "<td>1.0</td>" not in html


def test_a_table_of_baskets_is_checked_and_has_one_item_for_each_category():
    table = pd.DataFrame({"sex": ["1", "1.0", "2", "1"], "town": ["A", "A", "B", "A"]})
    settings = {"min_support": 0.7, "min_confidence": 1, "codebook": book(sex=SEX)}
    assert "sex=1 => town=A" in utility_core.mine(table, layout="table", **settings).rules["rule"].tolist()
    with pytest.raises(InputError, match="contradicts"):
        utility_core.mine(table.assign(sex="3"), layout="table", **settings)
    with pytest.raises(InputError, match="no columns for a codebook"):
        utility_core.mine([["a", "b"]], **settings)
