"""Draw the target again, so that a model trained on the release learns only what was measured.

Two-way tables leave open how columns act together on the target. The mixture fills that in by chance, and a
classifier would learn it. Of all the ways to keep the tables, logistic regression has the most entropy.
"""

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import softmax

from utility_core.prediction.threads import one_blas_thread

MOST_CLASSES = 40
_MOST_ROWS = 30_000
_STEPS = 40
_RIDGE = 0.1
"""Only enough to keep the coefficients finite."""


@one_blas_thread
def redrawn(states: np.ndarray, sizes: np.ndarray, target: int, random: np.random.Generator) -> np.ndarray:
    """`states` has shape (n_rows, n_columns)."""
    classes, width = int(sizes[target]), int(sizes.sum())
    places = states + (np.cumsum(sizes) - sizes).astype(np.int32)
    places[:, target] = places[:, target].min()  # the intercept
    starts = np.arange(0, places.size + 1, places.shape[1])
    design = csr_array((np.ones(places.size, np.float32), places.ravel(), starts), (len(places), width))
    part, wanted = design[:_MOST_ROWS].astype(float), np.eye(classes)[states[:_MOST_ROWS, target]]
    observed = part.T @ wanted
    penalty = np.where(np.arange(width) == places[0, target], 0, _RIDGE)[:, None]
    # In units of each coefficient's own curvature, rare states converge as quickly as common ones.
    unit = (observed / 2 + penalty + 1) ** -0.5

    def loss(scaled: np.ndarray) -> tuple[float, np.ndarray]:
        coefficients = scaled.reshape(unit.shape) * unit
        # With a row for each class, the sums over the few classes are those of long rows.
        logits = np.ascontiguousarray((part @ coefficients).T)
        top = logits.max(axis=0)
        odds = np.exp(logits - top)
        total = odds.sum(axis=0)
        misfit = (top + np.log(total)).sum() + (coefficients * (penalty * coefficients / 2 - observed)).sum()
        return misfit, ((part.T @ (odds / total).T - observed + penalty * coefficients) * unit).ravel()

    found = minimize(loss, np.zeros(unit.size), jac=True, method="L-BFGS-B", options={"maxiter": _STEPS})
    logits = design @ (found.x.reshape(unit.shape) * unit)
    # Evenly spread draws, in the order of the chances, keep each class's count nearly exact.
    points = np.empty(len(states))
    points[np.argsort(logits[:, 0] - logits[:, -1])] = (
        random.random() + np.arange(len(states)) * 0.618033988749895
    ) % 1
    return np.minimum((np.cumsum(softmax(logits, axis=1), axis=1) < points[:, None]).sum(axis=1), classes - 1)
