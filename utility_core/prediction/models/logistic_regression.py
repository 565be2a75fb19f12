"""Logistic regression."""

import math
from typing import Any

import numpy as np

from utility_core.errors import InputError, suggest
from utility_core.prediction.models.base import Model, Params, Predictions, Setting, linear_encoders
from utility_core.prediction.split import Split, class_weights, one_hot

_PENALTIES = {"l1": 1.0, "l2": 0.0, "elasticnet": None, "none": None}
_SOLVERS = ("saga", "lbfgs", "newton-cg", "newton-cholesky", "sag", "liblinear")


def _resolve(params: dict[str, Any], given: Params) -> dict[str, Any]:
    if isinstance(params["C"], str) and params["C"].casefold() in ("inf", "infinity"):
        params["C"] = math.inf
    solver = params["solver"]
    if "penalty" in params:
        penalty = params.pop("penalty")
        penalty = "none" if penalty is None else str(penalty)
        if penalty not in _PENALTIES:
            raise InputError(f"{MODEL.name}: '{penalty}' is no penalty. {suggest(penalty, _PENALTIES)}")
        if penalty == "none":
            params |= {"C": math.inf, "l1_ratio": 0.0}
        elif penalty != "elasticnet":
            params["l1_ratio"] = _PENALTIES[penalty]
    elif "l1_ratio" not in given and solver != "saga":
        params["l1_ratio"] = 0.0  # the protocol's mix is one that only saga takes
    if params["l1_ratio"] is None:
        params["l1_ratio"] = 0.0
    takes = (0, 1) if solver == "liblinear" else (0,)
    if solver in _SOLVERS[1:] and params["l1_ratio"] not in takes and params["C"] != math.inf:
        raise InputError(
            f"{MODEL.name}: the solver {solver} cannot take an l1_ratio of {params['l1_ratio']}. Set "
            f"l1_ratio to {' or '.join(map(str, takes))}, or choose the solver saga."
        )
    return params


def _fit(split: Split, params: Params, preprocessing: Params) -> Predictions:
    from utility_core.prediction.fast import logistic

    train, test = split.standardised()
    _, first, row = np.unique(split.pattern, return_index=True, return_inverse=True)
    classes, y_train = np.unique(split.y_train, return_inverse=True)
    targets, mass = np.zeros((len(first), len(classes))), split.count * split.weight
    np.add.at(targets, (row, y_train), mass * class_weights(params.get("class_weight"), split.y_train, mass))

    train = train.T.take(first, axis=1).T
    levels = split.levels(train)
    if intercept := bool(params.get("fit_intercept", True)):
        train, test = (np.vstack([values.T, np.ones(len(values))]).T for values in (train, test))
        levels.append(None)
    design, test_design = one_hot(train, test, levels)
    l1, l2 = params["l1_ratio"] / params["C"], (1 - params["l1_ratio"]) / params["C"]
    solution = logistic.solve(design, targets, l1, l2, intercept, params["max_iter"], split.raise_if_stopped)
    return Predictions(logistic.probabilities(test_design.matrix() @ solution.weights), solution.converged)


MODEL = Model(
    name="logistic_regression",
    title="Logistic regression",
    about="Adds up a weight for each value. Numbers are standardised and categories one-hot encoded.",
    estimator="sklearn.linear_model:LogisticRegression",
    seeded=True,
    settings=(
        Setting(
            "C",
            100000.0,
            "The inverse of the penalty on large weights. Smaller gives a simpler model.",
            steps=(0.0001, 0.001, 0.01, 0.1, 1.0, 10.0, 100.0, 1000.0, 10000.0, 100000.0),
        ),
        Setting(
            "l1_ratio",
            0.5,
            "The elastic net's mix: 0 is a pure L2 penalty (ridge), 1 pure L1 (lasso).",
            steps=tuple(tenth / 10 for tenth in range(11)),
        ),
        Setting(
            "solver",
            "saga",
            "The reference engine runs this solver; only saga takes a mixed penalty. The fast engine solves "
            "the same objective by Newton's method whichever is chosen, but for liblinear, whose objective "
            "differs and which runs in the reference engine.",
            _SOLVERS,
        ),
        Setting(
            "max_iter",
            2000,
            "In the reference engine, the solver's most passes over the data. In the fast engine, the most "
            "Newton steps, of which it needs a few dozen. Stopping short is reported.",
        ),
    ),
    encoders=linear_encoders,
    fast=_fit,
    uncovered=lambda params: "solver" if params["solver"] == "liblinear" else None,
    resolve=_resolve,
    converged=lambda estimator: np.max(estimator.n_iter_) < estimator.max_iter,
    weight_for_each_label=True,
    trial={"max_iter": 1},
)
