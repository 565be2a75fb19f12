"""Measures of the detail that a release gave up, whatever it is used for."""

from functools import partial

from utility_core.measures.measure import Measure

_structural = partial(Measure, group="quality", kinds=("generalised", "perturbed"))

MEASURES = (
    Measure(
        "fidelity",
        "Fidelity",
        "How well all the columns' distributions, and the associations between them, are kept.",
        group="quality",
        formula="(1 − mean distance) × (1 + associations kept) / 2 × share of rows not dropped",
        higher_is_better=True,
        axis=True,
    ),
    _structural("suppressed_share", "Share suppressed", "Rows that were blanked or dropped.", axis=True),
    _structural(
        "granularity_loss",
        "Granularity loss",
        "How much of its column's values a cell's label covers.",
        axis=True,
    ),
    _structural(
        "loss", "Loss", "The geometric mean of the columns' granularity loss: ARX's default.", form=".4f"
    ),
    _structural(
        "entropy_loss",
        "Non-uniform entropy",
        "The share of the columns' information that is gone.",
        axis=True,
    ),
    _structural(
        "discernibility",
        "Discernibility",
        "The sum over rows of the rows that each could be.",
        range="0 or more",
        form=",.0f",
    ),
    _structural(
        "average_class_size",
        "Average class size",
        "Rows for each equivalence class.",
        range="1 or more",
        form=",.1f",
    ),
)
