"""`evaluate(..., models=...)`: a user's own estimators, against plain scikit-learn."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.cluster import KMeans
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression, Ridge, RidgeClassifier
from sklearn.metrics import r2_score, roc_auc_score
from sklearn.model_selection import KFold, StratifiedKFold, cross_val_predict
from sklearn.multiclass import OutputCodeClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler

import utility_core
from tests.samples import QI, generalised, midpoints, people
from utility_core import InputError
from utility_core.prediction.models import MODELS

ORIGINAL = people(600)
RELEASE = generalised(ORIGINAL, 40)
FOLDS = StratifiedKFold(4, shuffle=True, random_state=42)
MEMBER = ORIGINAL.y == "c1"


def by_name(estimator, unknown="ignore"):
    text = OneHotEncoder(handle_unknown=unknown, sparse_output=False)
    return make_pipeline(
        make_column_transformer((StandardScaler(), ["age"]), (text, ["sex", "town"])), estimator
    )


def evaluate(model, original=ORIGINAL, release=RELEASE, beside=(), qi=QI, **roles):
    config = {"n_folds": 4, "active_models": list(beside)}
    roles = {"target": "y", "quasi_identifiers": qi} | roles
    return utility_core.evaluate(original, release, config=config, models={"mine": model}, **roles)


def mine(*arguments, **options):
    return evaluate(*arguments, **options).releases[0].classifiers["mine"]


def plain(model, method="predict_proba", qi=QI, **options):
    return cross_val_predict(model, ORIGINAL[qi], ORIGINAL.y, cv=FOLDS, method=method, **options)


def predicted(scored):
    return scored.values[scored.rows.slot]


def test_a_pipeline_gives_the_predictions_of_cross_val_predict_and_is_left_unfitted():
    model = by_name(LogisticRegression(class_weight={"c0": 1, "c1": 3}))
    numbered = by_name(LogisticRegression(class_weight={0: 1, 1: 3}))  # cross_val_predict numbers the classes
    assert predicted(mine(model).scored_input) == pytest.approx(plain(numbered))
    assert not hasattr(model[-1], "coef_") and "mine" not in MODELS


def test_suppressed_rows_are_not_trained_on_and_are_filled_in_for_a_model_that_takes_no_nan():
    shown, cells = (ORIGINAL.town != "f").to_numpy(), midpoints(ORIGINAL, 40)
    expected = np.zeros((600, 2))
    for train, test in FOLDS.split(cells, ORIGINAL.y):
        seen = cells.iloc[train[shown[train]]]
        fill = {"age": seen.age.mean(), "sex": seen.sex.mode()[0], "town": seen.town.mode()[0]}
        model = by_name(LogisticRegression()).fit(seen, ORIGINAL.y[seen.index])
        expected[test] = model.predict_proba(cells.where(pd.Series(shown)).iloc[test].fillna(fill))
    result = mine(by_name(LogisticRegression()))
    assert predicted(result.scored_output) == pytest.approx(expected)
    assert result.real.auc > 0.6


def test_a_class_and_a_lambda_from_a_notebook_get_names_labels_and_nan():
    frames = []

    class Recording(ClassifierMixin, BaseEstimator):
        def fit(self, x, y):
            self.classes_ = np.unique(y)[::-1]
            return self

        def predict_proba(self, x):
            frames.append(x)
            return np.c_[x.older, 1 - x.older]

    older = FunctionTransformer(lambda x: x.assign(older=(x.age > 50) * 1.0))
    result = mine(make_pipeline(older, Recording()))
    seen = pd.concat(frames)
    assert result.input.auc == pytest.approx(roc_auc_score(MEMBER, ORIGINAL.age > 50))
    assert list(seen.columns) == [*QI, "older"] and seen.age.dtype == float and seen.age.isna().any()
    assert set(seen.town.dropna()) == set(ORIGINAL.town)


@pytest.mark.slow
def test_a_bare_estimator_is_given_encoded_columns_only_where_there_is_text():
    model = LogisticRegression(C=0.01)
    assert predicted(mine(model).scored_input) == pytest.approx(plain(by_name(model)))
    assert predicted(mine(model, qi=["age"]).scored_input) == pytest.approx(plain(model, qi=["age"]))


def test_a_bare_estimator_does_not_take_codes_for_quantities():
    coded, model = (
        ORIGINAL.assign(sex=pd.factorize(ORIGINAL.sex)[0], town=ORIGINAL.town.map(ord)),
        LogisticRegression(),
    )
    result = mine(model, coded, coded, column_types={"sex": "categorical", "town": "categorical"})
    assert predicted(result.scored_input) == pytest.approx(plain(by_name(model)), abs=1e-6)


@pytest.mark.slow
def test_a_decision_function_ranks_as_it_does_in_scikit_learn():
    model = by_name(RidgeClassifier())
    result = evaluate(model)
    scores = result.releases[0].classifiers["mine"].input
    assert scores.auc == pytest.approx(roc_auc_score(MEMBER, plain(model, "decision_function")))
    assert scores.accuracy == pytest.approx((plain(model, "predict") == ORIGINAL.y).mean())
    assert any("gives no probabilities" in warning for warning in result.warnings)


@pytest.mark.slow
def test_a_regressor():
    frame = ORIGINAL.assign(y=ORIGINAL.age * 2.0 + np.random.default_rng(0).normal(0, 9, 600))
    expected = cross_val_predict(
        by_name(Ridge()), frame[QI], frame.y, cv=KFold(4, shuffle=True, random_state=42)
    )
    assert mine(by_name(Ridge()), frame, generalised(frame, 40)).input.r2 == pytest.approx(
        r2_score(frame.y, expected)
    )


def test_weights_reach_the_last_step_or_the_user_is_told():
    weight = 1 + np.arange(600) % 5
    frame, model = ORIGINAL.assign(w=weight), by_name(LogisticRegression())
    expected = plain(model, params={"logisticregression__sample_weight": weight / weight.mean()})
    assert predicted(mine(model, frame, frame, sample_weight="w").scored_input) == pytest.approx(expected)
    warnings = evaluate(KNeighborsClassifier(), frame, frame, sample_weight="w").warnings
    assert any("trained unweighted" in warning for warning in warnings)


def test_the_seed_repeats_a_run_and_two_estimators_share_no_predictions():
    models = {"a": RandomForestClassifier(5), "b": RandomForestClassifier(5), "c": RandomForestClassifier(6)}
    config = {"n_folds": 2, "active_models": []}
    found = utility_core.evaluate(
        ORIGINAL, RELEASE, target="y", quasi_identifiers=QI, config=config, models=models
    )
    a, b, c = (result.input.brier for result in found.releases[0].classifiers.values())
    assert a == b != c


@pytest.mark.slow
def test_it_stands_beside_the_others_in_tables_figures_json_verdict_and_report(tmp_path):
    result = evaluate(by_name(LogisticRegression()), beside=["naive_bayes"])
    assert result.models == ("naive_bayes", "mine") and "mine" in set(result.table().model)
    assert json.loads(result.to_json())["releases"][0]["classifiers"]["mine"]["engine"] == "custom"
    for figure in (result.kept_figure(), result.difference_figure(), result.roc_figure(model="all")):
        assert "mine" in figure.to_json()
    alone = evaluate(by_name(LogisticRegression()))
    assert "with 'mine', the best model" in alone.releases[0].verdict().sentence
    assert "mine" in alone._repr_html_()
    utility_core.report(alone, out=tmp_path / "report.html")
    assert "with &#39;mine&#39;, the best model" in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize(
    ("model", "words"),
    [
        (LogisticRegression, "is no estimator"),
        (Ridge(), "is a regressor, but 'y' makes a classification"),
        (KMeans(), "is a clusterer"),
        (OutputCodeClassifier(LogisticRegression()), "has no predict_proba or decision_function"),
        (LogisticRegression(C=-1), "'C' parameter"),
        (
            make_pipeline(make_column_transformer((StandardScaler(), ["agee"])), LogisticRegression()),
            "'age', ",
        ),
    ],
)
def test_one_that_cannot_serve_is_refused_by_name(model, words):
    with pytest.raises(InputError, match=f"The model 'mine'.*{words}") as refused:
        evaluate(model)
    assert refused.value.parameters == ("models",)


def test_a_pipeline_that_meets_an_unknown_label_is_not_fed_other_columns_in_its_place():
    frame = ORIGINAL.assign(town=ORIGINAL.town.mask(ORIGINAL.index == 0, "z"))
    with pytest.raises(InputError, match="unknown categories"):
        evaluate(by_name(LogisticRegression(), unknown="error"), frame, frame)


@pytest.mark.parametrize("models", [{"naive_bayes": LogisticRegression()}, [LogisticRegression()]])
def test_each_needs_a_name_of_its_own(models):
    with pytest.raises(InputError, match="name"):
        utility_core.evaluate(ORIGINAL, RELEASE, target="y", quasi_identifiers=QI, models=models)
