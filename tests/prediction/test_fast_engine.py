"""The fast engine gives the reference engine's answers."""

import itertools

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.linear_model import LogisticRegression

from tests.samples import evaluate, generalised, people
from utility_core.prediction.fast import bootstrap, logistic, preconditioner
from utility_core.prediction.split import one_hot

pytestmark = pytest.mark.slow
TABLES = {
    "two classes": people(500),
    "holes": people(500, 3, seed=1, holes=True),
    "rare classes": people(500, 7, seed=2),
}


def both(table, model, params=None, **config):
    original = TABLES[table]
    results = (
        evaluate(original, generalised(original), [model], params, engine=e, **config)
        for e in ("fast", "reference")
    )
    fast, reference = (result.releases[0].classifiers[model] for result in results)
    assert (fast.engine, reference.engine) == ("fast", "reference")
    return fast, reference


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize(
    "settings",
    [
        {},
        {
            "params": {"alpha": 0.1, "fit_prior": False},
            "preprocessing": {"n_bins": 4, "strategy": "quantile"},
        },
    ],
)
def test_naive_bayes_agrees_to_rounding(table, settings):
    fast, reference = both(table, "naive_bayes", classifiers={"naive_bayes": settings})
    assert fast.scored_input.y_proba == pytest.approx(reference.scored_input.y_proba, abs=1e-10)
    assert fast.scored_output.y_proba == pytest.approx(reference.scored_output.y_proba, abs=1e-10)


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize(
    "params",
    [
        {"C": 0.05},
        {"C": 0.3, "l1_ratio": 0.9, "class_weight": "balanced"},
        {"C": 1.0, "l1_ratio": 0, "fit_intercept": False, "class_weight": {"c1": 3}},
    ],
)
def test_logistic_regression_agrees_with_a_converged_reference(table, params):
    if (table, params.get("class_weight")) == ("rare classes", "balanced"):
        params = params | {"solver": "newton-cg", "l1_ratio": 0}  # saga does not converge under such weights
    fast, reference = both(table, "logistic_regression", params | {"tol": 1e-7, "max_iter": 20_000})
    assert reference.input.converged
    assert fast.scored_input.y_proba == pytest.approx(reference.scored_input.y_proba, abs=2e-3)
    assert fast.scored_output.y_proba == pytest.approx(reference.scored_output.y_proba, abs=2e-3)


@pytest.mark.parametrize("factored", [True, False])
@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize(("strength", "mix"), [(1e5, 0.5), (1e5, 1), (1, 1), (0.02, 1), (0.02, 0.5), (1, 0)])
def test_logistic_regression_reaches_an_objective_no_worse_than_sagas(
    monkeypatch, table, strength, mix, factored
):
    if not factored:
        monkeypatch.setattr(preconditioner, "_MOST_CORE", 0)
    frame = TABLES[table].dropna()
    values = np.c_[
        stats.zscore(frame.age), pd.factorize(frame.sex)[0], pd.factorize(frame.town)[0], np.ones(len(frame))
    ]
    design = one_hot(values, values, [None, np.arange(2), np.arange(6), None])[0]
    x, targets = design.matrix().toarray(), pd.get_dummies(frame.y).to_numpy(float)

    def objective(weights):
        scores = x @ weights
        scores = np.c_[np.zeros(len(x)), scores] if scores.shape[1] == 1 else scores
        loss = (np.logaddexp.reduce(scores, axis=1) - (scores * targets).sum(axis=1)).sum()
        return (
            loss + (mix * np.abs(weights[:-1]).sum() + (1 - mix) / 2 * (weights[:-1] ** 2).sum()) / strength
        )

    saga = LogisticRegression(C=strength, l1_ratio=mix, solver="saga", max_iter=2000, random_state=0)
    saga.fit(x[:, :-1], frame.y)
    ours = logistic.solve(design, targets, mix / strength, (1 - mix) / strength, True, 2000)
    assert ours.converged
    assert objective(ours.weights) <= objective(np.vstack([saga.coef_.T, saga.intercept_])) * (1 + 1e-9)


@pytest.mark.parametrize("setting", [{"strategy": "kmeans"}, {"n_bins": [4]}])
def test_uncovered_bins_fall_back(setting):
    bins = {"naive_bayes": {"preprocessing": setting}}
    assert (
        evaluate(people(), people(), classifiers=bins).releases[0].classifiers["naive_bayes"].engine
        == "reference"
    )


def test_a_strong_l1_penalty_leaves_exactly_the_baseline():
    result = evaluate(people(), people(), ["logistic_regression"], {"C": 1e-4, "l1_ratio": 1})
    assert result.releases[0].classifiers["logistic_regression"].input.auc == pytest.approx(
        result.baseline.auc
    )


