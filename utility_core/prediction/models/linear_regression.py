"""Ordinary least squares."""

import numpy as np

from utility_core.prediction.models.base import Model, Params, Predictions, Setting, linear_encoders
from utility_core.prediction.split import Split, one_hot

_ITERATION_LIMIT = 7  # the code with which lsqr reports it


def _fit(split: Split, params: Params, preprocessing: Params) -> Predictions:
    """One-hot columns are collinear; as in scikit-learn, the solution is the one of least norm."""
    from scipy.sparse.linalg import LinearOperator, lsqr

    train, test = split.standardised()
    matrix, test_matrix = (design.matrix() for design in one_hot(train, test, split.levels(train)))
    mass = split.count * split.weight
    share = mass / mass.sum() * bool(params["fit_intercept"])
    centre, offset, root = matrix.T @ share, split.y_train @ share, np.sqrt(mass)

    def forward(coefficients: np.ndarray) -> np.ndarray:
        split.raise_if_stopped()
        return root * (matrix @ coefficients - centre @ coefficients)

    def backward(residuals: np.ndarray) -> np.ndarray:
        return matrix.T @ (root * residuals) - centre * (root @ residuals)

    centred = LinearOperator(matrix.shape, forward, backward, dtype=float)
    limit = 1000 + 10 * matrix.shape[1]
    unit = np.abs(split.y_train - offset).max() or 1.0  # one of the solver's tests to stop is absolute
    target = root * (split.y_train - offset) / unit
    coefficients, status = lsqr(centred, target, 0, 1e-10, 1e-10, 1e8, limit)[:2]
    y_pred = unit * (test_matrix @ coefficients - centre @ coefficients) + offset
    return Predictions(y_pred[:, None], status != _ITERATION_LIMIT)


MODEL = Model(
    name="linear_regression",
    title="Linear regression",
    about="Adds up a weight for each value. Numbers are standardised and categories one-hot encoded.",
    regressor="sklearn.linear_model:LinearRegression",
    seeded=False,
    settings=(Setting("fit_intercept", True, "Add a constant to every prediction."),),
    encoders=linear_encoders,
    fast=_fit,
    uncovered=lambda params: "positive" if params.get("positive") else None,
    cost=0,
)
