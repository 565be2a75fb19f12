"""Measures of disclosure risk."""

from functools import partial

from utility_core.measures.measure import Measure
from utility_core.tables.reading import ReleaseKind

RISK_THRESHOLD = 0.2

_CLASSES: tuple[ReleaseKind, ...] = ("generalised",)
_risk = partial(Measure, group="risk")

MEASURES = (
    _risk(
        "k",
        "k",
        "The fewest rows (with a person key, people) that look alike in the quasi-identifiers.",
        range="1 or more",
        higher_is_better=True,
        form=",.0f",
        axis=True,
        kinds=_CLASSES,
    ),
    _risk(
        "k_linked",
        "k of whole people",
        "The fewest people whose whole sets of rows look alike, where a key in the file links them.",
        range="1 or more",
        higher_is_better=True,
        form=",.0f",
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
        "How far any class's sensitive values stray from those of all released rows, from 0 to 1.",
        form=".3f",
        axis=True,
        kinds=_CLASSES,
    ),
    _risk(
        "disclosed_rows",
        "Disclosed people",
        "People whose class has no recorded sensitive value but theirs.",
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
        kinds=("generalised", "perturbed"),
    ),
    _risk(
        "linked_share",
        "Linked rows",
        "For distorted numbers: rows that someone who knows a few can link to their own.",
        axis=True,
        kinds=("perturbed",),
    ),
    _risk(
        "reidentified_share",
        "Re-identified people",
        "People whose row is picked by someone who knows their quasi-identifiers. It is one attack.",
        form=".2%",
        axis=True,
    ),
    _risk(
        "reidentified_share_all_columns",
        "Re-identified by all columns",
        "The same, for someone who knows every column but the sensitive ones.",
        form=".2%",
    ),
    _risk(
        "singled_out_share",
        "Singled out",
        "People whose own row alone fits them best, in every column but the sensitive ones.",
    ),
    _risk("own_row_share", "Own rows", "People of the original who have a row of their own in the file."),
    _risk(
        "membership_advantage",
        "Membership advantage",
        "How much better than chance the people in the data can be told from others.",
        formula="true-positive rate − false-positive rate",
    ),
)
