import json

import numpy as np
import pandas as pd
import pytest

import utility_core
from tests.dashboard import loaded, run
from tests.fidelity.tables import compared, estimates, shuffled, survey
from utility_core.errors import InputError
from utility_core.reports.report import state_report
from utility_core.studies.study import read_study, study_bytes
from utility_core.workspace.requests.compare import CompareRequest

ROLES = {"quasi_identifiers": ("age", "sex")}
STAY = "stay=discharged - admitted"


def nights(frame):
    return (pd.to_datetime(frame["discharged"]) - pd.to_datetime(frame["admitted"])).dt.days


@pytest.fixture
def spoilt(stays):
    return stays.assign(discharged=shuffled(stays["discharged"]), age=stays["age"].mask(stays.index < 3, 200))


@pytest.mark.slow
def test_the_command_counts_the_rows_that_break_each_constraint(stays, spoilt, run_cli, tmp_path):
    stays.to_csv(original := tmp_path / "stays.csv", index=False)
    spoilt.to_csv(release := tmp_path / "spoilt.csv", index=False)
    fields = [{"name": "age", "type": "integer", "constraints": {"minimum": 0, "maximum": 99}}]
    (codebook := tmp_path / "codebook.json").write_text(json.dumps({"fields": fields}))
    flags = "--codebook", codebook, "--constraint", "drugs < 3900", "--derive", "long=births in (2, 3)"
    (found,) = json.loads(run_cli("compare", original, release, *flags, "--json")[1])["releases"]
    counts = {
        c["text"]: (c["source"], c["original_violations"], c["violations"]) for c in found["constraints"]
    }
    early, dear = nights(spoilt) < 0, stays["drugs"] >= 3900
    assert counts["discharged >= admitted"] == ("found", 0, early.sum())
    assert counts["drugs < 3900"] == ("declared", dear.sum(), dear.sum())
    assert (counts["age <= 99"], "age >= 0" in counts) == (("declared", 0, 3), False)
    assert found["impossible_rows"] == (early | dear | (spoilt["age"] == 200)).sum()
    assert found["estimates"][0]["original"]["estimate"] == pytest.approx(
        (stays["births"].dropna() > 1).mean()
    )


def test_anonymize_counts_them_too(stays):
    made = utility_core.anonymize(stays, method="noise", quasi_identifiers=["board"])
    table = made.table
    wrong = ~np.isclose(table["total"], table["board"] + table["drugs"] + table["other costs"], rtol=1e-12)
    assert made.to_dict()["impossible_rows"] == wrong.sum() > 700


@pytest.mark.slow
def test_a_study_keeps_the_settings_and_the_report_hides_rare_values(stays, spoilt):
    stays.loc[stays["sex"] == "m", "town"] = np.where(
        np.arange((stays["sex"] == "m").sum()) < 3, "Wee Hamlet", "Big"
    )
    stays["mayor"] = np.where(stays["town"].isin(["Wee Hamlet", "Big", "town 1"]), "", "someone")
    workspace = loaded(stays, {"spoilt": spoilt}, **ROLES, constraints=("age < 150",))
    run(workspace, CompareRequest, mean=("stay",), derive=(STAY,), strata="region", details=True)
    opened = read_study(study_bytes(workspace.state), "study")
    document = workspace.state.current(CompareRequest).to_dict()
    assert opened.state.current(CompareRequest).to_dict() == document
    assert any("Wee Hamlet" in one["text"] for one in document["releases"][0]["constraints"])
    html = state_report(opened.state, opened.reader).html
    assert "age &lt; 150" in html and "Mean of stay" in html and "Wee Hamlet" not in html


@pytest.mark.slow
def test_a_derived_column_serves_any_estimate(stays, spoilt):
    derive = {"stay": "discharged - admitted", "long": "stay > 7"}
    found = estimates(
        stays, spoilt, **ROLES, derive=derive, mean="stay", by="long", regress="drugs", on="stay"
    )
    short = found["Mean of stay, where long is 0"]
    assert short["original"]["estimate"] == pytest.approx(nights(stays)[nights(stays) <= 7].mean())
    assert short["release"]["estimate"] == pytest.approx(nights(spoilt)[nights(spoilt) <= 7].mean())
    slope = found["Regression of drugs: stay"]["original"]["estimate"]
    assert slope == pytest.approx(np.polyfit(nights(stays), stays["drugs"], 1)[0])


