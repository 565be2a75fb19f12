"""What scoring a condition's predictions gives."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from utility_core.prediction.dataset import Rows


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


def _metric(name: str) -> Any:
    def read(scores: "Scores") -> float:
        if name not in scores.overall:
            raise AttributeError(f"This task has no {name}. It has {', '.join(scores.overall)}.")
        return scores.overall[name]

    return property(read)


@dataclass(frozen=True, eq=False, repr=False)
class Scores:
    """A classification has `accuracy`, `auc` and `brier`; a regression has `r2`, `rmse` and `mae`."""

    overall: dict[str, float]
    headline: float
    """The R², or the mean AUC of the classes that are large enough to score."""
    converged: bool = True
    per_class: dict[str, ClassScores] = field(default_factory=dict)
    confusion: pd.DataFrame = field(default_factory=pd.DataFrame)
    """Counts of rows. The index has the true classes, and the columns the predicted ones."""
    calibration: pd.DataFrame = field(default_factory=pd.DataFrame)
    """A regression's rows in bands of the prediction: predicted, observed, deviation, people."""
    residuals: pd.DataFrame = field(default_factory=pd.DataFrame)
    """A regression's histogram of true minus predicted: residual (the bin's middle), share, people."""

    accuracy, auc, brier = _metric("accuracy"), _metric("auc"), _metric("brier")
    r2, rmse, mae = _metric("r2"), _metric("rmse"), _metric("mae")

    def __repr__(self) -> str:
        return f"Scores({', '.join(f'{name}={value:.4f}' for name, value in self.overall.items())})"


@dataclass(frozen=True, eq=False)
class ScoredPredictions:
    scores: Scores
    rows: Rows
    values: np.ndarray
    """Shape (n_slots, n_outputs), as `Predictions.values`."""
    y_pred: np.ndarray
    """Shape (n_slots,). The predicted class or number."""
    by_row: Callable[[str], np.ndarray]
    """From a metric, or "headline", to values of shape (n_rows,) whose weighted mean it is.

    For a metric that is no mean, they are its linear approximation (its influence function).
    """

    @property
    def y_proba(self) -> np.ndarray:
        return self.values
