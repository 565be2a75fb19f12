"""Every measure, described once. Tables, charts, help and requirements all read these descriptions."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Measure:
    key: str
    title: str
    higher_is_better: bool
    help: str
    unit: str = "share"
    """`share`, `count`, `number`, `s` or `MB`."""

    def show(self, value: float) -> str:
        if self.unit == "share":
            # A small share must not read as none, nor a large one as all.
            text = f"{value:.1%}"
            rounded_away = text in ("0.0%", "100.0%") and 1e-9 < value < 1 - 1e-9
            return ("<0.1%" if value < 0.5 else ">99.9%") if rounded_away else text
        if self.unit == "number" and 0 < abs(value) < 0.1:
            return f"{value:.2g}"
        if self.unit == "s" and value < 0.1:
            return f"{1000 * value:.1f} ms"
        formats = {"count": "{:,.0f}", "number": "{:.2f}", "s": "{:,.2f} s", "MB": "{:.1f} MB"}
        return formats[self.unit].format(value)


@dataclass(frozen=True)
class Family:
    title: str
    measures: tuple[Measure, ...]
    rows: str = "rows"

    def measure(self, key: str) -> Measure:
        return next(measure for measure in self.measures if measure.key == key)


CRITERIA = ("privacy_level", "hiding_failure", "data_quality", "efficiency", "scalability")
"""The measures that every family has; the others are the detail behind them."""


def _criteria(privacy: str, failure: str, quality: str) -> tuple[Measure, ...]:
    efficiency = "CPU seconds of the sanitising step alone, on all of the data: the median of three runs."
    scalability = "The slope of log time on log size: 1 is linear, 2 quadratic. Fixed costs put it below 1."
    return (
        Measure("privacy_level", "Privacy level", True, privacy),
        Measure("hiding_failure", "Hiding failure", False, failure),
        Measure("data_quality", "Data quality", True, quality),
        Measure("efficiency", "Efficiency", False, efficiency, "s"),
        Measure("scalability", "Scalability", False, scalability, "number"),
    )


_ACCURACY = Measure("accuracy", "Cells unchanged", True, "1 − changed cells / all cells.")
_DISSIMILARITY = Measure(
    "dissimilarity", "Dissimilarity", False, "Σ|f − f′| / Σf, where f is the count of an item or a value."
)
_COMMON = (
    Measure("completeness", "Completeness", True, "1 − cells newly unknown or removed / all cells."),
    Measure(
        "consistency",
        "Consistency",
        True,
        "Of the (row, constraint) pairs that are true in the original, the share that the release does not "
        "violate. An unknown cell violates nothing.",
    ),
    Measure("peak_memory", "Peak memory", False, "The most that Python and NumPy held for the step.", "MB"),
)

FAMILIES = {
    "patterns": Family(
        "Hide patterns",
        (
            *_criteria(
                "In the marked columns, the share of a cell's uncertainty that is left for someone who "
                "knows the method: H(X|X′) / H(X). It is 0 when one value fills every ? correctly.",
                "The share of the sensitive rules, visible before, that are still visible.",
                "The weakest of: cells unchanged, 1 − lost rules, and 1 − ghost rules.",
            ),
            Measure("not_hidden", "Not past the margin", False, "Sensitive rules that miss the hidden test."),
            Measure("lost_rules", "Lost rules", False, "The other rules that are no longer visible."),
            Measure(
                "ghost_rules", "Ghost rules", False, "Of the rules now possible, those that did not hold."
            ),
            Measure("marked_cells", "Changed cells", False, "Cells turned into ?, decoys included.", "count"),
            _ACCURACY,
            _DISSIMILARITY,
            *_COMMON,
            Measure("rule_scalability", "Scalability in rules", False, "Log time on log rules.", "number"),
        ),
        rows="baskets",
    ),
    "classifier": Family(
        "Stop a classifier",
        (
            *_criteria(
                "The best classifier's out-of-fold log-loss on the sensitive column, as a share of that "
                "column's entropy. 100% means that the release tells nothing about it.",
                "The share that remains of the best classifier's gain on the sensitive column: "
                "(AUC′ − 0.5) / (AUC − 0.5).",
                "The weaker of: 1 − structural loss, and the utility kept for the target.",
            ),
            Measure(
                "original_privacy_level", "Privacy level, original", True, "The same, before the method."
            ),
            Measure(
                "sensitive_auc", "AUC on the sensitive column", False, "Of the best classifier.", "number"
            ),
            Measure(
                "original_sensitive_auc", "AUC, original", False, "The same, before the method.", "number"
            ),
            Measure("structural_loss", "Structural loss", False, "0 for exact cells, 100% if all are *."),
            Measure(
                "utility_kept", "Utility kept", True, "The share of the AUC gain on the target that stays."
            ),
            Measure(
                "suppressed_rows", "Suppressed rows", False, "Rows with no quasi-identifier left.", "count"
            ),
            _ACCURACY,
            _DISSIMILARITY,
            *_COMMON,
        ),
    ),
    "clusters": Family(
        "Distort numbers, keep clusters",
        (
            *_criteria(
                "In the least protected column, the share of uncertainty left: H(X|X′) / H(X), in "
                "ten bins. It flatters rotation, which a few known rows undo: see hiding failure.",
                "The share of cells recovered to within the tolerance, by the better of the release as "
                "it is and a least-squares map fitted on a few known rows.",
                "The share of rows that k-means puts in the same cluster as on the original.",
            ),
            Measure("misclassification", "Rows that change cluster", False, "Under the best matching."),
            Measure("restart_floor", "… on a mere restart", False, "k-means against itself on the original."),
            Measure("adjusted_rand", "Adjusted Rand index", True, "1: same clusters; 0: chance.", "number"),
            Measure(
                "variance_privacy",
                "Variance of the change",
                True,
                "The smallest Var(X − X′) / Var(X) of a column. It flatters rotation too.",
                "number",
            ),
            Measure("rms_change", "Typical change", False, "Root mean square, in deviations.", "number"),
            *_COMMON,
        ),
    ),
}
