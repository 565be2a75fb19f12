import json

import numpy as np
import pandas as pd
import pytest

from tests.fidelity.tables import estimates, survey
from utility_core.errors import InputError

PEOPLE = survey().assign(stratum=np.arange(600) % 5, unit=np.arange(600) // 200)
PEOPLE["bmi"] += PEOPLE["unit"] * PEOPLE["stratum"] / 2
DESIGN = {"strata": "stratum", "cluster": "unit", "sample_weight": "weight", "details": False}


def textbook(scores):
    """The covariance of the totals of `scores`, one row for each of PEOPLE."""
    totals = pd.DataFrame(scores).groupby([PEOPLE["stratum"], PEOPLE["unit"]]).sum()
    return sum(len(part) * np.atleast_2d(np.cov(part.T)) for _, part in totals.groupby(level=0))


def test_a_groups_mean_counts_the_clusters_in_which_it_has_nobody():
    frame = PEOPLE.assign(sex=np.where((PEOPLE["unit"] == 0) & (PEOPLE["stratum"] < 2), "M", PEOPLE["sex"]))
    weight = frame["weight"] * (frame["sex"] == "F")
    scores = weight * (frame["bmi"] - np.average(frame["bmi"], weights=weight)) / weight.sum()
    found = estimates(frame, frame, mean="bmi", by="sex", **DESIGN)["Mean of bmi, where sex is F"]
    assert found["original_standard_error"] == pytest.approx(np.sqrt(textbook(scores)[0, 0]))


def test_a_coefficient_has_the_sandwich_error_and_the_designs_freedom():
    x, y, weight = np.c_[np.ones(600), PEOPLE["age"]], PEOPLE["bmi"].to_numpy(), PEOPLE["weight"].to_numpy()
    bread = np.linalg.inv(x.T * weight @ x)
    scores = x * (weight * (y - x @ bread @ (x.T * weight) @ y))[:, None]
    error = np.sqrt((bread @ textbook(scores) @ bread)[1, 1])
    found = estimates(PEOPLE, PEOPLE, regress="bmi", on="age", **DESIGN)["Regression of bmi: age"]
    assert (found["original_standard_error"], found["release_standard_error"]) == pytest.approx(
        (error, error)
    )
    # 15 clusters, 5 strata and a slope leave 9 degrees of freedom.
    assert found["original"]["high"] - found["original"]["estimate"] == pytest.approx(2.262157 * error)


def test_a_release_without_the_design_columns_still_has_the_designs_error():
    found = estimates(PEOPLE, PEOPLE.drop(columns=["stratum", "unit"]), mean="bmi", **DESIGN)["Mean of bmi"]
    assert found["release_standard_error"] == pytest.approx(found["original_standard_error"])


@pytest.mark.parametrize(
    ("changes", "message"),
    [({"unit": 1}, "single cluster"), ({"stratum": PEOPLE["stratum"].mask(PEOPLE.index == 6)}, "data row 7")],
)
def test_a_design_that_gives_no_variance_is_refused(changes, message):
    with pytest.raises(InputError, match=message):
        estimates(PEOPLE.assign(**changes), PEOPLE, mean="bmi", **DESIGN)


@pytest.mark.slow
def test_mean_bmi_in_nhanes_has_the_error_of_rs_survey(shared, run_cli):
    path = shared / "survey" / "nhanes_adults.csv.gz"
    flags = ["--mean", "BMI", "--sample-weight", "WTINT2YR", "--json"]
    flags += ["--strata", "SDMVSTRA", "--cluster", "SDMVPSU"]
    (found,) = json.loads(run_cli("compare", path, path, *flags)[1])["releases"][0]["estimates"]
    assert found["original_standard_error"] == pytest.approx(0.123335, abs=5e-7)
