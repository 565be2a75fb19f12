import json
import math

import pytest

from tests.samples import evaluate, people
from utility_core import ClassificationConfig, InputError

FILE = {
    "n_folds": 5,
    "target": "income",
    "feature_cols": ["age", "sex"],
    "active_models": ["logistic_regression", "random_forest"],
    "classifiers": {
        "logistic_regression": {"enabled": True, "params": {"penalty": "elasticnet", "C": 10, "n_jobs": -1}},
        "naive_bayes": {"model": "MULTINOMIAL", "params": {"alpha": 1.0}, "preprocessing": {"n_bins": 10}},
        "random_forest": {"enabled": False, "params": {"n_estimators": 50}},
        "zero_r": {"enabled": True, "params": {"strategy": "prior"}},
    },
}


def read(settings):
    return ClassificationConfig.from_file(json.dumps(settings).encode(), name="c.json")


def of(model, **params):
    return {"classifiers": {model: {"params": params}}}


def test_a_file_without_a_version_loads_and_active_models_overrides_enabled():
    assert read(FILE).models == ("logistic_regression", "random_forest")
    assert read({key: value for key, value in FILE.items() if key != "active_models"}).models == (
        "logistic_regression",
        "naive_bayes",
    )


@pytest.mark.parametrize(
    "settings", [{}, FILE, of("logistic_regression", penalty=None), of("random_forest", bootstrap=False)]
)
def test_a_written_file_has_a_version_and_means_the_same(settings):
    config = read(settings)
    written = json.loads(config.to_json(), parse_constant=pytest.fail)
    again = read(written)
    assert written["format_version"] == 1
    assert again.models == config.models
    assert all(again.params_of(model) == config.params_of(model) for model in config.models)


@pytest.mark.parametrize(
    ("params", "expected"),
    [
        ({"penalty": "l1"}, (1, 1e5)),
        ({"penalty": "l2"}, (0, 1e5)),
        ({"penalty": None}, (0, math.inf)),
        ({"solver": "lbfgs"}, (0, 1e5)),
    ],
)
def test_a_penalty_is_spelled_as_current_scikit_learn_spells_it(params, expected):
    resolved = read(of("logistic_regression", **params)).params_of("logistic_regression")
    assert (resolved["l1_ratio"], resolved["C"]) == expected


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"n_fold": 3}, "'n_fold' is an unknown key. Did you mean 'n_folds'"),
        ({"n_folds": 1}, "'n_folds' cannot be 1"),
        ({"engine": "fats"}, "Did you mean 'fast'"),
        ({"format_version": 3}, "newer"),
        ({"active_models": ["forest"]}, "no model 'forest'"),
        ({"classifiers": {"naive_bayes": {"param": {}}}}, "Did you mean 'params'"),
        ({"classifiers": {"naive_bayes": {"preprocessing": {"n_bins": 1}}}}, "'n_bins'"),
        (of("random_forest", n_estimator=5), "Did you mean 'n_estimators'"),
        (of("random_forest", criterion="ginni"), "Did you mean 'gini'"),
        (of("random_forest", bootstrap=False, max_samples=0.5), "bootstrap"),
        (of("logistic_regression", C=-1), "'C'.*-1"),
        (of("logistic_regression", solver="lbfgs", l1_ratio=0.5), "lbfgs cannot.*Set l1_ratio to 0"),
        (of("random_forest", n_estimators=0), "'n_estimators'"),
        (of("random_forest", penalty="l2"), "no parameter 'penalty'"),
        (of("gradient_boosting", learning_rate=0), "'learning_rate'"),
    ],
)
def test_a_fault_is_named_with_the_nearest_valid_value(settings, message):
    with pytest.raises(InputError, match=f"c.json.*{message}"):
        read(settings)


def test_models_that_are_off_or_for_numbers_are_written_only_once_touched():
    usual = ["logistic_regression", "naive_bayes", "random_forest", "zero_r"]
    assert list(json.loads(read({}).to_json())["classifiers"]) == usual
    assert read({}).models_for("regression") == ("linear_regression", "random_forest")
    again = read(json.loads(read({"active_models": ["gradient_boosting"]}).to_json()))
    assert again.models == again.models_for("regression") == ("gradient_boosting",)


def test_broken_json_is_named_by_line():
    with pytest.raises(InputError, match=r"c.json', line 2"):
        ClassificationConfig.from_file(b'{"a": 1,\n}', name="c.json")


@pytest.mark.parametrize(
    ("model", "params", "message"),
    [
        ("random_forest", {"class_weight": {"c9": 2}}, "no class 'c9'"),
        ("random_forest", {"criterion": "poisson"}, "'criterion'"),
        ("naive_bayes", {"class_prior": [1.0]}, "priors"),
    ],
)
def test_a_setting_that_does_not_fit_the_data_is_named(model, params, message):
    with pytest.raises(InputError, match=message):
        evaluate(people(), people(), [model], params)
