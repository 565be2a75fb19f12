"""The fast logistic regression on hard tables: wide, with many classes, and nearly separable."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from utility_core.prediction.fast import logistic, preconditioner
from utility_core.prediction.fast.products import from_blocks, to_blocks
from utility_core.prediction.split import one_hot

pytestmark = pytest.mark.slow


def designs(rows, labels, classes, noise, seed=0):
    """A number, a postcode, its district and a job. The last fifth is for testing, and has unseen labels."""
    random = np.random.default_rng(seed)
    number, code = random.normal(size=rows), (labels * random.random(rows) ** 2).astype(int)
    job = random.integers(labels // 4, size=rows)
    scores = number[:, None] * random.normal(size=classes) + random.normal(size=(labels, classes))[code]
    scores += random.normal(size=(labels, classes))[job] + noise * random.gumbel(size=(rows, classes))
    y_train = np.r_[np.arange(classes), scores.argmax(axis=1)[classes : rows * 4 // 5]]
    train, test = np.split(np.c_[number, code, code // 10, job, np.ones(rows)], [len(y_train)])
    return *one_hot(train, test, [None, *map(np.unique, train.T[1:4]), None]), y_train


@pytest.mark.filterwarnings("ignore:.*line search")  # scikit-learn runs until rounding stops it
@pytest.mark.parametrize("strength", [1.0, 1e5])
@pytest.mark.parametrize(
    ("rows", "labels", "classes", "noise", "core"),
    [
        pytest.param(1500, 900, 2, 1.0, 2000, id="wide"),
        pytest.param(1500, 900, 2, 1.0, 100, id="wider than the core"),
        pytest.param(800, 240, 3, 1.0, 2000, id="wide, three classes"),
        pytest.param(1500, 24, 7, 1.0, 2000, id="seven classes"),
        pytest.param(1500, 24, 19, 1.0, 2000, id="nineteen classes"),
        pytest.param(1500, 40, 2, 0.03, 2000, id="nearly separable"),
        pytest.param(1000, 40, 5, 0.0, 2000, id="separable, five classes"),
    ],
)
def test_unseen_rows_get_the_predictions_of_a_converged_scikit_learn(
    monkeypatch, rows, labels, classes, noise, core, strength
):
    monkeypatch.setattr(preconditioner, "_MOST_CORE", core)
    train, test, y_train = designs(rows, labels, classes, noise)
    ours = logistic.solve(train, np.eye(classes)[y_train], 0, 1 / strength, True, 2000)
    # Of scikit-learn's solvers only Newton's reach so flat an optimum, and they take no L1 term.
    plain = LogisticRegression(C=strength, solver="newton-cg", tol=1e-13, max_iter=1000)
    plain.fit(train.matrix()[:, :-1], y_train)
    assert ours.converged
    found = logistic.probabilities(test.matrix() @ ours.weights)
    assert found == pytest.approx(plain.predict_proba(test.matrix()[:, :-1]), abs=2e-3)


@pytest.mark.parametrize("strength", [0.3, 1e5])
@pytest.mark.parametrize(("labels", "classes", "noise"), [(900, 2, 1.0), (240, 13, 1.0), (40, 3, 0.0)])
def test_an_elastic_nets_objective_is_close_to_its_duals_bound(monkeypatch, labels, classes, noise, strength):
    """Fenchel's duality bounds the optimum from below, where no solver of scikit-learn would reach it.

    Any probabilities give a true bound. It is tight only where their gradient is far below the penalty, so
    they come from a second, longer fit.
    """
    train, _, y_train = designs(1500, labels, classes, noise)
    x, targets, half = train.matrix(), np.eye(classes)[y_train], 0.5 / strength
    weights = logistic.solve(train, targets, half, half, True, 2000).weights
    log_loss = -np.log(logistic.probabilities(x @ weights)[targets > 0]).sum()
    primal = log_loss + half * (np.abs(weights[:-1]) + weights[:-1] ** 2 / 2).sum()
    monkeypatch.setattr(logistic, "_TOLERANCE", 1e-13)
    closer = logistic.solve(train, targets, half, half, True, 2000).weights
    y_proba = logistic.probabilities(x @ closer)
    pull = x.T @ (targets - y_proba)[:, -weights.shape[1] :]
    entropy = -(y_proba * np.log(np.maximum(y_proba, 1e-300))).sum()
    dual = entropy - (np.maximum(np.abs(pull[:-1]) - half, 0) ** 2).sum() / (2 * half)
    assert np.abs(pull[-1]).max() < 1e-4
    assert primal - (dual + pull[-1] @ closer[-1]) < 1e-6 * max(primal, 1)


@pytest.mark.parametrize("outputs", [1, 3, 7, 19])
def test_products_in_blocks_are_those_of_the_dense_matrices(outputs):
    random, design = np.random.default_rng(0), designs(200, 40, 2, 1.0)[0]
    order = preconditioner.Preconditioner(design, outputs)
    matrix, x = order.matrix, design.matrix().toarray()[order.rows][:, order.columns]
    move, totals = random.normal(size=(design.width, outputs)), random.uniform(0.5, 3, len(x))
    y_proba = random.dirichlet(np.ones(max(outputs, 2)), len(x))[:, -outputs:]
    bend = totals[:, None, None] * y_proba[:, :, None] * (np.eye(outputs) - y_proba[:, None, :])
    for found, wanted in [
        (matrix.times(to_blocks(move)), x @ move),
        (matrix.transposed_times(to_blocks(y_proba)), x.T @ y_proba),
        (
            matrix.hessian_times(to_blocks(y_proba), totals, to_blocks(move)),
            x.T @ np.einsum("rkm,rm->rk", bend, x @ move),
        ),
    ]:
        assert from_blocks(found, outputs) == pytest.approx(wanted)


def test_for_two_classes_the_preconditioner_is_the_hessians_inverse():
    random, design = np.random.default_rng(0), designs(500, 300, 2, 1.0)[0]
    own = preconditioner.Preconditioner(design, 1)
    x = design.matrix().toarray()[own.rows][:, own.columns]
    curvature, (penalty, gradient) = (
        random.random((len(x), 1)),
        random.uniform(0.001, 1, (2, design.width, 1)),
    )
    step = own.at(to_blocks(curvature), to_blocks(penalty), lambda: None)(to_blocks(gradient))[0]
    assert x.T @ (curvature * (x @ step)) + penalty * step == pytest.approx(gradient)
