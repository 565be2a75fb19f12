"""Every score of one condition, from its pooled out-of-fold predictions."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from utility_core.prediction.dataset import Rows

CURVE_POINTS = 100
_CALIBRATION_BINS = 10
METRIC_NAMES = ("accuracy", "auc", "brier")


@dataclass(frozen=True, eq=False)
class ClassScores:
    """One class against the rest. A score that needs rows which the condition lacks is NaN."""

    rows: int
    sensitivity: float
    specificity: float
    auc: float
    brier: float
    roc: pd.DataFrame = field(repr=False)
    """100 points at even steps along the curve: fpr, tpr, threshold."""
    precision_recall: pd.DataFrame = field(repr=False)
    """recall, precision, threshold."""
    calibration: pd.DataFrame = field(repr=False)
    """For each tenth of the probability scale that has rows: predicted, observed, rows."""


@dataclass(frozen=True, eq=False)
class Scores:
    accuracy: float
    auc: float
    brier: float
    per_class: dict[str, ClassScores] = field(repr=False)
    confusion: pd.DataFrame = field(repr=False)
    """Rows are the true classes and columns the predicted ones."""
    converged: bool = True


@dataclass(frozen=True, eq=False)
class ScoredPredictions:
    """Scores, with what each row contributes to them."""

    scores: Scores
    rows: Rows
    y_proba: np.ndarray
    predicted: np.ndarray
    placement: np.ndarray
    """For each slot and true class, a row's influence on the overall AUC (DeLong's components)."""

    def by_row(self, metric: str) -> np.ndarray:
        """Values whose mean is the metric. For the AUC they are its linear approximation."""
        slot, y_true = self.rows.slot, self.rows.y_true
        if metric == "accuracy":
            return (self.predicted[slot] == y_true).astype(float)
        if metric == "auc":
            return self.scores.auc + self.placement[slot, y_true]
        squares = (self.y_proba**2).sum(axis=1, keepdims=True)
        return ((squares - 2 * self.y_proba + 1) / self.y_proba.shape[1])[slot, y_true]


def score_predictions(
    y_proba: np.ndarray,
    rows: Rows,
    classes: tuple[str, ...],
    *,
    converged: bool = True,
    predicted: np.ndarray | None = None,
) -> ScoredPredictions:
    slots, count = y_proba.shape
    truths = np.bincount(rows.slot.astype(np.int64) * count + rows.y_true, minlength=slots * count)
    truths = truths.reshape(slots, count)
    sizes, total = truths.sum(axis=1), len(rows.y_true)
    predicted = y_proba.argmax(axis=1) if predicted is None else predicted
    confusion = np.array([np.bincount(predicted, column, count) for column in truths.T]).astype(np.int64)

    per_class, placement, ranked = {}, np.zeros((slots, count)), 0
    for k, name in enumerate(classes):
        score, positive = y_proba[:, k], truths[:, k]
        positives = int(positive.sum())
        negatives = total - positives
        thresholds, level = np.unique(-score, return_inverse=True)
        tps, fps = np.bincount(level, positive), np.bincount(level, sizes - positive)
        auc = np.nan
        if positives and negatives:
            outranked = (negatives - np.cumsum(fps) + fps / 2) / negatives
            outranking = (np.cumsum(tps) - tps / 2) / positives
            auc = float(tps @ outranked / positives)
            as_negative = (outranking[level] - auc) * total / negatives
            placement += as_negative[:, None]
            placement[:, k] += (outranked[level] - auc) * total / positives - as_negative
            ranked += 1
        false_alarms = confusion[:, k].sum() - confusion[k, k]
        used = tps + fps > 0
        curve = np.cumsum(tps[used]), np.cumsum(fps[used]), -thresholds[used]
        per_class[name] = ClassScores(
            rows=positives,
            sensitivity=float(confusion[k, k] / positives) if positives else np.nan,
            specificity=float(1 - false_alarms / negatives) if negatives else np.nan,
            auc=auc,
            brier=float((positive @ (1 - score) ** 2 + (sizes - positive) @ score**2) / total),
            roc=_roc(*curve),
            precision_recall=_precision_recall(*curve),
            calibration=_calibration(score, positive, sizes),
        )
    aucs = [scores.auc for scores in per_class.values() if not np.isnan(scores.auc)]
    scores = Scores(
        accuracy=float(confusion.trace() / total),
        auc=float(np.mean(aucs)) if aucs else np.nan,
        brier=float(np.mean([scores.brier for scores in per_class.values()])),
        per_class=per_class,
        confusion=pd.DataFrame(confusion, index=list(classes), columns=list(classes)),
        converged=converged,
    )
    return ScoredPredictions(scores, rows, y_proba, predicted, placement / max(ranked, 1))


def _roc(tps: np.ndarray, fps: np.ndarray, thresholds: np.ndarray) -> pd.DataFrame:
    if not tps[-1] or not fps[-1]:
        return pd.DataFrame(np.nan, index=range(CURVE_POINTS), columns=["fpr", "tpr", "threshold"])
    tpr, fpr = np.append(0, tps / tps[-1]), np.append(0, fps / fps[-1])
    # Even steps along the curve, not along one axis, keep a steep start.
    along, steps = tpr + fpr, np.linspace(0, 2, CURVE_POINTS)
    return pd.DataFrame(
        {
            "fpr": np.interp(steps, along, fpr),
            "tpr": np.interp(steps, along, tpr),
            "threshold": thresholds[np.searchsorted(along[1:], steps)],
        }
    )


def _precision_recall(tps: np.ndarray, fps: np.ndarray, thresholds: np.ndarray) -> pd.DataFrame:
    if not tps[-1]:
        return pd.DataFrame(np.nan, index=range(CURVE_POINTS), columns=["recall", "precision", "threshold"])
    recall = np.arange(1, CURVE_POINTS + 1) / CURVE_POINTS
    # Precision is not interpolated: each point has that of the first threshold to reach its recall.
    reached = np.searchsorted(tps, recall * tps[-1] - 1e-9)
    precision = tps[reached] / (tps + fps)[reached]
    return pd.DataFrame({"recall": recall, "precision": precision, "threshold": thresholds[reached]})


def _calibration(score: np.ndarray, positive: np.ndarray, sizes: np.ndarray) -> pd.DataFrame:
    tenth = np.minimum((score * _CALIBRATION_BINS).astype(int), _CALIBRATION_BINS - 1)
    rows = np.bincount(tenth, sizes)
    used = rows > 0
    return pd.DataFrame(
        {
            "predicted": np.bincount(tenth, score * sizes)[used] / rows[used],
            "observed": np.bincount(tenth, positive)[used] / rows[used],
            "rows": rows[used].astype(int),
        }
    )
