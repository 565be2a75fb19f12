"""Every score of a classification's condition, from its pooled out-of-fold predictions."""

import numpy as np
import pandas as pd

from utility_core.prediction.dataset import Rows
from utility_core.prediction.regression_metrics import score_numbers
from utility_core.prediction.scores import ClassScores, ScoredPredictions, Scores

CURVE_POINTS = 100
FEWEST_IN_CLASS = 10
_CALIBRATION_BINS = 10


def scorable_classes(rows: Rows, count: int) -> np.ndarray:
    """Shape (n_classes,). Whether a class, and the rest, have people enough for an AUC to rest on."""
    counted = rows.y_true if rows.weight is None else np.where(rows.weight > 0, rows.y_true, count)
    people = rows.people(counted, count + 1)[:count]
    return np.minimum(people, people.sum() - people) >= FEWEST_IN_CLASS


def score_predictions(
    y_proba: np.ndarray,
    rows: Rows,
    classes: tuple[str, ...],
    *,
    converged: bool = True,
    predicted: np.ndarray | None = None,
) -> ScoredPredictions:
    """`y_proba`: shape (n_slots, n_classes). Without classes, it is a regression's one column of numbers."""
    if not classes:
        return score_numbers(y_proba, rows, converged=converged)
    slots, count = y_proba.shape
    y_pred = y_proba.argmax(axis=1) if predicted is None else predicted
    cell = rows.slot.astype(np.int64) * count + rows.y_true
    counts = np.bincount(cell, minlength=slots * count).reshape(slots, count)
    mass = (
        counts if rows.weight is None else np.bincount(cell, rows.weight, counts.size).reshape(slots, count)
    )
    sizes, slot_rows, total = mass.sum(axis=1), counts.sum(axis=1), mass.sum()
    confusion, weighted = (
        np.array([np.bincount(y_pred, column, count) for column in m.T]) for m in (counts, mass)
    )
    scorable = scorable_classes(rows, count)

    # For each slot and true class, a row's influence on the sum of the AUCs (DeLong's components).
    placement = {"auc": np.zeros((slots, count)), "headline": np.zeros((slots, count))}
    aucs: dict[str, list[float]] = {"auc": [], "headline": []}
    per_class = {}
    for k, name in enumerate(classes):
        score, positive = y_proba[:, k], mass[:, k]
        negative = sizes - positive
        positives, negatives = positive.sum(), negative.sum()
        thresholds, level = np.unique(-score, return_inverse=True)
        tps, fps = np.bincount(level, positive), np.bincount(level, negative)
        auc = np.nan
        if positives and negatives:
            below = negatives - np.cumsum(fps) + fps / 2
            outranked, outranking = below / negatives, (np.cumsum(tps) - tps / 2) / positives
            auc = float(tps @ below / (positives * negatives))  # a sum of counts is exact in any order
            as_negative = (outranking[level] - auc) * total / negatives
            for mean in ("auc", "headline") if scorable[k] or not scorable.any() else ("auc",):
                placement[mean] += as_negative[:, None]
                placement[mean][:, k] += (outranked[level] - auc) * total / positives - as_negative
                aucs[mean].append(auc)
        false_positives = weighted[:, k].sum() - weighted[k, k]
        used = tps + fps > 0
        curve = np.cumsum(tps[used]), np.cumsum(fps[used]), -thresholds[used]
        per_class[name] = ClassScores(
            rows=int(counts[:, k].sum()),
            sensitivity=float(weighted[k, k] / positives) if positives else np.nan,
            specificity=float(1 - false_positives / negatives) if negatives else np.nan,
            auc=auc,
            brier=float((positive @ (1 - score) ** 2 + negative @ score**2) / total),
            roc=_roc(*curve),
            precision_recall=_precision_recall(*curve),
            calibration=_calibration(score, positive, sizes, slot_rows),
        )
    means = {mean: float(np.mean(auc)) if auc else np.nan for mean, auc in aucs.items()}
    if len(aucs["auc"]) == len(aucs["headline"]):
        placement["headline"] = placement["auc"]

    def by_row(metric: str) -> np.ndarray:
        if metric == "accuracy":
            return (y_pred[rows.slot] == rows.y_true).astype(float)
        if metric in means:
            return means[metric] + placement[metric][rows.slot, rows.y_true] / max(len(aucs[metric]), 1)
        squares = (y_proba**2).sum(axis=1, keepdims=True)
        return ((squares - 2 * y_proba + 1) / count)[rows.slot, rows.y_true]

    overall = {
        "accuracy": float(weighted.trace() / total),
        "auc": means["auc"],
        "brier": float(np.mean([scores.brier for scores in per_class.values()])),
    }
    table = pd.DataFrame(confusion.astype(np.int64), index=list(classes), columns=list(classes))
    scores = Scores(overall, means["headline"], converged, per_class, table)
    return ScoredPredictions(scores, rows, y_proba, y_pred, by_row)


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
    reached = np.searchsorted(tps, recall * tps[-1] - 1e-9).clip(max=len(tps) - 1)
    precision = tps[reached] / (tps + fps)[reached]
    return pd.DataFrame({"recall": recall, "precision": precision, "threshold": thresholds[reached]})


def _calibration(
    score: np.ndarray, positive: np.ndarray, sizes: np.ndarray, rows: np.ndarray
) -> pd.DataFrame:
    """Each has the shape (n_slots,). `positive` and `sizes` are weighted."""
    tenth = np.minimum((score * _CALIBRATION_BINS).astype(int), _CALIBRATION_BINS - 1)
    mass = np.bincount(tenth, sizes)
    used = mass > 0
    return pd.DataFrame(
        {
            "predicted": np.bincount(tenth, score * sizes)[used] / mass[used],
            "observed": np.bincount(tenth, positive)[used] / mass[used],
            "rows": np.bincount(tenth, rows)[used].astype(int),
        }
    )
