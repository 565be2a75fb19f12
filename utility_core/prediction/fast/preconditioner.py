"""The inverse of each class's own block of the Hessian, which for two classes is the whole of it.

A row has one label of the widest column, so those weights meet in no row and are eliminated by a division.
The *core* that remains, their Schur complement, has a Cholesky factor. Columns that do not fit into it are
represented by their diagonal.
"""

from collections.abc import Callable

import numpy as np
from scipy.linalg.lapack import dpotrf, dpotrs

from utility_core.compiled import compiled
from utility_core.compiled.lanes import Lanes, add, lanes_for, load, spread, store
from utility_core.prediction.fast.products import Matrix, zeros
from utility_core.prediction.split import Design

# A factorisation cannot be stopped, and every thread holds one for each class.
_MOST_CORE, _MOST_CELLS = 2000, 16_000_000
_JITTERS = (1e-13, 1e-10, 1e-7, 1e-4)


class Preconditioner:
    """`matrix` is the design with its rows in the order `rows`, and its columns in the order `columns`."""

    def __init__(self, design: Design, outputs: int) -> None:
        lanes, starts = lanes_for(outputs), design.index.min(axis=0).astype(np.int64)
        starts[0] = 0
        widths = np.diff(starts, append=design.width)
        order = np.argsort(widths, kind="stable")
        ends = np.cumsum(widths[order])
        most = min(_MOST_CORE, (_MOST_CELLS / (outputs + len(lanes))) ** 0.5)
        self.outputs, self.entries = outputs, int((ends[:-1] <= most).sum())
        self.core = int(widths[order[: self.entries]].sum())
        self.first_label = int(ends[-1] - widths.max())

        self.rows = np.argsort(design.index[:, order[-1]], kind="stable")
        self.columns = np.concatenate([starts[own] + np.arange(widths[own]) for own in order])
        moved = (ends - widths[order] - starts[order]).astype(np.int32)
        index = (design.index[:, order] + moved).astype(np.uint32, order="C").take(self.rows, axis=0)
        value = np.ascontiguousarray(design.value[:, order]).take(self.rows, axis=0)
        self.matrix = Matrix(index, value, design.width, lanes)
        bounds = np.searchsorted(index[:, -1], np.arange(self.first_label, design.width + 1))
        self._links = _find_links(self.matrix.index, bounds, self.entries, self.core)
        self._bounds = bounds

    def at(
        self, curvature: np.ndarray, penalty: np.ndarray, checkpoint: Callable[[], None]
    ) -> Callable[[np.ndarray], np.ndarray]:
        """What multiplies by the inverse of X' diag(curvature) X + diag(penalty). All are in blocks."""
        matrix, core, first, (starts, linked) = self.matrix, self.core, self.first_label, self._links
        lanes, length = matrix.lanes, len(matrix.lanes)
        diagonal, links, factors = zeros(*penalty.shape), zeros(len(penalty), len(linked), length), []
        diagonal += penalty
        for block, own in enumerate(curvature):
            schur = zeros(core, core, length)
            _eliminate(
                matrix.index, matrix.value, self.entries, own, self._bounds, starts, linked,
                diagonal[block], links[block], schur, lanes,
            )  # fmt: skip
            for lane in range(min(length, self.outputs - block * length) if core else 0):
                checkpoint()
                factors.append(_factor(schur[:, :, lane], penalty[block, :core, lane]))

        # One amount added to a column's weight in every class changes no probability, though each class by
        # itself resists it. `shift` is that move, in the classes where the data outweighs the penalty.
        shift = 1 - penalty / diagonal
        resistance = (shift * penalty).sum(axis=(0, 2), keepdims=True)
        ease = np.divide(self.outputs > 1, resistance, out=np.zeros(resistance.shape), where=resistance > 0)

        def solve(residual: np.ndarray) -> np.ndarray:
            guess, rest = residual / diagonal, residual[:, :core].copy()
            for block in range(len(guess)):
                _to_core(starts, linked, links[block], residual[block, first:], rest[block], lanes)
            for k, factor in enumerate(factors):
                block, lane = divmod(k, length)
                guess[block, :core, lane] = dpotrs(factor, rest[block, :, lane], lower=True)[0]
            for block, own in enumerate(guess):
                _to_labels(starts, linked, links[block], own[:core], own[first:], lanes)
            return guess + shift * (ease * (shift * residual).sum(axis=(0, 2), keepdims=True))

        return solve


