"""What `dp` says of its guarantee and its table. Only `losses` reads the rows without noise."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from utility_core.anonymization.synthesis.cells import is_row_label
from utility_core.errors import Message, quoted
from utility_core.tables.original import MOST_NUMERIC_CLASSES
from utility_core.tables.release import Release
from utility_core.tables.roles import Roles

TOO_FEW = Message(
    "The table has too few people for this ε: the noise hides all that they have in common, so no release "
    "was made. Raise ε, use a larger table, or choose another method.",
    "epsilon",
)


def scope_notes(roles: Roles, privacy: Mapping[str, Any]) -> list[str]:
    """What is public, who is one person, and where numbers end. `privacy` is that key of the JSON."""
    public = (
        "Taken as public, and not protected: the columns' names, the file's layout and labels, and any "
        "types, missing codes and constraints that you declared."
    )
    if privacy["declared_public"]:
        public += f" So is what you declared of {quoted(privacy['declared_public'], 12)}."
    if privacy["public_rows"]:
        public += " So is the row count that you gave."
    notes = [
        public,
        f"Up to {privacy['rows_per_person']} random row(s) of each '{' + '.join(roles.person)}' are used."
        if roles.person
        else Message("Each row counts as one person. If people have several, name their key.", "person"),
    ]
    if roles.household and roles.person != (roles.household,):
        notes.append("ε protects each person, not a whole household. For that, name its key as the person's.")
    ends = {name: domain["bounds"] for name, domain in privacy["values"].items() if domain.get("bounds")}
    if ranges := ", ".join(f"'{name}' {low} to {high}" for name, (low, high) in ends.items()):
        notes.append(
            Message(
                f"Rarer extremes than these are cut off, which can shift a mean far: {ranges}.", cells=ranges
            )
        )
    if roles.merge_spellings:
        notes.append("Spellings are not merged, as one person can decide which is the commonest.")
    return notes


def noise_warnings(blank: Mapping[str, float], moved: Mapping[str, float]) -> tuple[str, ...]:
    """From each column's noisy shares of blank cells, and of numbers outside the ranges found."""
    found = []
    if shares := [f"'{name}' {share:.0%}" for name, share in blank.items() if 0.005 < share < 1]:
        found.append(
            Message(
                f"Some cells are blank ({', '.join(shares)}). They stand for missing values, and for "
                "categories too rare to find at this ε unless they are declared public.",
                "public_categories",
            )
        )
    if shares := [f"'{name}' {share:.0%} or more" for name, share in moved.items() if share > 0.03]:
        found.append(
            Message(
                f"Some numbers are too thinly spread to find at this ε ({', '.join(shares)}), and count as "
                "the nearest that were found. Means and ranges will be off. Raise ε, or declare bounds.",
                "epsilon",
                "public_bounds",
            )
        )
    return tuple(found)


def losses(release: Release) -> tuple[str, ...]:
    """What has vanished. These come from the original's rows, so they are for its owner alone."""
    original, found = release.original, []
    if "index" in original.table.columns and is_row_label(original, "index"):
        found.append(
            Message("'index' is taken for the rows' labels, and left out. To keep it, set its type.")
        )
    blank = [name for name in release.table.columns if release.table.labels(name).isin(["", "*"]).all()]
    if empty := [name for name in blank if original.column(name).blank.all()]:
        found.append(
            Message(f"{quoted(empty, 12)} is empty in '{original.table.name}', and so in the release.")
        )
    if names := [name for name in blank if name not in empty]:
        found.append(
            Message(
                f"Too few people share any value of {quoted(names, 12)} to find it at this ε, so all its "
                "cells are blank. Raise ε, drop columns, or declare the categories or bounds public.",
                "epsilon",
                "public_categories",
                "public_bounds",
            )
        )
    target = original.roles.target
    if not target or target in blank or not release.has(target) or original.roles.task == "regression":
        return tuple(found)
    real = original.column(target)
    lost = np.setdiff1d(real.distinct, release.column(target).single_values())
    if len(lost) and not (real.ordered and len(real.distinct) > MOST_NUMERIC_CLASSES):
        classes, rows = quoted(map(real.show, lost)), real.counts[np.isin(real.value, lost)].sum()
        found.append(
            Message(
                f"No row of the release has {classes} in the target '{target}', though {rows:,} of the "
                "original's do. A model trained on it can never predict that. Raise ε, or declare the "
                "target's categories public. This warning comes from the original: do not publish it.",
                "epsilon",
                "public_categories",
                cells=classes,
            )
        )
    return tuple(found)
