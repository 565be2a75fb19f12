"""How far chance could have moved a difference between two conditions."""

import math
from dataclasses import dataclass

import numpy as np

from utility_core.classification.metrics import Graded

Z = 1.959963984540054


@dataclass(frozen=True)
class Interval:
    """An estimate with its 95% interval."""

    estimate: float
    low: float
    high: float


@dataclass(frozen=True)
class Spread:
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
        return Interval(top / bottom, (middle - margin) / square, (middle + margin) / square)


def widening(folds: int) -> float:
    """Row-wise variance treats the fitted models as fixed, though they too vary with the sample.

    This is Nadeau and Bengio's correction for overlapping training sets, as a factor on the variance.
    """
    return 1 + folds / (folds - 1)


def spread(before: Graded, after: Graded, metric: str, *, paired: bool, folds: int) -> Spread:
    first, second = (graded.by_row(metric) for graded in (before, after))
    first, second = first - first.mean(), second - second.mean()

    def covariance(a: np.ndarray, b: np.ndarray) -> float:
        return widening(folds) * float((a * b).sum()) / (len(a) * max(len(a) - 1, 1))

    return Spread(
        getattr(before.scores, metric),
        getattr(after.scores, metric),
        covariance(first, first),
        covariance(second, second),
        covariance(first, second) if paired else 0.0,
    )