def _factor(upper: np.ndarray, penalty: np.ndarray) -> np.ndarray:
    """Rounding can leave collinear columns just short of positive definite."""
    diagonal = upper.diagonal() + penalty
    for jitter in _JITTERS:
        lower = upper.copy().T
        np.fill_diagonal(lower, diagonal + jitter * diagonal.max())
        factor, failed = dpotrf(lower, lower=True, overwrite_a=True, clean=False)
        if not failed:
            return factor
    return np.diag(np.sqrt(np.abs(diagonal) + penalty))


@compiled
def _find_links(
    index: np.ndarray, bounds: np.ndarray, entries: int, core: int
) -> tuple[np.ndarray, np.ndarray]:
    """The core's columns that share a row with each label: `linked[starts[label]:starts[label + 1]]`."""
    starts, last = np.zeros(len(bounds), np.int64), np.full(core, -1)
    linked, found = np.empty(min(len(index) * entries, len(bounds) * core), np.uint32), 0
    for label in range(len(bounds) - 1):
        for row in range(bounds[label], bounds[label + 1]):
            for j in range(entries):
                last[index[row, j]] = label
        for column in range(core):
            if last[column] == label:
                linked[found] = column
                found += 1
        starts[label + 1] = found
    return starts, linked[:found]


@compiled(error_model="numpy")
def _eliminate(
    index: np.ndarray,
    value: np.ndarray,
    entries: int,
    curvature: np.ndarray,
    bounds: np.ndarray,
    starts: np.ndarray,
    linked: np.ndarray,
    diagonal: np.ndarray,
    links: np.ndarray,
    schur: np.ndarray,
    lanes: Lanes,
) -> None:
    """Add to the `diagonal`, and fill the upper triangle of `schur`.

    `links` gets how far each label's weight moves for a unit of each core weight, if all else is held.
    """
    core, first = len(schur), len(diagonal) - len(bounds) + 1
    shared = np.zeros((core, len(lanes)))
    for label in range(len(bounds) - 1):
        for row in range(np.uint64(bounds[label]), np.uint64(bounds[label + 1])):
            bend, last = load(curvature, row, lanes), spread(value[row, -1], lanes)
            for a in range(np.uint64(entries)):
                own, place = spread(value[row, a], lanes) * bend, index[row, a] * core
                add(shared, index[row, a], own * last)
                for b in range(a, np.uint64(entries)):
                    add(schur, place + index[row, b], own * spread(value[row, b], lanes))
            for a in range(index.shape[1]):
                add(diagonal, index[row, a], spread(value[row, a] ** 2, lanes) * bend)
        end, pivot = np.uint64(starts[label + 1]), spread(-1.0, lanes) * load(diagonal, first + label, lanes)
        for a in range(np.uint64(starts[label]), end):
            own, place = load(shared, linked[a], lanes) / pivot, linked[a] * core
            store(links, a, own)
            for b in range(a, end):
                add(schur, place + linked[b], own * load(shared, linked[b], lanes))
            store(shared, linked[a], spread(0.0, lanes))


@compiled
def _to_core(
    starts: np.ndarray,
    linked: np.ndarray,
    links: np.ndarray,
    labels: np.ndarray,
    core: np.ndarray,
    lanes: Lanes,
) -> None:
    for label in range(len(labels)):
        own = load(labels, label, lanes)
        for a in range(np.uint64(starts[label]), np.uint64(starts[label + 1])):
            add(core, linked[a], load(links, a, lanes) * own)


@compiled
def _to_labels(
    starts: np.ndarray,
    linked: np.ndarray,
    links: np.ndarray,
    core: np.ndarray,
    labels: np.ndarray,
    lanes: Lanes,
) -> None:
    for label in range(len(labels)):
        moved = spread(0.0, lanes)
        for a in range(np.uint64(starts[label]), np.uint64(starts[label + 1])):
            moved = moved + load(links, a, lanes) * load(core, linked[a], lanes)
        add(labels, label, moved)
