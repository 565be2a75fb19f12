import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.linear_model import LogisticRegression

from tests.fidelity.tables import REGIONS, banded, compared, estimates, released, reordered, shuffled, survey
from utility_core import InputError, compare
from utility_core.fidelity.analysis import Analysis
from utility_core.fidelity.estimates import compare_estimates, overlap
from utility_core.measures.measure import Interval

PEOPLE = survey()
MODEL = {"regress": "pressure", "on": ["age", "sex", "bmi"]}
AGE, MEN, BMI = (f"Regression of pressure: {term}" for term in ("age", "sex M (against F)", "bmi"))


def figures(own, side="original"):
    return own[side]["estimate"], own[f"{side}_standard_error"]


@pytest.mark.slow
def test_an_unchanged_survey_gives_the_figures_of_r(shared):
    path = shared / "survey/nhanes_adults.csv.gz"
    asked = {"mean": "BMI", "share": "MaritalStatus", "by": "Gender", "on": ["Age", "Gender", "BMI"]}
    document = compare(path, path, sample_weight="WTINT2YR", regress="BPSysAve", **asked).to_dict()
    found = {own["name"]: own for own in document["releases"][0]["estimates"]}
    for name, expected in {
        "Mean of BMI": (28.744742, 0.081034),
        "Mean of BMI, where Gender is female": (28.852415,),
        "Mean of BMI, where Gender is male": (28.628419,),
        "Share of MaritalStatus: Separated": (0.023624624,),
        "Share of MaritalStatus: Married": (0.544601788,),
        "Regression of BPSysAve: intercept": (90.578854, 1.043423),
        "Regression of BPSysAve: Age": (0.405638, 0.010957),
        "Regression of BPSysAve: Gender male (against female)": (4.427714, 0.383642),
        "Regression of BPSysAve: BMI": (0.313749, 0.034030),
    }.items():
        assert figures(found[name])[: len(expected)] == pytest.approx(expected, abs=5e-6), name
    assert all(own["release"] == own["original"] and own["overlap"] == 1 for own in found.values())


def test_a_weighted_mean_by_hand():
    frame = pd.DataFrame({"age": [10, 20, 40], "weight": [1, 1, 2]})
    (mean,) = estimates(frame, frame, quasi_identifiers="age", mean="age", sample_weight="weight").values()
    influences = np.array([-17.5, -7.5, 2 * 12.5]) / 4
    assert figures(mean) == pytest.approx((27.5, np.sqrt(3 / 2 * influences @ influences)))


def test_a_weighted_line_by_hand():
    frame = pd.DataFrame({"x": [0, 0, 1, 1], "y": [1, 5, 6, 10], "weight": [3, 1, 1, 1]})
    found = estimates(frame, frame, quasi_identifiers="x", regress="y", on="x", sample_weight="weight")
    at_0, at_1 = (3 * -1 / 4) ** 2 + (3 / 4) ** 2, (-2 / 2) ** 2 + (2 / 2) ** 2
    expected = [(2, np.sqrt(4 / 3 * at_0)), (6, np.sqrt(4 / 3 * (at_0 + at_1)))]
    np.testing.assert_allclose([figures(own) for own in found.values()], expected)


def test_unweighted_intervals_are_students_and_wilsons():
    found = estimates(PEOPLE, PEOPLE, mean="bmi", share="ill")
    mean, share = found["Mean of bmi"]["original"], found["Share of ill: yes"]["original"]
    assert (mean["low"], mean["high"]) == pytest.approx(
        stats.ttest_1samp(PEOPLE.bmi, 0).confidence_interval()
    )
    wilson = stats.binomtest((PEOPLE.ill == "yes").sum(), len(PEOPLE)).proportion_ci(method="wilson")
    assert (share["low"], share["high"]) == pytest.approx(wilson, abs=2e-4)


def test_logistic_coefficients_equal_scikit_learns_and_their_errors_the_sandwich():
    found = estimates(PEOPLE, PEOPLE, regress="ill", on=["age", "sex"], sample_weight="weight")
    x, y, w = (
        np.c_[np.ones(600), PEOPLE.age, PEOPLE.sex == "M"],
        PEOPLE.ill == "yes",
        PEOPLE.weight.to_numpy(),
    )
    model = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-12, fit_intercept=False).fit(
        x, y, w
    )
    p = model.predict_proba(x)[:, 1]
    scores = (x.T * w * (y.to_numpy() - p)).T @ np.linalg.inv((x.T * w * p * (1 - p)) @ x)
    expected = np.c_[model.coef_[0], np.sqrt(600 / 599 * (scores**2).sum(axis=0))]
    np.testing.assert_allclose([figures(own) for own in found.values()], expected, rtol=1e-6)


