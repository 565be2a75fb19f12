"""Measures of disclosure risk."""

from functools import partial

from utility_core.measures.measure import Measure
from utility_core.tables.table import ReleaseKind

_CLASSES: tuple[ReleaseKind, ...] = ("generalised",)
_risk = partial(Measure, group="risk")

MEASURES = (
    _risk(
        "k",
        "k",
        "The fewest rows that look alike in the quasi-identifiers.",
        range="1 or more",
        higher_is_better=True,
        form=",.0f",
        axis=True,
        kinds=_CLASSES,
    ),
    _risk(
        "l",
        "l",
        "The fewest different sensitive values among rows that look alike.",
        range="1 or more",
        higher_is_better=True,
        form=",.0f",
        axis=True,
        kinds=_CLASSES,
    ),
    _risk(
        "entropy_l",
        "Entropy l",
        "As l, but a rare value counts for less than a common one.",
        range="1 or more",
        higher_is_better=True,
        form=".2f",
        kinds=_CLASSES,
    ),
    _risk(
        "t",
        "t",
        "How far any class's sensitive values stray from the whole table's, from 0 to 1.",
        form=".3f",
        axis=True,
        kinds=_CLASSES,
    ),
    _risk(
        "disclosed_rows",
        "Disclosed people",
        "People whose whole class shares their sensitive value.",
        range="0 or more",
        form=",.0f",
        axis=True,
        kinds=_CLASSES,
    ),
    _risk(
        "highest_risk",
        "Highest risk",
        "The chance of picking out the most exposed person: 1 / k.",
        form=".2%",
        kinds=_CLASSES,
    ),
    _risk(
        "average_risk",
        "Average risk",
        "The chance of picking out a person, averaged over all.",
        form=".2%",
        axis=True,
        kinds=_CLASSES,
    ),
    _risk(
        "unique_rows",
        "Unique rows",
        "Rows that look like no other.",
        range="0 or more",
        form=",.0f",
        kinds=_CLASSES,
    ),
    _risk(
        "rows_at_risk",
        "Rows at risk",
        "Rows whose risk is above the threshold (by default 20%).",
        range="0 or more",
        form=",.0f",
        axis=True,
        kinds=_CLASSES,
    ),
    _risk(
        "equivalence_classes",
        "Equivalence classes",
        "Groups of rows that look alike.",
        range="0 or more",
        form=",.0f",
        kinds=_CLASSES,
    ),
    _risk(
        "suppressed_rows",
        "Suppressed rows",
        "Rows that were blanked or dropped. They are no class.",
        range="0 or more",
        form=",.0f",
    ),
    _risk(
        "linked_share",
        "Linked rows",
        "For distorted numbers: rows that someone who knows a few can link to their own.",
        axis=True,
        kinds=("perturbed",),
    ),
)
