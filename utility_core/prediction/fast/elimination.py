"""An exact Newton step for logistic regression where one column, such as a postcode, has most of the weights.

A row has one of that column's labels, so their weights meet in no row and drop out of the equations by a
division. Classes meet only through a row's mean score, which is made an unknown of its own:

    sum(p * s^2) - sum(p * s)^2  =  the least over z of  sum(p * (s - z)^2)

With the rows in order of label, the equations for z are banded. What remains has only the other columns.
"""

from dataclasses import dataclass

import numpy as np
from scipy import linalg, sparse

from utility_core.compiled import compiled
from utility_core.prediction.split import Design

_FEWEST_LABELS = 200
_MOST_CELLS, _MOST_PRODUCTS = 1e7, 4e9  # of one step, which cannot be stopped


def worthwhile(rows: float, labels: int, others: int, outputs: int, band: float) -> bool:
    """`others` is the number of remaining columns, and `band` the most rows that have one label."""
    span = others * outputs + (band if outputs > 1 else 0)
    small = rows * span <= _MOST_CELLS and (rows + span) * span**2 <= _MOST_PRODUCTS
    return small and others > 0 and labels >= max(_FEWEST_LABELS, 2 * others)


@dataclass(frozen=True, eq=False)
class Elimination:
    wide: np.ndarray
    """Shape (width,). Whether each column of the design is one of the labels."""
    order: np.ndarray
    label: np.ndarray
    """Shape (n_rows,), ascending: here the rows are taken in `order`."""
    others: np.ndarray
    """Shape (n_rows, n_others)."""
    by_label: sparse.csr_array
    """Shape (n_labels, n_rows). Sums the rows of each label."""

    @classmethod
    def of(cls, design: Design, outputs: int) -> "Elimination | None":
        """None where another way is quicker."""
        place = np.ptp(design.index, axis=0).argmax()
        index, rows = design.index[:, place], len(design.index)
        order, sizes = np.argsort(index, kind="stable"), np.bincount(index - index.min())
        indicators = (design.value[:, place] == 1).all()
        if not indicators or not worthwhile(
            rows, len(sizes), design.width - len(sizes), outputs, sizes.max()
        ):
            return None
        wide, label = np.zeros(design.width, bool), index[order] - index.min()
        wide[index.min() : index.max() + 1] = True
        by_label = sparse.csr_array((np.ones(rows), (label, np.arange(rows))))
        return cls(wide, order, label, design.matrix()[order][:, ~wide].toarray(), by_label)

    def solve(
        self,
        y_proba: np.ndarray,
        totals: np.ndarray,
        penalty: np.ndarray,
        gradient: np.ndarray,
        jitter: float,
    ) -> np.ndarray:
        """The Hessian's inverse times `gradient`. Raises LinAlgError if it needs more `jitter`."""
        wide, label, others, by_label = self.wide, self.label, self.others, self.by_label
        (rows, width), outputs = others.shape, gradient.shape[1]
        y_proba, totals = y_proba[self.order], totals[self.order, None]
        mass = totals * (y_proba if outputs > 1 else y_proba.prod(axis=1, keepdims=True))  # (rows, outputs)

        # The labels' weights are `alone - follow @ rest`, plus what z adds.
        pivot = (by_label @ mass + penalty[wide]) * (1 + jitter) + jitter
        weighted = others[:, :, None] * mass[:, None, :]  # (rows, width, outputs)
        summed = (by_label @ weighted.reshape(rows, -1)).reshape(-1, width, outputs)
        follow, alone = summed / pivot[:, None, :], gradient[wide] / pivot
        blocks = (others.T @ weighted.reshape(rows, -1)).reshape(width, width, outputs)
        own = np.arange(width)
        blocks[own, own] = (blocks[own, own] + penalty[~wide]) * (1 + jitter) + jitter
        by_class = np.zeros((width, outputs, width, outputs))
        for k in range(outputs):
            by_class[:, k, :, k] = blocks[:, :, k] - summed[:, :, k].T @ follow[:, :, k]
        hessian = by_class.reshape(width * outputs, -1)
        wanted = (gradient[~wide] - np.einsum("jmk,jk->mk", summed, alone)).ravel()
        if outputs == 1:
            rest = linalg.cho_solve(
                linalg.cho_factor(hessian, check_finite=False), wanted, check_finite=False
            )[:, None]
        else:
            scaled, band = mass / pivot[label], np.zeros((np.bincount(label).max(), rows))
            band[0] = totals[:, 0] * (1 + jitter) + jitter - np.einsum("rk,rk->r", mass, scaled)
            for gap in range(1, len(band)):
                near = np.flatnonzero(label[gap:] == label[:-gap])
                band[gap, near] = -np.einsum("rk,rk->r", mass[near + gap], scaled[near])
            factor = linalg.cholesky_banded(band, lower=True, check_finite=False)
            link = (follow[label] * mass[:, None, :] - weighted).reshape(rows, -1)
            pull = np.einsum("rk,rk->r", mass, alone[label])[:, None]
            _forward(factor, link)
            _forward(factor, pull)
            hessian -= link.T @ link
            rest = linalg.cho_solve(
                linalg.cho_factor(hessian, check_finite=False),
                wanted - link.T @ pull[:, 0],
                check_finite=False,
            )
            z = linalg.lapack.dtbtrs(factor, pull - link @ rest[:, None], uplo="L", trans="T")[0]
            rest, alone = rest.reshape(width, outputs), alone + by_label @ (scaled * z)
        step = np.empty(gradient.shape)
        step[wide], step[~wide] = alone - np.einsum("jmk,mk->jk", follow, rest), rest
        return step


@compiled
def _forward(factor: np.ndarray, right: np.ndarray) -> None:
    """Solve by a banded lower triangle, in place. Unlike LAPACK, it skips the band's many zeros."""
    for row in range(len(right)):
        for gap in range(1, min(len(factor), row + 1)):
            entry = factor[gap, row - gap]
            if entry != 0:
                for column in range(right.shape[1]):
                    right[row, column] -= entry * right[row - gap, column]
        scale = 1 / factor[0, row]
        for column in range(right.shape[1]):
            right[row, column] *= scale
