"""Elastic-net logistic regression by a primal-dual Newton method.

It minimises scikit-learn's objective divided by C:

    sum of weighted log-losses + l1 * |w|_1 + l2 / 2 * |w|^2

One-hot columns are collinear and the default penalty is tiny, which stalls coordinate and gradient methods.
Here |w| is smoothed as an interior-point method smooths it, and the smoothing shrinks to nothing.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from scipy import linalg

from utility_core.compiled import compiled
from utility_core.prediction.fast.elimination import Elimination, worthwhile
from utility_core.prediction.size import Size
from utility_core.prediction.split import Design

_TOLERANCE = 1e-11
# With more weights than this, the Hessian is not formed and conjugate gradients find each step.
_MOST_FACTORED = 1600
_MOST_STEPS = 300
_DAMPING = 0.01
_JITTERS = (1e-13, 1e-10, 1e-7, 1e-4)


@dataclass(frozen=True, eq=False)
class Solution:
    weights: np.ndarray
    """One column for two classes, otherwise one for each class."""
    converged: bool


def probabilities(scores: np.ndarray) -> np.ndarray:
    return np.exp(_log_probabilities(scores))


def _log_probabilities(scores: np.ndarray) -> np.ndarray:
    if scores.shape[1] == 1:
        softplus = np.log1p(np.exp(-np.abs(scores)))
        return np.hstack([-np.maximum(scores, 0) - softplus, np.minimum(scores, 0) - softplus])
    scores = scores - scores.max(axis=1, keepdims=True)
    return scores - np.log(np.exp(scores).sum(axis=1, keepdims=True))


def solve(
    design: Design,
    targets: np.ndarray,
    l1: float,
    l2: float,
    intercept: bool,
    max_iter: int,
    checkpoint: Callable[[], None] = lambda: None,
) -> Solution:
    """`targets`: shape (n_rows, n_classes), each row's weight in each class.

    With `intercept`, the last column has no penalty. `checkpoint` is called often, and raises to stop.
    """
    matrix, totals = design.matrix(), targets.sum(axis=1)
    outputs = 1 if targets.shape[1] == 2 else targets.shape[1]
    elimination, transposed = Elimination.of(design, outputs), matrix.T
    weights = np.zeros((design.width, outputs))
    lasso, ridge = np.full(weights.shape, l1), np.full(weights.shape, l2)
    if intercept:
        lasso[-1] = ridge[-1] = 0
        prior = np.log(np.maximum(targets.sum(axis=0), 1e-12))
        weights[-1] = prior[1] - prior[0] if outputs == 1 else prior - prior.mean()

    def objective(w: np.ndarray, smoothing: float) -> tuple[float, np.ndarray]:
        logs = _log_probabilities(matrix @ w)
        size = smoothing + np.hypot(smoothing, w)
        if smoothing:
            size -= smoothing * np.log(size)
        return float(-(targets * logs).sum() + (lasso * size + ridge * w * w / 2).sum()), logs

    smoothing, dual, converged = 1.0, np.zeros(weights.shape), False
    value, logs = objective(weights, smoothing)
    for _ in range(min(max_iter, _MOST_STEPS)):
        checkpoint()
        y_proba = np.exp(logs)
        root = np.hypot(smoothing, weights)
        size = smoothing + root
        residual = (y_proba * totals[:, None] - targets)[:, -outputs:]
        gradient = transposed @ residual + ridge * weights + lasso * weights / size
        bend = (1 - dual * weights / root) / size
        # A rare class all but separates, and a plain Newton step would then leap. The damping fades with
        # the gradient, so the last steps are Newton's own.
        damping = _DAMPING * np.abs(gradient).max()
        penalty = ridge + lasso * bend + damping
        if elimination:
            step = _eliminated_step(elimination, y_proba, totals, penalty, gradient)
        else:
            step = _newton_step(design, y_proba, totals, penalty, gradient, checkpoint)
        decrease = -float((gradient * step).sum())

        length = 1.0
        while length > 1e-12:
            trial, trial_logs = objective(weights + length * step, smoothing)
            if trial <= value - 1e-4 * length * decrease + 1e-14 * abs(value):
                break
            length /= 2
        else:
            converged = decrease < 1e-7 * max(abs(value), 1)
            break
        # The dual estimates each weight's sign. Letting it lag keeps the steps from overshooting zero.
        wanted = weights / size + bend * step
        dual = np.clip(wanted, dual - 0.99 * (1 + dual), dual + 0.99 * (1 - dual))
        weights, value, logs = weights + length * step, trial, trial_logs

        tolerance, gap = _TOLERANCE * max(abs(value), 1), smoothing * lasso.sum()
        if decrease < tolerance and gap < tolerance:
            converged = True
            break
        if gap >= tolerance and decrease < 10 * gap and length > 0.2:
            smoothing /= 10
            value, logs = objective(weights, smoothing)

    # Weights that the L1 term holds at zero must be exactly zero, or their noise would rank the rows.
    sparse = np.where((lasso > 0) & (np.abs(weights) < min(1e-4, 1e4 * smoothing)), 0, weights)
    better = objective(sparse, 0)[0] <= objective(weights, 0)[0] + _TOLERANCE * max(abs(value), 1)
    return Solution(sparse if better else weights, converged)


def step_seconds(size: Size) -> float:
    """Roughly the CPU time of one Newton step, by whichever way `solve` would take."""
    rows, outputs, columns = size.groups, size.outputs, len(size.widths) + 1
    width, labels = int(size.widths.sum()) + 1, int(size.widths.max())
    always = 2e-4 + 5e-8 * (rows + width) * outputs
    if worthwhile(rows, labels, width - labels, outputs, 3 * rows / labels):
        span = (width - labels) * outputs
        return always + rows * span * (1.5e-8 + 4e-11 * span)
    if width * outputs <= _MOST_FACTORED:
        return always + 2e-11 * (width * outputs) ** 3 + 2e-10 * rows * (columns * outputs) ** 2
    blocks = 4e-11 * width**3 + 1e-8 * width**2 if outputs > 1 and width <= _MOST_FACTORED else 0
    return always + outputs * (blocks + 1e-7 * rows * columns)


def _eliminated_step(
    elimination: Elimination,
    y_proba: np.ndarray,
    totals: np.ndarray,
    penalty: np.ndarray,
    gradient: np.ndarray,
) -> np.ndarray:
    for jitter in _JITTERS:
        with suppress(linalg.LinAlgError):
            return -elimination.solve(y_proba, totals, penalty, gradient, jitter)
    return -gradient / (totals.sum() + penalty)


def _newton_step(
    design: Design,
    y_proba: np.ndarray,
    totals: np.ndarray,
    penalty: np.ndarray,
    gradient: np.ndarray,
    checkpoint: Callable[[], None],
) -> np.ndarray:
    width, outputs = gradient.shape
    if gradient.size > _MOST_FACTORED:
        return _iterative_step(design, y_proba, totals, penalty, gradient, checkpoint)
    hessian = _hessian(design.index, design.value, np.ascontiguousarray(y_proba), totals, width, outputs)
    diagonal = hessian.diagonal() + penalty.ravel()
    for jitter in _JITTERS:
        np.fill_diagonal(hessian, diagonal * (1 + jitter) + jitter)
        try:
            factor = linalg.cho_factor(hessian.T, lower=True, check_finite=False)
        except linalg.LinAlgError:
            continue
        return -linalg.cho_solve(factor, gradient.ravel(), check_finite=False).reshape(gradient.shape)
    return -gradient / (diagonal.reshape(gradient.shape) + 1e-12)


@compiled
def _hessian(
    index: np.ndarray, value: np.ndarray, y_proba: np.ndarray, totals: np.ndarray, width: int, outputs: int
) -> np.ndarray:
    """The loss's Hessian on and above its diagonal, which is all that the factorisation reads."""
    if outputs == 1:
        hessian = np.zeros((width, width))
        for row in range(len(index)):
            bend = totals[row] * y_proba[row, 0] * y_proba[row, 1]
            for a in range(index.shape[1]):
                place, own = np.uint64(index[row, a]), value[row, a]
                for b in range(np.uint64(a), np.uint64(index.shape[1])):
                    hessian[place, np.uint64(index[row, b])] += own * value[row, b] * bend
        return hessian
    pairs = outputs * (outputs + 1) // 2
    blocks, curvature = np.zeros((width, width, pairs)), np.zeros(pairs)
    for row in range(len(index)):
        pair = 0
        for k in range(outputs):
            curvature[pair] = totals[row] * y_proba[row, k] * (1 - y_proba[row, k])
            for m in range(k + 1, outputs):
                curvature[pair + m - k] = -totals[row] * y_proba[row, k] * y_proba[row, m]
            pair += outputs - k
        for a in range(index.shape[1]):
            for b in range(a, index.shape[1]):
                i, j, product = index[row, a], index[row, b], value[row, a] * value[row, b]
                for pair in range(pairs):
                    blocks[i, j, pair] += product * curvature[pair]
    hessian = np.zeros((width * outputs, width * outputs))
    for i in range(width):
        for j in range(i, width):
            pair = 0
            for k in range(outputs):
                for m in range(k, outputs):
                    hessian[i * outputs + k, j * outputs + m] = blocks[i, j, pair]
                    hessian[i * outputs + m, j * outputs + k] = blocks[i, j, pair]
                    pair += 1
    return hessian


