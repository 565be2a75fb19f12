"""Products of a one-hot design with a number for each class.

Such numbers are held *in blocks*: shape (n_blocks, n, n_lanes), with zeros beyond the last class.
"""

import math
from dataclasses import dataclass

import numpy as np

from utility_core.compiled import compiled
from utility_core.compiled.lanes import Lanes, add, lanes_for, load, spread, store, total

_CACHE_LINE = 64


def zeros(*shape: int) -> np.ndarray:
    """Aligned, as a vector that straddles two cache lines takes twice as long."""
    size = math.prod(shape)
    memory = np.zeros(size + _CACHE_LINE // 8)
    first = -memory.ctypes.data % _CACHE_LINE // 8
    return memory[first : first + size].reshape(shape)


def to_blocks(table: np.ndarray) -> np.ndarray:
    """From the shape (n, n_outputs)."""
    length = len(lanes_for(table.shape[1]))
    blocks = zeros(-(-table.shape[1] // length), len(table), length)
    for number, block in enumerate(blocks):
        own = table[:, number * length : (number + 1) * length]
        block[:, : own.shape[1]] = own
    return blocks


def from_blocks(blocks: np.ndarray, outputs: int) -> np.ndarray:
    return np.hstack(list(blocks))[:, :outputs]


@dataclass(frozen=True, eq=False)
class Matrix:
    """X, whose row i has `value[i, j]` in column `index[i, j]`."""

    index: np.ndarray
    value: np.ndarray
    width: int
    lanes: Lanes

    def times(self, weights: np.ndarray) -> np.ndarray:
        scores = zeros(len(weights), len(self.index), len(self.lanes))
        for own, out in zip(_aligned(weights), scores, strict=True):
            _times(self.index, self.value, own, out, self.lanes)
        return scores

    def transposed_times(self, rows: np.ndarray) -> np.ndarray:
        sums = zeros(len(rows), self.width, len(self.lanes))
        for own, out in zip(rows, sums, strict=True):
            _transposed_times(self.index, self.value, own, out, self.lanes)
        return sums

    def hessian_times(self, y_proba: np.ndarray, totals: np.ndarray, direction: np.ndarray) -> np.ndarray:
        """The log-loss's Hessian times a direction, in one pass over the rows."""
        sums, scores = zeros(*direction.shape), zeros(len(direction), len(self.lanes))
        _hessian_times(self.index, self.value, y_proba, totals, _aligned(direction), scores, sums, self.lanes)
        return sums


def _aligned(table: np.ndarray) -> np.ndarray:
    copy = zeros(*table.shape)
    copy[:] = table
    return copy


@compiled
def _times(index: np.ndarray, value: np.ndarray, weights: np.ndarray, out: np.ndarray, lanes: Lanes) -> None:
    for row in range(len(index)):
        score = spread(0.0, lanes)
        for j in range(index.shape[1]):
            score = score + spread(value[row, j], lanes) * load(weights, index[row, j], lanes)
        add(out, row, score)


@compiled
def _transposed_times(
    index: np.ndarray, value: np.ndarray, rows: np.ndarray, out: np.ndarray, lanes: Lanes
) -> None:
    for row in range(len(index)):
        own = load(rows, row, lanes)
        for j in range(index.shape[1]):
            add(out, index[row, j], spread(value[row, j], lanes) * own)


@compiled
def _hessian_times(
    index: np.ndarray,
    value: np.ndarray,
    y_proba: np.ndarray,
    totals: np.ndarray,
    direction: np.ndarray,
    scores: np.ndarray,
    out: np.ndarray,
    lanes: Lanes,
) -> None:
    (blocks, width, _), rows = direction.shape, len(index)
    for row in range(rows):
        mean = 0.0
        for block in range(blocks):
            score = spread(0.0, lanes)
            for j in range(index.shape[1]):
                own = load(direction, block * width + index[row, j], lanes)
                score = score + spread(value[row, j], lanes) * own
            store(scores, block, score)
            mean += total(score * load(y_proba, block * rows + row, lanes))
        for block in range(blocks):
            mass = spread(totals[row], lanes) * load(y_proba, block * rows + row, lanes)
            change = mass * (load(scores, block, lanes) + spread(-mean, lanes))
            for j in range(index.shape[1]):
                add(out, block * width + index[row, j], spread(value[row, j], lanes) * change)
