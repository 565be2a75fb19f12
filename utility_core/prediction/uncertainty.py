"""How far chance could have moved a difference between two conditions."""

import math
from dataclasses import dataclass

import numpy as np

from utility_core.measures.measure import Interval
from utility_core.measures.scores import gain_kept
from utility_core.prediction.dataset import Rows
from utility_core.prediction.scores import ScoredPredictions

Z = 1.959963984540054


@dataclass(frozen=True)
class PairedEstimates:
    """Two estimates of one metric, with their variances and covariance."""

    before: float
    after: float
    before_variance: float
    after_variance: float
    covariance: float

    def contrast(self, share: float = 1.0, origin: float = 0.0) -> Interval:
        """(after − origin) − share × (before − origin); by default, the plain difference."""
        estimate = (self.after - origin) - share * (self.before - origin)
        variance = self.after_variance - 2 * share * self.covariance + share**2 * self.before_variance
        margin = Z * math.sqrt(max(variance, 0))
        return Interval(estimate, estimate - margin, estimate + margin)

    def clearly_above(self, origin: float) -> bool:
        return self.before - origin > Z * math.sqrt(self.before_variance)

    def ratio(self, origin: float) -> Interval | None:
        """(after − origin) / (before − origin) with Fieller's interval; None if the divisor could be 0."""
        if not self.clearly_above(origin) or math.isnan(self.after):
            return None
        top, bottom = self.after - origin, self.before - origin
        square = bottom**2 - Z**2 * self.before_variance
        middle = top * bottom - Z**2 * self.covariance
        margin = math.sqrt(max(middle**2 - square * (top**2 - Z**2 * self.after_variance), 0))
        return Interval(
            gain_kept(self.before, self.after, origin), (middle - margin) / square, (middle + margin) / square
        )


def nadeau_bengio_factor(folds: int) -> float:
    """Row-wise variance treats the fitted models as fixed, though they too vary with the sample.

    This is Nadeau and Bengio's correction for overlapping training sets, as a factor on the variance.
    """
    return 1 + folds / (folds - 1)


def paired_estimates(
    before: ScoredPredictions, after: ScoredPredictions, metric: str, *, paired: bool, folds: int
) -> PairedEstimates:
    first, second = (_influence(scored.by_row(metric), scored.rows) for scored in (before, after))

    def covariance(a: np.ndarray, b: np.ndarray) -> float:
        return nadeau_bengio_factor(folds) * float((a * b).sum()) / (len(a) * max(len(a) - 1, 1))

    return PairedEstimates(
        getattr(before.scores, metric),
        getattr(after.scores, metric),
        covariance(first, first),
        covariance(second, second),
        covariance(first, second) if paired else 0.0,
    )


def beats_baseline(scored: ScoredPredictions, metric: str, origin: float, folds: int) -> bool:
    """Whether the metric is clearly above `origin`, which is its value with no skill."""
    return paired_estimates(scored, scored, metric, paired=True, folds=folds).clearly_above(origin)


def _influence(values: np.ndarray, rows: Rows) -> np.ndarray:
    """Shape (n_clusters,). Independent terms, whose mean is the error of the weighted mean of `values`."""
    if rows.weight is None:
        terms = values - values.mean()
    else:
        terms = (values - np.average(values, weights=rows.weight)) * rows.weight / rows.weight.mean()
    if rows.clusters is None:
        return terms
    sums = np.bincount(rows.clusters, terms)
    return sums * len(sums) / len(terms)
