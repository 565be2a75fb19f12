"""Measures of how well models predict."""

from functools import partial

from utility_core.measures.measure import Measure

_score = partial(Measure, group="score")

MEASURES = (
    _score(
        "accuracy",
        "Accuracy",
        "The share of people classified correctly. It flatters when one class is far commoner than the rest.",
        formula="correct rows / all rows",
        higher_is_better=True,
        form=".4f",
        axis=True,
    ),
    _score(
        "auc",
        "AUC",
        "The chance that the model ranks a member of a class above a non-member.",
        formula="area under the ROC curve, averaged over the classes",
        range="0.5 (chance) to 1",
        higher_is_better=True,
        form=".4f",
        axis=True,
    ),
    _score(
        "brier",
        "Brier score",
        "How far the predicted probabilities are from what happened.",
        formula="mean of (probability − truth)², averaged over the classes",
        form=".4f",
        axis=True,
    ),
    _score(
        "gain_kept",
        "AUC gain kept",
        "How much of the model's advantage over guessing survives in the release.",
        formula="(output AUC − 0.5) / (input AUC − 0.5)",
        range="100% is nothing lost, 0% is chance",
        higher_is_better=True,
        axis=True,
    ),
    _score(
        "r2",
        "R²",
        "The share of the target's variance that the model explains in people it has not seen.",
        formula="1 − squared error / squared error of the mean",
        range="0 (no better than the mean; below 0 is worse) to 1",
        higher_is_better=True,
        form=".4f",
        axis=True,
    ),
    _score(
        "rmse",
        "RMSE",
        "The typical error in the target's own unit, with large errors counting most.",
        formula="square root of the mean of (true − predicted)²",
        range="0 upwards",
        form=",.5g",
        axis=True,
    ),
    _score(
        "mae",
        "MAE",
        "The average error in the target's own unit.",
        formula="mean of |true − predicted|",
        range="0 upwards",
        form=",.5g",
        axis=True,
    ),
    _score(
        "r2_kept",
        "R² kept",
        "How much of the variance that the model explains on the original it still explains on the release.",
        formula="output R² / input R²",
        range="100% is nothing lost, 0% is no better than the mean",
        higher_is_better=True,
    ),
    _score(
        "relative_accuracy",
        "Relative accuracy",
        "How much of the accuracy gained over the baseline survives. It is shown only if the "
        "input is clearly above the baseline, since it otherwise divides by noise.",
        formula="(output − baseline) / (input − baseline)",
        range="100% is nothing lost, 0% is the baseline",
        higher_is_better=True,
    ),
    _score(
        "brier_skill_score",
        "Brier skill",
        "How the release's probabilities compare with the original's.",
        formula="1 − output Brier / input Brier",
        range="0 is nothing lost, below 0 is a loss",
        higher_is_better=True,
        form=".4f",
    ),
    _score(
        "sensitivity",
        "Sensitivity",
        "The share of a class's members whom the model finds.",
        formula="members found / all members",
        higher_is_better=True,
        form=".4f",
    ),
    _score(
        "specificity",
        "Specificity",
        "The share of those outside a class whom the model rightly leaves out.",
        formula="non-members cleared / all non-members",
        higher_is_better=True,
        form=".4f",
    ),
)

CHANCE = 0.5
"""The AUC of guessing."""


def gain_kept(before: float, after: float, origin: float = CHANCE) -> float:
    """The share of a score's gain over `origin` that is left."""
    return (after - origin) / (before - origin)