def _iterative_step(
    design: Design,
    y_proba: np.ndarray,
    totals: np.ndarray,
    penalty: np.ndarray,
    gradient: np.ndarray,
    checkpoint: Callable[[], None],
) -> np.ndarray:
    from scipy.sparse.linalg import LinearOperator, cg

    matrix, own = design.matrix(), y_proba[:, -gradient.shape[1] :]
    weighted = own * totals[:, None]
    diagonal = matrix.power(2).T @ (weighted * (1 - own)) + penalty
    jitter = 1e-12 * (diagonal + 1)

    def multiply(vector: np.ndarray) -> np.ndarray:
        checkpoint()
        direction = vector.reshape(gradient.shape)
        scores = matrix @ direction
        change = weighted * (scores - (own * scores).sum(axis=1, keepdims=True))
        return (matrix.T @ change + (penalty + jitter) * direction).ravel()

    def operator(action: Callable[[np.ndarray], np.ndarray]) -> LinearOperator:
        return LinearOperator((gradient.size, gradient.size), action, dtype=float)

    inverses = []
    for k in range(gradient.shape[1] if gradient.shape[1] > 1 and len(gradient) <= _MOST_FACTORED else 0):
        checkpoint()
        block = _hessian(
            design.index, design.value, np.c_[own[:, k], 1 - own[:, k]], totals, len(gradient), 1
        )
        np.fill_diagonal(block, diagonal[:, k] + 100 * jitter[:, k])
        factor, failed = linalg.lapack.dpotrf(block.T, lower=True)
        inverses.append(
            np.diag(1 / block.diagonal()) if failed else linalg.lapack.dpotri(factor, lower=True)[0]
        )

    def precondition(vector: np.ndarray) -> np.ndarray:
        """Each class by itself, which undoes collinear columns; with too many columns, each weight."""
        residual = vector.reshape(gradient.shape)
        if inverses:
            columns = zip(inverses, residual.T, strict=True)
            guess = np.column_stack([linalg.blas.dsymv(1.0, a, x, lower=True) for a, x in columns])
        else:
            guess = residual / (diagonal + jitter)
        if gradient.shape[1] > 1:  # adding one amount to every class's weight changes only the penalty
            guess += (residual.sum(axis=1) / (penalty + jitter).sum(axis=1))[:, None]
        return guess.ravel()

    step, _ = cg(operator(multiply), -gradient.ravel(), rtol=1e-2, maxiter=200, M=operator(precondition))
    return step.reshape(gradient.shape)
