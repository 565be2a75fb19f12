"""Every score of a regression's condition, from its pooled out-of-fold predictions."""

import numpy as np
import pandas as pd

from utility_core.prediction.dataset import Rows
from utility_core.prediction.scores import ScoredPredictions, Scores

_MOST_BANDS = 20
_ROWS_IN_BAND = 30
_RESIDUAL_EDGES = np.linspace(-4, 4, 42)


def score_numbers(values: np.ndarray, rows: Rows, *, converged: bool = True) -> ScoredPredictions:
    """`values`: shape (n_slots, 1)."""
    y_pred = values[:, 0]
    weight = np.ones(len(rows.slot)) if rows.weight is None else rows.weight

    def mean(numbers: np.ndarray) -> float:
        return float(np.average(numbers, weights=weight))

    residual, centre = rows.y_true - y_pred[rows.slot], mean(rows.y_true)
    mse, variance = mean(residual**2), mean((rows.y_true - centre) ** 2) or np.nan
    overall = {"r2": 1 - mse / variance, "rmse": mse**0.5, "mae": mean(np.abs(residual))}

    def by_row(metric: str) -> np.ndarray:
        error = rows.y_true - y_pred[rows.slot]
        if metric == "mae":
            return np.abs(error)
        if metric == "rmse":
            return overall["rmse"] + (error**2 - mse) / (2 * overall["rmse"] or 1)
        return overall["r2"] - (error**2 - mse / variance * (rows.y_true - centre) ** 2) / variance

    scores = Scores(
        overall,
        overall["r2"],
        converged,
        calibration=_calibration(y_pred[rows.slot], rows, weight),
        residuals=_residuals(residual, rows, weight, 1.0 if np.isnan(variance) else variance**0.5),
    )
    return ScoredPredictions(scores, rows, values, y_pred, by_row)


def _calibration(y_pred: np.ndarray, rows: Rows, weight: np.ndarray) -> pd.DataFrame:
    count = int(np.clip(len(y_pred) // _ROWS_IN_BAND, 1, _MOST_BANDS))
    band = np.searchsorted(np.quantile(y_pred, np.arange(1, count) / count), y_pred)
    total = np.bincount(band, weight, count)

    def mean(numbers: np.ndarray) -> np.ndarray:
        return np.bincount(band, weight * numbers, count) / np.where(total > 0, total, 1)

    observed = mean(rows.y_true)
    table = {
        "predicted": mean(y_pred),
        "observed": observed,
        "deviation": np.sqrt(mean((rows.y_true - observed[band]) ** 2)),
        "people": rows.people(band, count),
    }
    return pd.DataFrame(table)[total > 0].reset_index(drop=True)


def _residuals(residual: np.ndarray, rows: Rows, weight: np.ndarray, deviation: float) -> pd.DataFrame:
    """The bins follow the target's deviation, so that conditions share them. The outer two are open."""
    edges = _RESIDUAL_EDGES * deviation
    place, count = np.searchsorted(edges[1:-1], residual), len(edges) - 1
    return pd.DataFrame(
        {
            "residual": (edges[:-1] + edges[1:]) / 2,
            "share": np.bincount(place, weight, count) / weight.sum(),
            "people": rows.people(place, count),
        }
    )
