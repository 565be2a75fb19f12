"""One point of a ROC curve: who is flagged as a member of a class, and how rightly."""

from dataclasses import dataclass

import numpy as np

from utility_core.prediction.scores import ScoredPredictions

_ROUNDING = 1e-12
"""A sum of weights, or a recall of 7 in 100, must not miss its mark by the last bit."""


@dataclass(frozen=True, kw_only=True)
class OperatingPoint:
    """One class against the rest. A row is flagged if its probability is at least `threshold`.

    The counts are of rows. The shares are weighted as the curves are, and are NaN where they divide by 0.
    """

    threshold: float
    true_positives: int
    false_negatives: int
    false_positives: int
    true_negatives: int
    precision: float
    recall: float
    false_positive_rate: float


def at_threshold(scored: ScoredPredictions, positive: int, threshold: float) -> OperatingPoint:
    """`positive` is the class's number."""
    score, member, weight = _one_against_rest(scored, positive)
    cell = 2 * member + (score >= threshold)
    counts = np.bincount(cell, minlength=4).tolist()
    cleared, false_alarms, missed, found = np.bincount(cell, weight, minlength=4).tolist()
    return OperatingPoint(
        threshold=threshold,
        true_negatives=counts[0],
        false_positives=counts[1],
        false_negatives=counts[2],
        true_positives=counts[3],
        precision=_share(found, false_alarms),
        recall=_share(found, missed),
        false_positive_rate=_share(false_alarms, cleared),
    )


def at_recall(scored: ScoredPredictions, positive: int, recall: float) -> OperatingPoint:
    """The highest threshold that reaches `recall`. Tied rows are flagged together, so it may reach more."""
    score, member, weight = _one_against_rest(scored, positive)
    counted = member & (weight > 0)
    if not counted.any():
        return at_threshold(scored, positive, np.inf)
    order = np.argsort(-score[counted])
    found = np.cumsum(weight[counted][order])
    last = np.searchsorted(found, (recall - _ROUNDING) * found[-1])
    return at_threshold(scored, positive, float(score[counted][order[last]]))


def _one_against_rest(scored: ScoredPredictions, positive: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each row's probability, whether it is a member, and its weight."""
    rows = scored.rows
    weight = np.ones(len(rows.slot)) if rows.weight is None else rows.weight
    return scored.y_proba[rows.slot, positive].astype(float), rows.y_true == positive, weight


def _share(part: float, rest: float) -> float:
    return part / (part + rest) if part + rest else np.nan
