"""Logistic regression."""

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from utility_core.prediction.models.base import Model, Params, Predictions, Setting
from utility_core.prediction.split import Split, class_weights, one_hot


def _fit(split: Split, params: Params, preprocessing: Params) -> Predictions:
    from utility_core.prediction.fast import logistic

    train, test = split.imputed()
    for place in np.flatnonzero(~split.categorical):
        mean = np.average(train[:, place], weights=split.count)
        deviation = np.sqrt(np.average((train[:, place] - mean) ** 2, weights=split.count))
        for values in (train, test):
            values[:, place] = (values[:, place] - mean) / deviation if deviation > 1e-13 * abs(mean) else 0
    _, first, row = np.unique(split.pattern, return_index=True, return_inverse=True)
    classes, label = np.unique(split.y_train, return_inverse=True)
    targets = np.zeros((len(first), len(classes)))
    targets[row, label] = split.count * class_weights(params.get("class_weight"), split.y_train, split.count)

    train = train[first]
    levels = [
        np.unique(column) if kind else None for column, kind in zip(train.T, split.categorical, strict=True)
    ]
    if intercept := bool(params.get("fit_intercept", True)):
        train, test = (np.column_stack([values, np.ones(len(values))]) for values in (train, test))
        levels.append(None)
    design, test_design = one_hot(train, test, levels)
    l1, l2 = params["l1_ratio"] / params["C"], (1 - params["l1_ratio"]) / params["C"]
    solution = logistic.solve(design, targets, l1, l2, intercept, params["max_iter"])
    return Predictions(logistic.probabilities(test_design.matrix() @ solution.weights), solution.converged)


MODEL = Model(
    name="logistic_regression",
    title="Logistic regression",
    about="Adds up a weight for each value. Numbers are standardised and categories one-hot encoded.",
    estimator=LogisticRegression,
    settings=(
        Setting("C", 100000.0, "The inverse of the penalty on large weights. Smaller gives a simpler model."),
        Setting("l1_ratio", 0.5, "The elastic net's mix: 0 is a pure L2 penalty (ridge), 1 pure L1 (lasso)."),
        Setting(
            "solver",
            "saga",
            "The reference engine runs this solver; only saga takes a mixed penalty. The fast engine solves "
            "the same objective by Newton's method whichever is chosen, but for liblinear, whose objective "
            "differs and which runs in the reference engine.",
            ("saga", "lbfgs", "newton-cg", "newton-cholesky", "sag", "liblinear"),
        ),
        Setting(
            "max_iter",
            2000,
            "In the reference engine, the solver's most passes over the data. In the fast engine, the most "
            "Newton steps, of which it needs a few dozen. Stopping short is reported.",
        ),
    ),
    encoders=lambda _: (StandardScaler(), OneHotEncoder(handle_unknown="ignore")),
    fast=_fit,
    uncovered=lambda params: "solver" if params["solver"] == "liblinear" else None,
    trial={"max_iter": 1},
)
