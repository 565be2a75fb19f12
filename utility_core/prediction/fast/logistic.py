"""Elastic-net logistic regression by a primal-dual Newton method, each step found by conjugate gradients.

It minimises scikit-learn's objective divided by C:

    sum of weighted log-losses + l1 * |w|_1 + l2 / 2 * |w|^2

One-hot columns are collinear and the default penalty is tiny, which stalls coordinate and gradient methods.
Here |w| is smoothed as an interior-point method smooths it, and the smoothing shrinks to nothing.

Every fit starts from the classes' shares. Where labels separate, the optimum is so flat that a start from
another fold's weights would carry what that fold learnt from this one's test rows.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from utility_core.compiled import compiled
from utility_core.prediction.fast.preconditioner import Preconditioner
from utility_core.prediction.fast.products import Matrix, from_blocks, to_blocks, zeros
from utility_core.prediction.split import Design

_TOLERANCE = 1e-8
"""The last step's Newton decrement, as a share of the objective.

The decrement is about twice the Kullback-Leibler divergence between the predictions before and after the
step. So by Pinsker's inequality, with a loss of 1 a row, they moved by 0.00005 (root mean square) or less.
"""
_GAP = 1e-9
"""The most that the smoothing may cost, as a share of the objective."""
_MOST_STEPS, _MOST_PRODUCTS = 300, 200
# These set the speed, not the result. They were chosen on Adult and a census table, with 2 to 13 classes.
_DAMPING, _EASING, _FORCING = 0.01, 3, 0.3
_BEYOND_QUADRATIC = 0.55
"""A full step gains half its decrement on a parabola, and 1 - 1/e of it on the tail of a separated class."""

Operator = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True, eq=False)
class Solution:
    weights: np.ndarray
    """One column for two classes, otherwise one for each class."""
    converged: bool


def probabilities(scores: np.ndarray) -> np.ndarray:
    if scores.shape[1] == 1:
        scores = np.hstack([np.zeros_like(scores), scores])
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


class _Loss:
    """The sum of log-losses. Its derivatives are those at the scores that it was last called with."""

    def __init__(self, matrix: Matrix, targets: np.ndarray, outputs: int) -> None:
        self.matrix, self.outputs = matrix, outputs
        self.totals, self.observed = targets.sum(axis=1), to_blocks(targets[:, -outputs:])
        self.y_proba, self.residual, self.curvature = (zeros(*self.observed.shape) for _ in range(3))

    def __call__(self, scores: np.ndarray) -> float:
        outputs = self.y_proba, self.residual, self.curvature
        return _log_loss(scores, self.observed, self.totals, self.outputs, *outputs)

    def gradient(self) -> np.ndarray:
        return self.matrix.transposed_times(self.residual)

    def hessian(self, diagonal: np.ndarray) -> Operator:
        """What multiplies by the Hessian, with `diagonal` added."""
        return lambda move: self.matrix.hessian_times(self.y_proba, self.totals, move) + diagonal * move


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
    outputs = 1 if targets.shape[1] == 2 else targets.shape[1]
    preconditioner = Preconditioner(design, outputs)
    matrix, columns = preconditioner.matrix, preconditioner.columns
    loss = _Loss(matrix, targets[preconditioner.rows], outputs)
    start, penalised = np.zeros((design.width, outputs)), np.ones((design.width, outputs))
    if intercept:
        prior = np.log(np.maximum(targets.sum(axis=0), 1e-12))
        start[-1], penalised[-1] = prior[1] - prior[0] if outputs == 1 else prior - prior.mean(), 0
    weights, lasso, ridge = (to_blocks(own[columns]) for own in (start, l1 * penalised, l2 * penalised))
    rounding = 1e-14 * targets.sum()

    def cost(w: np.ndarray, smoothing: float) -> float:
        size = smoothing + np.sqrt(smoothing**2 + w * w)
        if smoothing:
            size -= smoothing * np.log(size)
        return float((lasso * size + ridge * w * w / 2).sum())

    def along(length: float) -> float:
        return loss(scores + length * change) + cost(weights + length * step, smoothing)

    smoothing, damping, dual, converged = 1.0, _DAMPING, np.zeros(weights.shape), False
    scores = matrix.times(weights)
    value = loss(scores) + cost(weights, smoothing)
    for number in range(min(max_iter, _MOST_STEPS)):
        root = np.sqrt(smoothing**2 + weights**2)
        size = smoothing + root
        gradient = loss.gradient() + ridge * weights + lasso * weights / size
        bend = (1 - dual * weights / root) / size
        # A rare class all but separates, and a plain Newton step would then leap. The damping fades with
        # the gradient and with each whole step, so the last steps are Newton's own.
        diagonal = ridge + lasso * bend + damping * np.abs(gradient).max() + rounding
        scale, gap = max(abs(value), 1), smoothing * lasso.sum()
        # With several classes it only guides the conjugate gradients, and one step's serves the next too.
        if outputs == 1 or number % 2 == 0:
            inverse = preconditioner.at(loss.curvature, diagonal, checkpoint)
        step = _conjugate_gradients(
            loss.hessian(diagonal), inverse, -gradient, _TOLERANCE * scale, checkpoint
        )
        decrement, change = -float(np.vdot(gradient, step)), matrix.times(step)
        length, value = _line_search(along, value, decrement)
        if not length:  # rounding hides any further gain
            converged = decrement < 10 * _TOLERANCE * scale
            break
        # The dual estimates each weight's sign. Letting it lag keeps the steps from overshooting zero.
        wanted = weights / size + bend * step
        dual = np.clip(wanted, dual - 0.99 * (1 + dual), dual + 0.99 * (1 - dual))
        weights, scores = weights + length * step, scores + length * change
        damping /= _EASING if length >= 1 else length
        if converged := decrement < _TOLERANCE * scale and gap < _GAP * scale:
            break
        if gap >= _GAP * scale and decrement < 10 * gap and length > 0.2:
            value += cost(weights, smoothing / 10) - cost(weights, smoothing)
            smoothing /= 10

    # Weights that the L1 term holds at zero must be exactly zero, or their noise would rank the rows.
    sparse = np.where((lasso > 0) & (np.abs(weights) < min(1e-4, 1e4 * smoothing)), 0, weights)
    with_zeros, without = (loss(matrix.times(own)) + cost(own, 0) for own in (sparse, weights))
    best = sparse if with_zeros <= without + 1e-11 * max(without, 1) else weights
    return Solution(from_blocks(best, outputs)[np.argsort(columns)], bool(converged))


def _line_search(along: Callable[[float], float], value: float, decrement: float) -> tuple[float, float]:
    """A step's length, or 0, and the objective there, which is where `along` was last called."""
    length, reached = 1.0, along(1.0)
    if value - reached > _BEYOND_QUADRATIC * decrement:
        return (2.0, further) if (further := along(2.0)) < reached else (1.0, along(1.0))
    while not reached <= value - 1e-4 * length * decrement + 1e-13 * abs(value):
        if (length := length / 2) < 1e-12:
            return 0.0, value
        reached = along(length)
    return length, reached


