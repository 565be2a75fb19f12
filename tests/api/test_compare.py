import json

import pandas as pd
import pytest

from tests.fidelity.tables import QIS, banded, compared, shuffled, survey
from utility_core import InputError, compare
from utility_core.api.compare import ComparisonResult, comparison_blocks
from utility_core.display import Chart
from utility_core.progress import Cancelled
from utility_core.serialise import restore

PEOPLE = survey()
SPOILT = PEOPLE.assign(age=banded(PEOPLE.age), bmi=shuffled(PEOPLE.bmi), weight=1)


@pytest.fixture
def files(tmp_path):
    paths = tmp_path / "people.csv", tmp_path / "spoilt.csv"
    for frame, path in zip((PEOPLE, SPOILT), paths, strict=True):
        frame.to_csv(path, index=False)
    return paths


@pytest.mark.slow
def test_the_command_prints_what_the_function_returns_and_needs_no_quasi_identifiers(run_cli, files):
    flags = (
        "--mean bmi --mean age --share ill --by sex --regress pressure --on age,bmi --sample-weight weight"
    )
    code, out, _ = run_cli("compare", *files, *flags.split(), "--json")
    asked = {"mean": ["bmi", "age"], "share": "ill", "by": "sex", "regress": "pressure", "on": ["age", "bmi"]}
    assert (code, json.loads(out)) == (0, compare(*files, sample_weight="weight", **asked).to_dict())
    (release,) = json.loads(out)["releases"]
    assert {own["name"]: own["change"] for own in release["columns"] if own["detail"]} == {
        "age": "coarsened",
        "bmi": "perturbed",
        "weight": "perturbed",
    }


def test_with_nothing_chosen_the_picked_estimates_catch_a_shuffled_column(run_cli, files):
    code, out, _ = run_cli("compare", *files, "--sample-weight", "weight", "--target", "pressure")
    assert code == 0
    assert "“Regression of pressure: bmi” is no longer significant" in out
    assert "Each row counts as drawn on its own" in " ".join(out.split()) and "picked for you" in out


def test_a_release_may_lack_every_column_that_looks_like_a_quasi_identifier():
    result = compare(PEOPLE, PEOPLE.drop(columns=["age", "sex", "town"]))
    assert result.to_dict()["releases"][0]["given_up"] == ["age", "sex", "town"]


def test_a_likely_missing_code_in_a_mean_is_warned_of_and_can_be_left_out():
    frame = PEOPLE.assign(pressure=PEOPLE.pressure.mask(PEOPLE.index < 20, -9))
    assert "not recorded" in compare(frame, frame, mean="pressure").warnings[0]
    (mean,) = compare(frame, frame, mean="pressure", missing={"pressure": "-9"}).table().itertuples()
    assert (mean.original, mean.release) == pytest.approx([PEOPLE.pressure[20:].mean()] * 2)


def test_a_bad_choice_names_its_flag(run_cli, files):
    code, out, error = run_cli("compare", *files, "--mean", "sex")
    assert (code, out) == (2, "")
    assert "(--mean)" in error
    assert "takes one column" in run_cli("compare", *files, "--mean", "age", "--by", "sex", "--by", "ill")[2]


def test_estimates_that_hold_are_not_green_while_other_columns_are_spoilt():
    assert compared(PEOPLE, PEOPLE, mean="bmi")["tone"] == "good"
    release = compared(PEOPLE, SPOILT, mean="bmi")
    assert release["tone"] == "unsure"
    assert release["sentence"].startswith("The estimate holds. Other analyses may suffer")


def test_the_result_has_tidy_tables_and_figures():
    result = compare(PEOPLE, {"same": PEOPLE, "blank": PEOPLE.assign(sex="*")}, mean="pressure", by="sex")
    table = result.table().set_index(["name", "estimate"])
    assert table.loc[("same", "Mean of pressure"), "release"] == pytest.approx(PEOPLE.pressure.mean())
    assert table.loc["blank", "overlap"].isna().tolist() == [False, True, True, True]
    assert result.column_table().query("change != 'unchanged'").column.tolist() == ["sex"]
    assert result.association_table()[["first", "second", "change"]].to_numpy().tolist() == [
        ["sex", "pressure", "lost"]
    ]
    assert [len(trace.x) for trace in result.forest_figure("blank").data[:3:2]] == [4, 1]
    assert list(result.distribution_figure("sex", "blank").data[1].y) == [0, 0, 1]
    assert "blank: Of 4 estimates, 3 can no longer be had and 1 holds" in repr(result)
    with pytest.raises(InputError, match="Did you mean 'blank'"):
        result.association_figure("blanc")


@pytest.mark.slow
@pytest.mark.parametrize("person", [None, "id"])
def test_what_a_report_takes_quotes_no_rare_value_and_no_extreme(person):
    frame = PEOPLE.copy()
    frame.loc[: 29 if person else 8, ["town", "bmi"]] = "Tinyville", 98.7
    frame.loc[:29, "id"] = "p0"
    asked = {"mean": "bmi", "share": ["town", "bmi"], "by": "town", "regress": "pressure", "on": "town"}
    result = compare(frame, frame.assign(pressure=0), quasi_identifiers=QIS, person=person, **asked)
    assert "Tinyville" in str(result.blocks())
    blocks = comparison_blocks(result.release(), report=True)
    text = "".join(block.figure.to_json() if isinstance(block, Chart) else str(block) for block in blocks)
    assert "Mean of bmi, where town is A" in text and result.release().sentence in text
    assert "Tinyville" not in text and "98.7" not in text


@pytest.mark.slow
def test_a_report_leaves_out_an_intercept_that_is_the_mean_of_a_few_people():
    frame = PEOPLE.assign(town=PEOPLE.town.mask(PEOPLE.index < 3, "0 Tinyville"))
    assert compare(frame, frame, regress="pressure", on="town").release().publishable_estimates == ()


def test_a_result_comes_back_whole_from_its_json_and_shows_itself_in_a_notebook():
    result = compare(PEOPLE, {"<b>": SPOILT.assign(sex="*")}, mean="pressure", by="sex")
    assert restore(ComparisonResult, json.loads(result.to_json())) == result
    assert "Release: &lt;b&gt;" in result._repr_html_() and "<td>Cannot be had</td>" in result._repr_html_()


@pytest.mark.parametrize(
    "cells",
    [
        {"a": [1]},
        {"a": ["x", "y"], "b": ["", ""]},
        {"a": [5] * 40, "b": ["x"] * 40},
        {"a": pd.date_range("2020-01-01", periods=40).astype(str), "b": [n * n % 7 for n in range(40)]},
        {"a": [0.0] * 199 + [1e9], "b": [n % 3 for n in range(200)], "c": [2 * (n % 3) for n in range(200)]},
    ],
)
def test_odd_tables_compare_cleanly_with_themselves(cells):
    frame = pd.DataFrame(cells)
    result = compare(frame, frame)
    assert set(result.column_table().change) == {"unchanged"}
    assert set(result.table().status) <= {"holds", "undefined"}
    assert json.loads(result.to_json()) == result.to_dict()


def test_progress_can_cancel():
    def stop(share, doing):
        if "regression" in doing:
            raise Cancelled

    with pytest.raises(Cancelled):
        compare(PEOPLE, SPOILT, regress="ill", on="age", progress=stop)
