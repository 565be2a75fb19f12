"""Marks such as `N` that stand among numbers, and say why a cell has none."""

import numpy as np
import pandas as pd

from utility_core.tables.columns.values import matches

INFINITE = r"(?i)[-+−]?(inf|infinity|∞|[1-9]([.,][0-9]+)?e\+?[1-9][0-9]{2,})"
"""With the numbers from `values.LARGEST` on."""
MARK = r"[^0-9]{1,40}"
"""A cell with a digit is a slip of the finger, as `4O` is, and a longer one is a remark."""
_MOST_MARKS = 2
# More than the answers of a usual question, or than the steps of a scale.
_MANY_NUMBERS = 20
_MANY_IF_UNREPEATED = 5


def find_marks(labels: pd.Index, counts: np.ndarray) -> np.ndarray:
    """Which labels would be marks, were the others numbers: the one or two commonest without a digit."""
    words = matches(labels, MARK)
    sizes = np.sort(counts[words])
    return words & (counts > (sizes[-_MOST_MARKS - 1] if len(sizes) > _MOST_MARKS else 0))


def are_many_numbers(different: int, cells: int) -> bool:
    """Whether so many different numbers in so many cells are a quantity, and not a list of answers."""
    return different > _MANY_NUMBERS or (different >= _MANY_IF_UNREPEATED and 2 * different > cells)
