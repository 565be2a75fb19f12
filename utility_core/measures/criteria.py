"""The scorecard's measures: five criteria that every family has in its own sense, and the detail behind."""

from dataclasses import replace
from functools import partial
from typing import Any

from utility_core.measures.measure import Measure

_criterion = partial(Measure, group="")
_COUNT: dict[str, Any] = {"form": ",.0f", "range": "0 or more"}
_NUMBER: dict[str, Any] = {"form": ".2f", "range": "any number"}


def _criteria(privacy: str, failure: str, quality: str) -> tuple[Measure, ...]:
    efficiency = "CPU seconds of the sanitising step alone, on all of the data: the median of three runs."
    scalability = "The slope of log time on log size: 1 is linear, 2 quadratic. Fixed costs put it below 1."
    return (
        _criterion("privacy_level", "Privacy level", privacy, higher_is_better=True),
        _criterion("hiding_failure", "Hiding failure", failure),
        _criterion("data_quality", "Data quality", quality, higher_is_better=True),
        _criterion("efficiency", "Efficiency", efficiency, form="seconds", range="0 or more"),
        _criterion("scalability", "Scalability", scalability, **_NUMBER),
    )


_ACCURACY = _criterion("accuracy", "Cells unchanged", "1 − changed cells / all cells.", higher_is_better=True)
_DISSIMILARITY = _criterion(
    "dissimilarity", "Dissimilarity", "Σ|f − f′| / Σf, where f is the count of an item or a value."
)
_COMMON = (
    _criterion(
        "completeness",
        "Completeness",
        "1 − cells newly unknown or removed / all cells.",
        higher_is_better=True,
    ),
    _criterion(
        "consistency",
        "Consistency",
        "Of the (row, constraint) pairs that are true in the original, the share that the release does not "
        "violate. An unknown cell violates nothing.",
        higher_is_better=True,
    ),
    _criterion(
        "peak_memory",
        "Peak memory",
        "The most that Python and NumPy held for the step.",
        form="megabytes",
        range="0 or more",
    ),
)

_FAMILIES = {
    "patterns": (
        *_criteria(
            "In the marked columns, the share of a cell's uncertainty that is left for someone who "
            "knows the method: H(X|X′) / H(X). It is 0 when one value fills every ? correctly.",
            "The share of the sensitive rules, visible before, that are still visible.",
            "The weakest of: cells unchanged, 1 − lost rules, and 1 − ghost rules.",
        ),
        _criterion("not_hidden", "Not past the margin", "Sensitive rules that miss the hidden test."),
        _criterion(
            "recovered_rules",
            "Back if every ? is filled alike",
            "The sensitive rules that are visible once every ? is set to 1, or every ? to 0.",
        ),
        _criterion("lost_rules", "Lost rules", "The other rules that are no longer visible."),
        _criterion("ghost_rules", "Ghost rules", "Of the rules now possible, those that did not hold."),
        _criterion("marked_cells", "Changed cells", "Cells turned into ?, decoys included.", **_COUNT),
        _ACCURACY,
        _DISSIMILARITY,
        *_COMMON,
        _criterion("rule_scalability", "Scalability in rules", "Log time on log rules.", **_NUMBER),
    ),
    "classifier": (
        *_criteria(
            "The best classifier's out-of-fold log-loss on the sensitive column, as a share of that "
            "column's entropy. 100% means that the release tells nothing about it.",
            "The share that remains of the best classifier's gain on the sensitive column: "
            "(AUC′ − 0.5) / (AUC − 0.5).",
            "The weaker of: 1 − structural loss (for synthetic rows, fidelity), and the utility kept for the "
            "target.",
        ),
        _criterion(
            "original_privacy_level",
            "Privacy level, original",
            "The same, before the method.",
            higher_is_better=True,
        ),
        _criterion("sensitive_auc", "AUC on the sensitive column", "Of the best classifier.", **_NUMBER),
        _criterion("original_sensitive_auc", "AUC, original", "The same, before the method.", **_NUMBER),
        _criterion("structural_loss", "Structural loss", "0 for exact cells, 100% if all are *."),
        _criterion(
            "fidelity",
            "Fidelity",
            "How well the columns' distributions and associations survive.",
            higher_is_better=True,
        ),
        _criterion(
            "utility_kept",
            "Utility kept",
            "The share of the AUC gain (or of R²) on the target that stays.",
            higher_is_better=True,
        ),
        _criterion("suppressed_rows", "Suppressed rows", "Rows with no quasi-identifier left.", **_COUNT),
        _ACCURACY,
        _DISSIMILARITY,
        *_COMMON,
    ),
    "clusters": (
        *_criteria(
            "In the least protected column, the share of uncertainty left: H(X|X′) / H(X), in "
            "ten bins. It flatters rotation, which a few known rows undo: see hiding failure.",
            "The share of cells recovered to within the tolerance, by the better of the release as "
            "it is and a least-squares map fitted on a few known rows.",
            "The share of rows that k-means puts in the same cluster as on the original.",
        ),
        _criterion("misclassification", "Rows that change cluster", "Under the best matching."),
        _criterion("restart_floor", "… on a mere restart", "k-means against itself on the original."),
        _criterion(
            "adjusted_rand",
            "Adjusted Rand index",
            "1: same clusters; 0: chance.",
            higher_is_better=True,
            **_NUMBER,
        ),
        _criterion(
            "variance_privacy",
            "Variance of the change",
            "The smallest Var(X − X′) / Var(X) of a column. It flatters rotation too.",
            higher_is_better=True,
            **_NUMBER,
        ),
        _criterion("rms_change", "Typical change", "Root mean square, in deviations.", **_NUMBER),
        *_COMMON,
    ),
}
MEASURES = tuple(
    replace(measure, group=family) for family, measures in _FAMILIES.items() for measure in measures
)