@pytest.mark.slow
@pytest.mark.parametrize("key", ["person", "household"])
def test_repeating_every_person_makes_nothing_surer(key):
    thrice = pd.concat([PEOPLE] * 3, ignore_index=True)
    once = estimates(PEOPLE, PEOPLE, mean="bmi", by="sex", **MODEL)
    for release in (thrice, reordered(thrice).drop(columns="id")):
        for name, own in estimates(thrice, release, mean="bmi", by="sex", **MODEL, **{key: "id"}).items():
            assert figures(own) == pytest.approx(figures(once[name]))
            assert figures(own, "release") == pytest.approx(figures(own))


@pytest.mark.parametrize(
    ("other", "expected"), [((0, 4), 1), ((2, 6), 0.5), ((1, 2), 0.625), ((4, 9), 0), ((7, 9), 0)]
)
def test_overlap_is_the_mean_share_of_each_interval(other, expected):
    assert overlap(Interval(2, 0, 4), Interval(sum(other) / 2, *other)) == expected


def test_flips_of_sign_and_significance_are_said_plainly():
    release = PEOPLE.assign(bmi=shuffled(PEOPLE.bmi), sex=PEOPLE.sex.map({"F": "M", "M": "F"}))
    found = estimates(PEOPLE, release, **MODEL)
    assert (found[MEN]["status"], found[BMI]["status"]) == ("sign_flipped", "significance_lost")
    assert "flips its sign" in found[MEN]["sentence"] and "no longer significant" in found[BMI]["sentence"]
    invented = estimates(
        PEOPLE, PEOPLE.assign(bmi=PEOPLE.bmi + 3 * (PEOPLE.sex == "M")), mean="bmi", by="sex"
    )
    assert invented["Mean of bmi, sex M minus F"]["status"] == "significance_gained"


@pytest.mark.parametrize(
    "release", [PEOPLE.assign(sex="*"), PEOPLE.assign(sex="{F, M}"), PEOPLE.drop(columns="sex")]
)
def test_men_against_women_cannot_be_had_where_sex_is_blank(release):
    found = estimates(PEOPLE, release, mean="bmi", share="sex", by="sex", **MODEL)
    assert [name for name, own in found.items() if own["release"]] == ["Mean of bmi", AGE, BMI]
    assert found[MEN]["release_reason"] == found[MEN]["overlap_reason"] == "'sex' is blank or absent"
    assert found[AGE]["note"] == "The release's regression has to do without 'sex'."


def test_pooled_categories_give_no_figure_but_keep_their_rows_in_the_model():
    release = PEOPLE.assign(town=PEOPLE.town.replace({"C": "South", "D": "South"}))
    found = estimates(PEOPLE, release, share="town", regress="pressure", on=["town", "age"])
    lost = [name.split(": ")[1] for name, own in found.items() if own["status"] == "unavailable"]
    assert lost == ["C", "D", "town C (against A)", "town D (against A)"]
    x = np.c_[np.ones(600), PEOPLE.age, release.town == "B", release.town == "South"]
    assert found[AGE]["release"]["estimate"] == pytest.approx(np.linalg.lstsq(x, PEOPLE.pressure)[0][1])
    regions = estimates(PEOPLE, PEOPLE.assign(town=PEOPLE.town.map(REGIONS)), mean="bmi", by="town")
    assert [own["status"] for own in regions.values()] == ["holds"] + ["unavailable"] * 7


def test_the_release_is_weighted_by_its_own_weights():
    for release in (PEOPLE.assign(weight=1), PEOPLE.drop(columns="weight")):
        document = compared(PEOPLE, release, mean="bmi", sample_weight="weight")
        (mean,) = document["estimates"]
        assert mean["original"]["estimate"] == pytest.approx(np.average(PEOPLE.bmi, weights=PEOPLE.weight))
        assert mean["release"]["estimate"] == pytest.approx(PEOPLE.bmi.mean())
        assert "'weight'" in document["notes"][0]


