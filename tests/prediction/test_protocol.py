import json

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.calibration import calibration_curve

from tests.samples import QI, evaluate, generalised, midpoints, people, plain_predictions
from utility_core import InputError

MODELS = ("logistic_regression", "naive_bayes", "random_forest")
QUICK = {"logistic_regression": {"C": 1.0}, "naive_bayes": {}, "random_forest": {"n_estimators": 15}}


def assert_scores(scores, y, probabilities):
    classes = sorted(set(y))
    predicted = np.array(classes)[probabilities.argmax(axis=1)]
    assert scores.accuracy == pytest.approx(metrics.accuracy_score(y, predicted))
    assert scores.confusion.to_numpy().tolist() == metrics.confusion_matrix(y, predicted).tolist()
    for name, chance in zip(classes, probabilities.T, strict=True):
        own, member = scores.per_class[name], y == name
        assert own.auc == pytest.approx(metrics.roc_auc_score(member, chance), abs=1e-9)
        assert own.brier == pytest.approx(metrics.brier_score_loss(member, chance), abs=1e-9)
        assert own.sensitivity == pytest.approx(metrics.recall_score(member, predicted == name))
        assert own.specificity == pytest.approx(metrics.recall_score(~member, predicted != name))
    assert scores.auc == pytest.approx(np.mean([own.auc for own in scores.per_class.values()]))
    assert scores.brier == pytest.approx(((probabilities - pd.get_dummies(y).to_numpy()) ** 2).mean())


@pytest.mark.slow
@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("classes", [2, 4])
def test_the_reference_engine_is_the_protocol_in_plain_scikit_learn(model, classes):
    original = people(400, classes, holes=True)
    result = evaluate(original, generalised(original), [model], QUICK[model], engine="reference")
    own, shown, y = result.releases[0].classifiers[model], original.town != "f", original.y
    before, real = original[QI].astype({"sex": object, "town": object}), midpoints(original)
    after, real["town"] = real.where(shown), real.town.where(shown)
    assert own.engine == "reference"
    assert_scores(own.input, y, plain_predictions(model, before, y, **QUICK[model]))
    assert_scores(own.output, y, plain_predictions(model, after, y, usable=shown, **QUICK[model]))
    assert_scores(own.real, y, plain_predictions(model, after, y, real, shown, **QUICK[model]))
    baseline = result.baseline.accuracy
    assert own.relative_accuracy == pytest.approx(
        (own.output.accuracy - baseline) / (own.input.accuracy - baseline)
    )
    assert own.brier_skill_score == pytest.approx(1 - own.output.brier / own.input.brier)


def test_the_curves_are_scikit_learns():
    original = people()
    own = evaluate(original, original).releases[0].classifiers["naive_bayes"].input.per_class["c1"]
    member, chance = original.y == "c1", plain_predictions("naive_bayes", original[QI], original.y)[:, 1]
    fpr, tpr, _ = metrics.roc_curve(member, chance)
    assert len(own.roc) == 100
    assert own.roc.iloc[[0, -1], :2].to_numpy().tolist() == [[0, 0], [1, 1]]
    assert np.interp(own.roc.fpr + own.roc.tpr, fpr + tpr, tpr) == pytest.approx(own.roc.tpr.to_numpy())
    for point in own.precision_recall.itertuples():
        flagged = chance >= point.threshold - 1e-12
        assert point.precision == pytest.approx(member[flagged].mean())
        assert flagged[member].mean() >= point.recall - 1e-12
    observed, predicted = calibration_curve(member, chance, n_bins=10)
    assert own.calibration[["observed", "predicted"]].to_numpy() == pytest.approx(np.c_[observed, predicted])


@pytest.mark.parametrize("engine", ["fast", pytest.param("reference", marks=pytest.mark.slow)])
def test_a_table_against_itself_loses_exactly_nothing(engine):
    original = people(300, 3, holes=True)
    original.loc[:9, QI] = None
    original.loc[10:12, "y"] = None
    quick = {model: {"params": params} for model, params in QUICK.items()}
    result = evaluate(original, original.copy(), MODELS, engine=engine, classifiers=quick)
    assert (result.rows, result.releases[0].suppressed_rows) == (297, 0)
    assert any("3 row(s)" in warning and "no target" in warning for warning in result.warnings)
    for own in result.releases[0].classifiers.values():
        assert (own.relative_accuracy, own.brier_skill_score) == (1, 0)
        assert {value for interval in own.differences.values() for value in vars(interval).values()} == {0}
    assert result.releases[0].verdict(1.0).status == "kept"


def test_the_order_of_the_quasi_identifiers_changes_nothing():
    first, second = (
        evaluate(people(), generalised(people()), MODELS, qi=qi).table() for qi in (QI, QI[::-1])
    )
    assert first.equals(second)


def test_a_dropped_row_is_a_suppressed_row():
    original = people()
    release = generalised(original)
    blanked, dropped = evaluate(original, [release, release[release.sex != "*"]]).releases
    assert blanked.suppressed_rows == dropped.suppressed_rows == (original.town == "f").sum()
    assert blanked.classifiers["naive_bayes"].output.brier == dropped.classifiers["naive_bayes"].output.brier


