"""Whether a release's two-way tables are those of the original's rows, with each column changed by itself.

Replacing cells at random, as PRAM and swapping do, keeps a share a of a column. A pair's departure from
independence then shrinks by c = a * a'. The original's own accidents of sampling shrink with it, so what is
left over has 1 - c ** 2 times the variance of sampling. Noise does nearly the same. Rows that were drawn
afresh, from whatever model, leave at least the whole of that variance.

No row need stand out for this, so it keeps its power in large and narrow tables, where linking has none.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from utility_core.provenance.fellegi_sunter import Cells

_BANDS, _MOST_COLUMNS, _STEPS = 6, 16, 30
_BLURRED = 0.3
"""Noise blurs a table as well as shrinking it. In census columns, this much of the loss is left over too."""
_WEAKER = 0.9
"""Of the original's chi-square. Replacing 3% of all cells leaves less; fresh samples and trees leave more."""
_LEAST_KEPT = 0.2
"""The c of rows that keep under half of their cells. Columns that were drawn one by one have 0."""
_SAME_TOTALS = 1 / 3
"""Of the variance of sampling. A column's totals move by more if a fifth of its cells change their band."""


@dataclass(frozen=True)
class Attenuation:
    kept: float
    """The c of all pairs together."""
    fits: bool
    """Whether some share kept of each column explains the tables."""
    weaker: bool
    """Whether the columns are less associated than in another sample of the original's population."""
    shared: float
    """A lower bound on c, from the accidents of sampling that both tables have."""
    same_totals: bool
    """Whether the usual column of numbers, and that of categories, have the original's totals."""

    def hides_more_than(self, share: float) -> bool:
        """Whether the rows may all be real and changed, where only that share of them is seen to be."""
        if self.weaker:
            return self.fits and self.kept > max(share, _LEAST_KEPT)
        # Synthesisers that deal out real values, or fit counts, share the accidents but move no total.
        return self.shared > share and not self.same_totals


def attenuation(original: Cells, release: Cells, people: int) -> Attenuation | None:
    """For a release whose rows would be those of so many `people`. None if no pair of columns varies."""
    count, sampled = min(len(original.low), _MOST_COLUMNS), people / len(original)
    before, after = zip(*(_bands(original, release, column) for column in range(count)), strict=True)
    sums = np.zeros((4, count, count))
    for pair in combinations(range(count), 2):
        (was, _), (now, expected) = (_departure(*(side[c] for c in pair)) for side in (before, after))
        weight = np.divide(people, expected, out=np.zeros(expected.shape), where=expected > 0)
        sums[:3, *pair] = [np.sum(weight * a * b) for a, b in ((was, was), (was, now), (now, now))]
        sums[3, *pair] = np.prod([expected.any(axis=axis).sum() - 1 for axis in (0, 1)])
    old, both, new, freedom = sums + sums.transpose(0, 2, 1)
    if not (old * freedom).any():
        return None

    shares = np.ones(count)
    for column in list(range(count)) * _STEPS:  # alternating least squares
        shares[column] = np.clip(both[column] @ shares / max(old[column] @ shares**2, 1e-9), 0, 1)
    c = np.outer(shares, shares)
    left, lost = new - 2 * c * both + c**2 * old, (1 - c) ** 2 * old
    # Three standard errors of a median of chi-squares. Each pair stands twice.
    most = 1 + 3 * 1.25 * np.sqrt(4 / freedom.sum())
    kept, unshared = both.sum() / old.sum(), most * _typical(left, freedom, freedom)
    moved, numeric = people * np.array(list(map(_moved, before, after))), release.numeric[:count]
    return Attenuation(
        kept=float(kept),
        fits=bool(_typical(left, freedom + _BLURRED * lost, freedom) < most),
        weaker=bool(new.sum() < _WEAKER * np.sum(old + (1 - sampled) * freedom)),
        shared=float(min(kept, np.sqrt(max(1 - unshared, 0) / sampled))),
        same_totals=all(np.median(moved[sort]) < _SAME_TOTALS for sort in (numeric, ~numeric) if sort.any()),
    )


def _bands(original: Cells, release: Cells, column: int) -> list[np.ndarray]:
    """Both tables' cells in bands of about equal count in the original. Blanks have the last."""
    sides = [side.value[column] for side in (original, release)]
    if not release.numeric[column]:
        sides = [np.where(side.key[column] < 0, np.nan, side.key[column]) for side in (original, release)]
    values, counts = np.unique(sides[0][~np.isnan(sides[0])], return_counts=True)
    band = (_BANDS * (np.cumsum(counts) - counts / 2) / counts.sum()).astype(np.uint8)
    edges = (values[1:] + values[:-1]) / 2
    return [np.where(np.isnan(cells), _BANDS, band[edges.searchsorted(cells)]) for cells in sides]


def _departure(one: np.ndarray, other: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The two-way table of shares less what independence gives, and the latter."""
    size = _BANDS + 1
    table = np.bincount(one * size + other, minlength=size**2).reshape(size, size) / len(one)
    expected = np.outer(table.sum(axis=1), table.sum(axis=0))
    return table - expected, expected


def _moved(before: np.ndarray, after: np.ndarray) -> float:
    """The chi-square between a column's two sets of shares, for each row and degree of freedom."""
    old, new = (np.bincount(bands, minlength=_BANDS + 1) / len(bands) for bands in (before, after))
    used = old + new > 0
    return float(np.sum(2 * (new - old)[used] ** 2 / (old + new)[used]) / max(used.sum() - 1, 1))


def _typical(squares: np.ndarray, expected: np.ndarray, freedom: np.ndarray) -> float:
    """The median of chi-squares over what is expected, which is 1 if that is right (Wilson and Hilferty)."""
    used = freedom > 0
    ratios = squares[used] / expected[used] / (1 - 2 / (9 * freedom[used])) ** 3
    return float(np.quantile(ratios, 0.5, weights=freedom[used], method="inverted_cdf"))