@pytest.mark.slow
@pytest.mark.parametrize(
    "release",
    [
        PEOPLE.assign(age=banded(PEOPLE.age, 20)),
        PEOPLE.assign(age=PEOPLE.groupby(PEOPLE.age // 30).age.transform("mean")),
        survey(6000, seed=3).drop(columns="id"),
        pd.concat([PEOPLE] * 5, ignore_index=True),
    ],
    ids=["ranges", "group means", "many synthetic rows", "repeated"],
)
def test_no_estimate_looks_surer_than_the_originals(release):
    for own in estimates(PEOPLE, release, mean="age", **MODEL).values():
        assert own["release_standard_error"] >= own["original_standard_error"]


def test_the_doubt_from_ranges_does_not_vanish_with_more_rows():
    many = survey(20_000)
    (mean,) = estimates(many, many.assign(age=banded(many.age, 20)), mean="age").values()
    assert mean["release"]["low"] < many.age.mean() < mean["release"]["high"]
    assert abs(mean["release"]["estimate"] - many.age.mean()) > 2 * mean["original_standard_error"]
    assert not mean["holds"]


def test_what_the_data_cannot_settle_is_undefined_and_not_a_number():
    frame = PEOPLE.assign(months=12 * PEOPLE.age, ill=PEOPLE.ill.mask(PEOPLE.town == "D", "no"))
    found = estimates(frame, frame, regress="ill", on=["age", "months", "town", "bmi"])
    undefined = {
        name.split(": ")[1]: own["original_reason"] for name, own in found.items() if not own["original"]
    }
    assert list(undefined) == ["age", "months", "town D (against A)"]
    assert "follows from" in undefined["age"] and "separate" in undefined["town D (against A)"]
    assert {own["holds"] for own in found.values()} == {True, None}


def test_large_offsets_and_units_do_not_disturb_a_fit():
    frame = PEOPLE.assign(age=PEOPLE.age * 1e6 + 1e12, bmi=PEOPLE.bmi / 1e6)
    plain, scaled = estimates(PEOPLE, PEOPLE, **MODEL), estimates(frame, frame, **MODEL)
    assert np.array(figures(scaled[AGE])) * 1e6 == pytest.approx(figures(plain[AGE]))
    assert np.array(figures(scaled[BMI])) / 1e6 == pytest.approx(figures(plain[BMI]))


def test_many_numbers_are_grouped_in_round_bands():
    found = estimates(PEOPLE, PEOPLE, mean="bmi", by="age")
    young = found["Mean of bmi, where age is under 30"]["original"]["estimate"]
    assert young == pytest.approx(PEOPLE.bmi[PEOPLE.age < 30].mean())


def test_dates_are_grouped_in_whole_years():
    frame = PEOPLE.assign(born=(np.datetime64("1950-03-01") + 24 * PEOPLE.index.to_numpy()).astype(str))
    name, first = next(iter(estimates(frame, frame, share="born").items()))
    assert name == "Share of born: before 1960"
    assert first["original"]["estimate"] == pytest.approx((frame.born < "1960").mean())


@pytest.mark.parametrize(
    ("asked", "parameter", "words"),
    [
        ({"mean": "sex"}, "mean", "holds no numbers"),
        ({"mean": "agee"}, "mean", "Did you mean 'age'"),
        ({"share": "id"}, "share", "600 categories"),
        ({"by": "sex"}, "mean", "need a mean or a share"),
        ({"mean": "age", "by": ["sex", "town"]}, "by", "one column"),
        ({"regress": "age"}, "on", "no predictor"),
        ({"on": "age"}, "regress", "no outcome"),
        ({"regress": "town", "on": "age"}, "regress", "cannot be the outcome"),
        ({"regress": "age", "on": "age"}, "on", "cannot predict itself"),
        ({"regress": "age", "on": "np.log(bmi)"}, "on", "has no column"),
    ],
)
def test_an_impossible_choice_names_its_argument(asked, parameter, words):
    with pytest.raises(InputError, match=words) as refused:
        compare_estimates(released(PEOPLE, PEOPLE), Analysis.of(**asked))
    assert parameter in refused.value.parameters


@pytest.mark.slow
@pytest.mark.parametrize("cap", ["150+", ">=150", "> 150", "150 or more", "[150, inf)", "[150, 9999]"])
def test_no_estimate_depends_on_an_extreme_that_the_release_hides(cap):
    release = PEOPLE.assign(pressure=PEOPLE.pressure.astype(str).mask(PEOPLE.pressure >= 150, cap))
    extreme = PEOPLE.assign(pressure=PEOPLE.pressure.mask(PEOPLE.pressure == PEOPLE.pressure.max(), 9000))
    asked = {"mean": "pressure", "share": "pressure", "by": "sex", "regress": "bmi", "on": "pressure"}
    one, other = (
        [e.release and e.release.estimate for e in compare(frame, release, **asked).release().estimates]
        for frame in (PEOPLE, extreme)
    )
    assert one == pytest.approx(other)


@pytest.mark.slow
@pytest.mark.parametrize(("low", "high", "bound"), [(0, 150, "lower"), (120, 999, "upper"), (120, 150, None)])
def test_an_open_range_counts_at_its_cap_which_makes_the_mean_a_bound(low, high, bound):
    cells = PEOPLE.pressure.astype(str).mask(PEOPLE.pressure >= high, f"{high}+")
    release = PEOPLE.assign(pressure=cells.mask(PEOPLE.pressure <= low, f"<={low}"))
    result = compare(PEOPLE, release, mean="pressure", regress="pressure", on="age").release()
    mean, _, slope = result.estimates
    capped = PEOPLE.pressure.clip(low, high)
    assert mean.release.estimate == pytest.approx(capped.mean())
    assert slope.release.estimate == pytest.approx(stats.linregress(PEOPLE.age, capped).slope)
    assert (mean.bound, slope.bound) == (bound, None)
    assert (f"{bound} bound" in mean.sentence) == bool(bound) and "open range" in result.notes[0]