@pytest.mark.parametrize("form", ["{0}-{1}", "[{0}, {2})"])
def test_a_column_derived_from_ranges_has_their_mean(stays, form):
    ranges = stays.assign(age=[form.format(low, low + 9, low + 10) for low in stays["age"] // 10 * 10])
    found = estimates(stays, ranges, **ROLES, derive="next=age + 1", mean=["age", "next"], details=False)
    assert found["Mean of next"]["release"]["estimate"] == pytest.approx(
        found["Mean of age"]["release"]["estimate"] + 1
    )


def test_a_column_derived_from_an_absent_one_cannot_be_had(stays):
    found = estimates(stays, stays.drop(columns="admitted"), **ROLES, derive=STAY, details=False)
    assert found["Mean of stay"]["status"] == "unavailable"


@pytest.mark.parametrize(
    ("definition", "message"),
    [
        ("age + 1", "NAME=EXPRESSION"),
        ("age=age + 1", "already a column"),
        ("x=job * 2", "not numeric"),
        ("x=age / 0", "in no row"),
    ],
)
def test_a_bad_definition_is_refused(stays, definition, message):
    with pytest.raises(InputError, match=message):
        compared(stays, stays, **ROLES, derive=definition)


@pytest.mark.parametrize("seed", [0, 5], ids=["paired", "unpaired"])
def test_filled_blanks_are_named(seed):
    people = survey().drop(columns="id")
    sparse = people.assign(bmi=people["bmi"].where(people.index % 10 == 0))
    found = compared(sparse, survey(seed=seed).drop(columns="id"), details=False)
    (column,) = (column for column in found["columns"] if "missing_shares" in column)
    assert "its blanks go from 90.0% to 0.0%" in column["detail"]
    assert "the share of blanks in 'bmi'" in found["sentence"]


@pytest.mark.parametrize("least", [55, 62, 69])
def test_a_range_across_a_derived_condition_is_spread_evenly_and_not_left_out(least):
    ages = np.repeat(np.arange(20, 80), 10)
    frame = pd.DataFrame({"age": ages, "sex": ["F", "M"] * 300})
    bands = frame.assign(age=[f"{low}-{low + 9}" for low in ages // 10 * 10])
    found = estimates(frame, bands, **ROLES, derive=f"old=age >= {least}", mean="old", details=False)
    assert found["Mean of old"]["release"]["estimate"] == pytest.approx((ages >= least).mean())


def test_a_set_across_a_derived_condition_is_shared_out_and_a_suppressed_cell_is_left_out():
    frame = pd.DataFrame({"age": range(120), "sex": ["F", "M"] * 60, "job": ["a", "b", "c"] * 40})
    pooled = frame.assign(job=["{a, b}", "{a, b}", "c"] * 30 + ["*"] * 30)
    found = estimates(frame, pooled, **ROLES, derive="first=job == 'a'", mean="first", details=False)
    assert found["Mean of first"]["release"]["estimate"] == pytest.approx(1 / 3)


def test_an_open_range_meets_a_derived_condition_by_the_end_that_it_states():
    frame = pd.DataFrame({"age": np.arange(20, 120), "sex": ["F", "M"] * 50})
    capped = frame.assign(age=[age if age < 80 else "80+" for age in frame["age"]])
    found = estimates(frame, capped, **ROLES, derive="old=age >= 90", mean="old", details=False)
    assert found["Mean of old"]["release"]["estimate"] == 0


@pytest.mark.parametrize(("joined", "share"), [("and", 0.25), ("or", 0.75)])
def test_a_row_with_a_hidden_cell_is_left_out_though_the_rest_of_its_condition_settles_it(joined, share):
    frame = pd.DataFrame({"age": [30, 30, 70, 70] * 50, "sex": ["F", "M"] * 100, "job": range(200)})
    derive = f"some=age >= 55 {joined} sex == 'F'"
    for blank in ("*", ""):
        hidden = frame.assign(age=frame["age"].astype(str).mask(frame.index < 80, blank))
        found = estimates(frame, hidden, **ROLES, derive=derive, mean="some", details=False)
        assert found["Mean of some"]["release"]["estimate"] == pytest.approx(share)
    found = estimates(frame, frame.assign(age="*"), **ROLES, derive=derive, mean="some", details=False)
    assert found["Mean of some"]["status"] == "unavailable"


def test_a_derived_condition_within_a_pooled_name_cannot_be_had_but_one_outside_it_can():
    frame = pd.DataFrame({"age": range(120), "sex": ["F", "M"] * 60, "job": ["a", "b", "c"] * 40})
    pooled, derive = frame.assign(job=["Other", "Other", "c"] * 40), ["a=job == 'a'", "c=job == 'c'"]
    found = estimates(frame, pooled, **ROLES, derive=derive, mean=["a", "c"], details=False)
    assert found["Mean of a"]["status"] == "unavailable"
    assert found["Mean of c"]["release"]["estimate"] == pytest.approx(1 / 3)


def test_a_few_pooled_rows_leave_a_derived_condition_usable():
    frame = pd.DataFrame(
        {"age": range(400), "sex": ["F", "M"] * 200, "job": ["a", "b"] * 198 + ["c", "d"] * 2}
    )
    pooled = frame.assign(job=frame["job"].replace({"c": "Other", "d": "Other"}))
    found = estimates(frame, pooled, **ROLES, derive="some=job in ('a', 'c')", mean="some", details=False)
    assert found["Mean of some"]["release"]["estimate"] == pytest.approx(0.5)