def _conjugate_gradients(
    multiply: Operator,
    precondition: Operator,
    residual: np.ndarray,
    tolerance: float,
    checkpoint: Callable[[], None],
) -> np.ndarray:
    """It stops by what is left to gain. SciPy's stops by the residual, which overlooks rare labels."""
    step, direction = np.zeros(residual.shape), precondition(residual)
    left, gained = np.vdot(residual, direction), 0.0
    for _ in range(_MOST_PRODUCTS):
        checkpoint()
        product = multiply(direction)
        if not (bend := np.vdot(direction, product)) > 0:
            break
        length, before = left / bend, left
        step, residual, gained = (
            step + length * direction,
            residual - length * product,
            gained + length * left,
        )
        guess = precondition(residual)
        # A step that would end the fit is found closely, lest it be small only for being unfinished.
        forcing = _FORCING if gained > tolerance else _FORCING / 10
        if (left := np.vdot(residual, guess)) <= forcing**2 * gained:
            break
        direction = guess + left / before * direction
    return step


@compiled(error_model="numpy")
def _log_loss(
    scores: np.ndarray,
    observed: np.ndarray,
    totals: np.ndarray,
    outputs: int,
    y_proba: np.ndarray,
    residual: np.ndarray,
    curvature: np.ndarray,
) -> float:
    """Also fills the last three: the probabilities, and the loss's first and second derivative by a score.

    A single output is the score of the second class, where the first has 0.
    """
    blocks, rows, length = scores.shape
    loss = 0.0
    for row in range(rows):
        top = 0.0 if outputs == 1 else -np.inf
        for block in range(blocks):
            for k in range(min(length, outputs - block * length)):
                top = max(top, scores[block, row, k])
        odds, own = (np.exp(-top) if outputs == 1 else 0.0), totals[row] * top
        for block in range(blocks):
            for k in range(min(length, outputs - block * length)):
                y_proba[block, row, k] = np.exp(scores[block, row, k] - top)
                odds += y_proba[block, row, k]
                own -= observed[block, row, k] * scores[block, row, k]
        loss += own + totals[row] * np.log(odds)
        for block in range(blocks):
            for k in range(min(length, outputs - block * length)):
                y_proba[block, row, k] = chance = y_proba[block, row, k] / odds
                residual[block, row, k] = totals[row] * chance - observed[block, row, k]
                curvature[block, row, k] = totals[row] * chance * (1 - chance)
    return loss
