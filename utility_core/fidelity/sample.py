"""A table as the estimators see it, and what they return."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Literal

import numpy as np

from utility_core.fidelity.design import Design
from utility_core.fidelity.spread import Spread, original_spread, release_spread
from utility_core.provenance.keys import likely_people
from utility_core.serialise import Undefined
from utility_core.tables.original import Original
from utility_core.tables.release import Release
from utility_core.tables.table import count_distinct

EstimateKind = Literal["mean", "share", "mean_difference", "share_difference", "intercept", "coefficient"]
Bound = Literal["lower", "upper"]


@dataclass(frozen=True)
class Measurement:
    value: float
    variance: float
    """From sampling."""
    row_variance: float
    """The same, if every row were a cluster of its own."""
    coarse_variance: float
    """From not knowing where in its range or set each value lies."""
    freedom: float
    people: int
    """The fewest in any group that it describes."""
    holders: int | None = None
    """For a share: the fewest who have the value."""
    bound: Bound | None = None
    magnitude: float = 1.0
    """Of the terms that add up to it, which sets its rounding error."""


@dataclass(frozen=True)
class Estimate:
    name: str
    kind: EstimateKind
    columns: tuple[str, ...]
    """All that it is computed from, but the weights."""
    measurement: Measurement | Undefined
    note: str = ""


@dataclass(frozen=True, eq=False)
class Sample:
    original: Original
    spread: Callable[[str], Spread]
    weights: np.ndarray
    """Shape (n_rows,). 0 leaves a row out."""
    original_rows: np.ndarray | None
    """None unless each row is known to be that row of the original."""
    design: Design | None = None
    """The original's, so only where there are `original_rows`."""

    @classmethod
    def of_original(cls, original: Original, design: Design | None = None) -> "Sample":
        rows = np.arange(original.table.rows)
        weights = np.ones(len(rows)) if original.weights is None else original.weights
        return cls(
            original, cache(lambda name: original_spread(original.column(name))), weights, rows, design
        )

    @classmethod
    def of_release(cls, release: Release, design: Design | None = None) -> "Sample":
        """With the release's own weights, as its recipient has no others."""
        weights, pairing = release_weights(release), release.pairing
        return cls(
            release.original,
            cache(lambda name: release_spread(release, name)),
            np.ones(release.table.rows) if weights is None else weights,
            pairing.original_rows if pairing.exact else None,
            design if pairing.exact else None,
        )

    @property
    def too_few(self) -> str:
        return f"fewer than two {'clusters' if self.design else 'people'} are left for it"

    def _keys(self, keys: np.ndarray, rows: np.ndarray) -> np.ndarray:
        return rows if self.original_rows is None else keys[self.original_rows[rows]]

    def clusters(self, rows: np.ndarray) -> np.ndarray:
        """For those rows: the survey's clusters, or else their households, their people or themselves."""
        original = self.original
        if self.design:
            return self._keys(self.design.clusters, rows)
        return self._keys(original.households if original.roles.household else likely_people(original), rows)

    def count_clusters(self, rows: np.ndarray) -> int:
        return count_distinct(self.clusters(rows))

    def freedom(self, rows: np.ndarray) -> int:
        """The degrees of freedom of their mean."""
        if self.design and self.original_rows is not None:
            return self.design.freedom(self.original_rows[rows])
        return self.count_clusters(rows) - 1

    def count_people(self, rows: np.ndarray) -> int:
        people = likely_people(self.original)
        if self.original_rows is None:
            return int(len(rows) * (people.max() + 1) / max(len(people), len(self.weights)))
        return count_distinct(self._keys(people, rows))

    def variances(self, rows: np.ndarray, influence: np.ndarray, groups: int, n: int) -> tuple[float, float]:
        """Taylor linearisation in a sample of `n` rows in `groups` clusters: by cluster, and by row."""
        by_row = float(influence @ influence) * n / (n - 1)
        if self.design and self.original_rows is not None:
            return self.design.variance(self.original_rows[rows], influence), by_row
        totals = np.bincount(self.clusters(rows), influence)
        return float(totals @ totals) * groups / (groups - 1), by_row


def release_weights(release: Release) -> np.ndarray | None:
    """None if the original has no weights, or the release none that can be used."""
    name = release.original.roles.sample_weight
    if name is None or (spread := release_spread(release, name)).says_nothing:
        return None
    weights = np.nan_to_num(spread.moments()[0]).clip(0)[spread.codes]
    return weights if weights.any() else None


def unreadable(spread: Spread) -> str | None:
    """Why a column gives no estimate at all."""
    if spread.says_nothing:
        return f"'{spread.original.name}' is blank or absent"
    if (spread.foreign | spread.blank).all():
        return f"the labels of '{spread.original.name}' could not be tied to the original's values"
    return None


def coarse_variance(
    spread: Spread, rows: np.ndarray, leverage: np.ndarray, within: np.ndarray, *, scatter: bool = True
) -> float:
    """What ranges and sets add to an estimate that moves by `leverage` for each unit of a row's value.

    Values scatter about their label's mean, with the variance `within` (n_labels,), and all that share a
    label may lean to one side. A density of any straight slope over a range moves its mean by a ninth of
    that variance; shares of any size among m members move it by 1 / (m + 1).
    """
    if not within.any():
        return 0.0
    labels = spread.codes[rows]
    lean = np.where(spread.sizes > 1, 1 / np.minimum(spread.sizes + 1, 9), 1 / 9)
    together = np.bincount(labels, leverage, len(within)) ** 2 @ (within * lean)
    return float(together + scatter * (leverage**2 @ within[labels]))