@pytest.mark.parametrize("engine", ["fast", "reference"])
def test_a_solver_that_stops_short_is_reported(engine):
    result = evaluate(people(), people(), ["logistic_regression"], {"max_iter": 2}, engine=engine)
    assert any("did not converge on the original" in warning for warning in result.warnings)


@pytest.mark.parametrize(
    ("model", "params"),
    [
        ("logistic_regression", {"solver": "liblinear"}),
        ("random_forest", {"ccp_alpha": 0.01, "n_estimators": 5}),
    ],
)
def test_an_uncovered_setting_falls_back_and_says_so(model, params):
    result = evaluate(people(), people(), [model], params)
    assert result.releases[0].classifiers[model].engine == "reference"
    assert any(next(iter(params)) in warning for warning in result.warnings)


@pytest.mark.parametrize(
    "params",
    [
        {"max_leaf_nodes": 7},
        {"max_leaf_nodes": None, "max_depth": 3, "criterion": "entropy", "min_samples_leaf": 20},
        {"max_leaf_nodes": 9, "class_weight": "balanced", "min_samples_leaf": 0.06},
        {"min_samples_split": 150, "min_weight_fraction_leaf": 0.05},
        {"min_impurity_decrease": 0.01, "criterion": "log_loss"},
    ],
)
@pytest.mark.parametrize("table", ["two classes", "holes"])
def test_with_nothing_random_the_tree_is_scikit_learns_own(table, params):
    # Leaves are large here, as scikit-learn breaks a tie between two splits at random.
    fixed = {"n_estimators": 1, "bootstrap": False, "max_features": None}
    fast, reference = both(table, "random_forest", fixed | params)
    assert fast.scored_input.y_proba == pytest.approx(reference.scored_input.y_proba)
    assert fast.scored_output.y_proba == pytest.approx(reference.scored_output.y_proba)


@pytest.mark.parametrize(
    ("table", "params"),
    [
        ("two classes", {}),
        ("rare classes", {}),
        ("holes", {"criterion": "entropy", "max_depth": 4, "max_samples": 0.5}),
        ("holes", {"class_weight": "balanced"}),
        ("two classes", {"class_weight": "balanced_subsample", "min_samples_leaf": 25}),
        ("two classes", {"bootstrap": False, "max_leaf_nodes": 12}),
    ],
)
def test_the_forests_mean_scores_lie_within_scikit_learns_spread_over_seeds(table, params):
    scores = []
    for seed in range(6):
        pair = both(table, "random_forest", params | {"n_estimators": 40, "random_state": seed}, n_folds=2)
        scores.append([[own.input.auc, own.input.brier, own.output.auc, own.output.brier] for own in pair])
    fast, reference = np.array(scores).transpose(1, 0, 2)
    assert (np.abs(fast.mean(0) - reference.mean(0)) <= np.maximum(np.ptp(reference, axis=0), 0.001)).all()


@pytest.mark.parametrize("weight", [[1, 1, 1], [3, 1, 0.5]])
def test_the_grouped_bootstrap_is_a_bootstrap_over_rows(weight):
    size, weight, draws, repeats = np.array([1, 4, 30]), np.array(weight, float), 35, 20_000
    urn, state = bootstrap.make_urn(size, weight, draws), np.uint64(1)
    drawn, rows = np.zeros((2, repeats, 3), np.int64)
    for repeat in range(repeats):
        state = np.uint64(bootstrap.resample(urn, 99, state, drawn[repeat], rows[repeat]))
    each = weight / (size * weight).sum()
    assert (drawn.sum(axis=1) == draws).all()
    assert drawn.mean(axis=0) == pytest.approx(draws * size * each, rel=0.02)
    assert drawn.var(axis=0) == pytest.approx(draws * size * each * (1 - size * each), rel=0.05)
    assert rows.mean(axis=0) == pytest.approx(size * (1 - (1 - each) ** draws), rel=0.02)


def test_continuous_columns_give_scikit_learns_tree():
    random = np.random.default_rng(0)
    original = pd.DataFrame(random.normal(size=(700, 3)), columns=list("abc"))
    original["y"] = original.a * original.b + random.normal(size=700) > 0
    params = {"n_estimators": 1, "bootstrap": False, "max_features": None, "min_samples_leaf": 40}
    results = [
        evaluate(original, original, ["random_forest"], params, list("abc"), engine=e)
        for e in ("fast", "reference")
    ]
    for fast, reference in itertools.pairwise(r.releases[0].classifiers["random_forest"] for r in results):
        assert fast.scored_input.y_proba == pytest.approx(reference.scored_input.y_proba)
