"""Regression, further predictors, weights and people, against plain scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.compose import ColumnTransformer
from sklearn.dummy import DummyRegressor
from sklearn.ensemble import (
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
    RandomForestRegressor,
)
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import KFold, StratifiedKFold
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, StandardScaler
from threadpoolctl import threadpool_limits

import utility_core
from tests.samples import QI, generalised, midpoints, people, plain_pipeline
from utility_core import InputError
from utility_core.evaluation.column_losses import column_losses
from utility_core.evaluation.who_pays import group_losses
from utility_core.prediction.runner import Runner
from utility_core.prediction.uncertainty import Z, nadeau_bengio_factor

RANDOM = np.random.default_rng(3)
TABLE = people(500).assign(
    pay=lambda f: (40 * f.age + 900 * (f.sex == "M") + 50 * f.hours + RANDOM.normal(0, 600, 500)).round(1),
    weight=lambda f: (RANDOM.gamma(3, 100, 500) * (1 + 2 * (f.age > 60))).round(),
)
SHOWN = (TABLE.town != "f").to_numpy()
slow = pytest.mark.slow


def run(model, release=None, params=None, target="pay", engine="fast", table=TABLE, **roles):
    config = {
        "n_folds": 4,
        "engine": engine,
        "active_models": [model],
        "classifiers": {model: {"params": params or {}}},
    }
    release = generalised(table) if release is None else release
    result = utility_core.evaluate(
        table, release, target=target, quasi_identifiers=QI, config=config, **roles
    )
    return result, result.releases[0].classifiers[model]


def pipeline(estimator, numeric=("age",), categorical=("sex", "town")):
    linear = isinstance(estimator, LinearRegression | LogisticRegression)
    encoder = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    if not linear:
        encoder = OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1)
    columns = [
        ("n", make_pipeline(SimpleImputer(), StandardScaler() if linear else "passthrough"), list(numeric)),
        ("c", make_pipeline(SimpleImputer(strategy="most_frequent"), encoder), list(categorical)),
    ]
    return Pipeline([("columns", ColumnTransformer(columns)), ("model", estimator)])


@threadpool_limits.wrap(1)
def pooled(model, frame, y=TABLE.pay, usable=None, weight=None, test=None):
    """Out-of-fold numbers, or probabilities of the second class."""
    numbers, found = y.dtype == float, np.zeros(len(y))
    for fit, held in (KFold if numbers else StratifiedKFold)(4, shuffle=True, random_state=42).split(
        frame, y
    ):
        fit = fit if usable is None else fit[usable[fit]]
        weights = (
            {}
            if weight is None
            else {f"{model.steps[-1][0]}__sample_weight": (weight / weight.mean()).iloc[fit]}
        )
        model.fit(frame.iloc[fit], y.iloc[fit], **weights)
        rows = (frame if test is None else test).iloc[held]
        found[held] = model.predict(rows) if numbers else model.predict_proba(rows)[:, 1]
    return found


def assert_regression(scores, y_pred, weight=None):
    functions = metrics.r2_score, metrics.root_mean_squared_error, metrics.mean_absolute_error
    expected = [function(TABLE.pay, y_pred, sample_weight=weight) for function in functions]
    assert [scores.r2, scores.rmse, scores.mae] == pytest.approx(expected, rel=1e-5)


TREE = {
    "n_estimators": 1,
    "bootstrap": False,
    "max_features": None,
    "min_samples_leaf": 25,
    "max_leaf_nodes": 9,
}
FOREST = {"n_estimators": 10, "max_features": "sqrt", "min_samples_leaf": 5, "max_leaf_nodes": 100}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("model", "params", "engine", "estimator"),
    [
        ("linear_regression", {}, "fast", LinearRegression()),
        ("linear_regression", {"fit_intercept": False}, "fast", LinearRegression(fit_intercept=False)),
        ("random_forest", TREE, "fast", RandomForestRegressor(**TREE)),
        (
            "random_forest",
            TREE | {"min_impurity_decrease": 3e4},
            "fast",
            RandomForestRegressor(**TREE, min_impurity_decrease=3e4),
        ),
        pytest.param("linear_regression", {}, "reference", LinearRegression(), marks=slow),
        pytest.param(
            "random_forest", FOREST, "reference", RandomForestRegressor(**FOREST, random_state=42), marks=slow
        ),
        pytest.param(
            "gradient_boosting",
            {"max_iter": 8},
            "fast",
            HistGradientBoostingRegressor(max_iter=8),
            marks=slow,
        ),
    ],
)
def test_a_regression_is_plain_scikit_learns(model, params, engine, estimator):
    result, own = run(model, params=params, engine=engine)
    real = midpoints(TABLE).assign(town=lambda frame: frame.town.where(SHOWN))
    released = real.where(pd.Series(SHOWN), axis=0)
    assert_regression(own.input, pooled(pipeline(estimator), TABLE))
    assert_regression(own.output, pooled(pipeline(estimator), released, usable=SHOWN))
    assert_regression(own.real, pooled(pipeline(estimator), released, usable=SHOWN, test=real))
    assert own.gain_kept.estimate == pytest.approx(own.output.r2 / own.input.r2)
    assert (result.task, result.warnings) == ("regression", ())


@pytest.mark.slow
@pytest.mark.parametrize("weight", [None, TABLE.weight])
def test_the_fast_regression_forest_scores_as_scikit_learns(weight):
    params = FOREST | {"n_estimators": 40}
    _, own = run("random_forest", params=params, sample_weight=None if weight is None else "weight")
    y_pred = pooled(pipeline(RandomForestRegressor(**params, random_state=0)), TABLE, weight=weight)
    assert own.input.r2 == pytest.approx(metrics.r2_score(TABLE.pay, y_pred, sample_weight=weight), abs=0.025)


@slow
def test_gradient_boosting_classifies_as_scikit_learn_does():
    _, own = run("gradient_boosting", params={"max_iter": 8}, target="y")
    y_proba = pooled(pipeline(HistGradientBoostingClassifier(max_iter=8)), TABLE, TABLE.y)
    assert own.input.auc == pytest.approx(metrics.roc_auc_score(TABLE.y, y_proba))


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["fast", pytest.param("reference", marks=slow)])
def test_the_releases_weights_fit_and_the_originals_score(engine):
    result, own = run("linear_regression", TABLE.assign(weight=1), engine=engine, sample_weight="weight")
    linear = pipeline(LinearRegression())
    assert_regression(
        result.baseline, pooled(pipeline(DummyRegressor()), TABLE, weight=TABLE.weight), TABLE.weight
    )
    assert_regression(own.input, pooled(linear, TABLE, weight=TABLE.weight), TABLE.weight)
    assert_regression(own.output, pooled(linear, TABLE), TABLE.weight)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("model", "params"),
    [("naive_bayes", {}), ("logistic_regression", {"C": 0.1, "tol": 1e-8}), ("random_forest", TREE)],
)
def test_a_weighted_classification_is_plain_scikit_learns(model, params):
    scores = run(model, params=params, target="y", sample_weight="weight")[1].input
    plain = plain_pipeline(model, ["age"], ["sex", "town"], **params)
    y_proba, member, weights = (
        pooled(plain, TABLE, TABLE.y, weight=TABLE.weight),
        TABLE.y == "c1",
        TABLE.weight,
    )
    assert [scores.auc, scores.brier, scores.accuracy, scores.per_class["c1"].sensitivity] == pytest.approx(
        [
            metrics.roc_auc_score(member, y_proba, sample_weight=weights),
            metrics.brier_score_loss(member, y_proba, sample_weight=weights),
            metrics.accuracy_score(member, y_proba > 0.5, sample_weight=weights),
            metrics.recall_score(member, y_proba > 0.5, sample_weight=weights),
        ],
        abs=1e-4,
    )


def test_further_predictors_stay_in_a_suppressed_row():
    result, own = run("linear_regression", features=["hours"])
    released = midpoints(TABLE).where(pd.Series(SHOWN), axis=0).assign(hours=TABLE.hours)
    assert_regression(
        own.output, pooled(pipeline(LinearRegression(), ("age", "hours")), released, usable=SHOWN)
    )
    assert result.releases[0].suppressed_rows == (~SHOWN).sum()


def test_all_predictors_leave_out_identifiers_keys_and_weights():
    table = TABLE.assign(serial=range(1, 501), home=TABLE.index // 3, clinic_id=TABLE.index % 7)
    roles = {"features": "all", "sample_weight": "weight", "drop": "job", "household": "home"}
    assert run("linear_regression", table=table, **roles)[0].features == ("hours", "y")
    with pytest.raises(InputError, match="'weight' is the sample weight"):
        run("linear_regression", features=["weight"], sample_weight="weight")


@pytest.mark.parametrize(("model", "target"), [("linear_regression", "pay"), ("naive_bayes", "y")])
def test_a_predictor_that_gives_the_target_away_is_named(model, target):
    table = TABLE.assign(leak=np.log(TABLE.pay + 2000) if target == "pay" else TABLE.y + "!")
    warnings = run(model, table=table, target=target, features=["leak", "hours"])[0].warnings
    assert [text.split("'")[1] for text in warnings if "gives the target away" in text] == ["leak"]


@pytest.mark.slow
def test_the_task_can_be_overruled_where_the_target_allows_it():
    table = TABLE.assign(grade=TABLE.age // 10)
    assert run("random_forest", params=TREE, table=table, target="grade")[0].task == "classification"
    assert (
        run("random_forest", params=TREE, table=table, target="grade", task="regression")[0].task
        == "regression"
    )
    assert len(run("naive_bayes", target="hours", task="classification")[0].classes) == 40
    with pytest.raises(InputError, match=r"holds categories.*task="):
        run("random_forest", target="y", task="regression")


def test_a_banded_target_is_learnt_as_midpoints_and_blamed_for_the_loss():
    start = TABLE.pay // 3000 * 3000
    result, own = run("linear_regression", TABLE.assign(pay=[f"[{s:g}, {s + 3000:g})" for s in start]))
    assert_regression(own.output, pooled(pipeline(LinearRegression()), TABLE, start + 1500))
    top = column_losses(result, result.releases[0], "linear_regression", Runner()).iloc[0]
    assert (top["column"], top["causes"]) == ("pay", pytest.approx(own.input.r2 - own.output.r2))


@pytest.mark.slow
def test_a_regressions_intervals_and_groups_are_those_of_a_weighted_bootstrap():
    result, own = run("linear_regression", sample_weight="weight")
    before, after = (scored.y_pred[scored.rows.slot] for scored in (own.scored_input, own.scored_output))
    y, weight = TABLE.pay.to_numpy(), TABLE.weight.to_numpy()
    functions = {
        "r2": metrics.r2_score,
        "rmse": metrics.root_mean_squared_error,
        "mae": metrics.mean_absolute_error,
    }
    resampled = RANDOM.multinomial(500, np.full(500, 1 / 500), 150) * weight
    for metric, score in functions.items():
        changes = [score(y, after, sample_weight=w) - score(y, before, sample_weight=w) for w in resampled]
        margin = own.differences[metric].high - own.differences[metric].estimate
        assert margin == pytest.approx(Z * np.std(changes) * nadeau_bengio_factor(4) ** 0.5, rel=0.2)
    men = (TABLE.sex == "M").to_numpy()
    groups = group_losses(result, result.releases[0], "linear_regression", "sex").sheet().set_index("group")
    assert groups.loc["M", "mae_output"] == pytest.approx(
        np.average(abs(y - after)[men], weights=weight[men])
    )


@pytest.mark.slow
@pytest.mark.parametrize(("model", "target"), [("linear_regression", "pay"), ("naive_bayes", "y")])
def test_four_equal_visits_of_each_person_tell_no_more_than_one(model, target):
    visits = TABLE.assign(patient=TABLE.index).loc[np.repeat(TABLE.index, 4)].reset_index(drop=True)
    once = run(model, target=target)[1]
    by_person = run(
        model, params={"alpha": 4.0} if target == "y" else {}, table=visits, target=target, person="patient"
    )[1]
    assert vars(by_person.gain_kept) == pytest.approx(vars(once.gain_kept), abs=1e-4)