def test_a_hidden_target_is_left_out_of_training_and_graded_on_the_original():
    original = people()
    shown = original.index % 3 > 0
    own = (
        evaluate(original, original.assign(y=original.y.where(shown, "*")))
        .releases[0]
        .classifiers["naive_bayes"]
    )
    assert_scores(
        own.output, original.y, plain_predictions("naive_bayes", original[QI], original.y, usable=shown)
    )


def test_a_fully_suppressed_release_is_the_baseline_with_a_warning():
    original = people()
    result = evaluate(original, original.assign(**dict.fromkeys(QI, "*")), MODELS)
    assert any("fully suppressed" in warning for warning in result.warnings)
    assert result.releases[0].verdict().status == "lost"
    for own in result.releases[0].classifiers.values():
        assert (own.output.brier, own.relative_accuracy) == (pytest.approx(result.baseline.brier), 0)


def test_a_class_rarer_than_the_folds_gets_an_answer_with_a_warning():
    original = people()
    original.loc[0, "y"] = "lone"
    result = evaluate(original, generalised(original), MODELS)
    assert any("'lone' has fewer than 10 rows" in warning for warning in result.warnings)
    assert json.loads(result.to_json())["classes"] == ["c0", "c1", "lone"]


def test_the_verdict_rests_on_the_classes_that_are_large_enough():
    original = people()
    original.loc[:1, "y"] = "lone"
    release = evaluate(original, generalised(original)).releases[0]
    own = release.classifiers["naive_bayes"]
    before, after = ((s.per_class["c0"].auc + s.per_class["c1"].auc) / 2 for s in (own.input, own.output))
    assert release.verdict().gain_kept.estimate == pytest.approx((after - 0.5) / (before - 0.5))
    assert release.verdict().gain_kept.high - release.verdict().gain_kept.low < 0.2
    assert own.input.auc == pytest.approx((2 * before + own.input.per_class["lone"].auc) / 3)


def test_two_rows_in_one_of_two_classes_give_no_verdict():
    original = people().assign(y=lambda frame: frame.index < 2)
    verdict = evaluate(original, generalised(original)).releases[0].verdict()
    assert (verdict.status, verdict.gain_kept) == ("cannot tell", None)


def test_an_undefined_ratio_is_null_with_its_reason():
    original = people().assign(age=30, sex="F", town="a")
    document = evaluate(original, original).to_dict()["releases"][0]
    assert document["classifiers"]["naive_bayes"]["relative_accuracy"] is None
    assert "baseline" in document["classifiers"]["naive_bayes"]["relative_accuracy_reason"]
    assert document["verdict"]["status"] == "nothing to lose"


@pytest.mark.parametrize("strategy", ["most_frequent", "stratified", "uniform"])
def test_the_baseline_takes_other_strategies(strategy):
    original = people(2000)
    baseline = evaluate(
        original, original, [], classifiers={"zero_r": {"params": {"strategy": strategy}}}
    ).baseline
    assert baseline.brier == pytest.approx(
        {"most_frequent": 0.3, "stratified": 0.42, "uniform": 0.25}[strategy], abs=0.03
    )


@pytest.mark.slow
def test_a_column_with_50000_values_is_evaluated():
    original = people(60_000).assign(town=lambda f: "t" + (f.index % 50_000).astype(str))
    quick = {"random_forest": {"params": {"n_estimators": 3}}, "logistic_regression": {"params": {"C": 1.0}}}
    result = evaluate(original, original, MODELS, n_folds=2, classifiers=quick)
    assert all(
        own.input.auc > 0.75 and own.input.converged for own in result.releases[0].classifiers.values()
    )


@pytest.mark.parametrize(
    ("change", "qi", "message"),
    [
        ({}, ["agee"], "no column 'agee'. Did you mean 'age'"),
        ({}, ["age", "y"], "'y' is also a quasi-identifier"),
        ({}, [], "No quasi-identifier"),
        ({"y": "same"}, QI, "only the class 'same'"),
    ],
)
def test_bad_roles_are_named_with_a_remedy(change, qi, message):
    original = people().assign(**change)
    with pytest.raises(InputError, match=message):
        evaluate(original, original, qi=qi)


@pytest.mark.parametrize("odd", ["3+", "1-3", "1.0", "other"])
def test_a_class_among_numbers_is_its_label(odd):
    original = people().replace({"c0": "1", "c1": "2"})
    original.loc[:9, "y"] = odd
    result = evaluate(original, original)
    assert set(result.classes) == {"1", "2", odd}
    assert ["a class of 'y'" in warning for warning in result.warnings] == [True] * odd.isalpha()
    assert result.releases[0].classifiers["naive_bayes"].brier_skill_score == 0


def test_true_and_false_may_be_released_as_1_and_0():
    flags = people().assign(y=lambda frame: frame.y == "c1")
    numbers = flags.assign(y=flags.y * 1)
    for pair in ((flags, numbers), (numbers, flags)):
        assert evaluate(*pair).releases[0].classifiers["naive_bayes"].brier_skill_score == 0
