"""How much a released value tells about the true one."""

import numpy as np

from utility_core.tables.table import group_rows


def total_bits(codes: np.ndarray) -> float:
    """Rows times H(X), for a column of codes."""
    return conditional_bits(codes, np.zeros(len(codes), np.int8))


def conditional_bits(true: np.ndarray, shown: np.ndarray, weight: np.ndarray | None = None) -> float:
    """Rows times H(true | shown), for two columns of codes of shape (n_rows,)."""
    pair, example = group_rows([true, shown])
    counts = np.bincount(pair, weight)
    return float((counts * np.log2(np.bincount(shown, weight)[shown[example]] / counts)).sum())
