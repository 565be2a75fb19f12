"""What `dp` says of its guarantee and its table. None of it may come from the rows but through the noise."""

import math
from collections.abc import Mapping
from typing import Any

from utility_core.errors import Message, quoted
from utility_core.tables.roles import Roles

WEAK_EPSILON = 10
BUDGETS_ADD = (
    "Publishing several releases adds up their ε and δ, and choosing among them by their scores on the real "
    "data is not covered."
)


def promise(epsilon: float, delta: float) -> str:
    factor = math.ceil(math.exp(epsilon) * 100) / 100
    weak = " So large an ε promises next to nothing." if epsilon >= WEAK_EPSILON else ""
    return (
        f"With ε = {epsilon:g}, adding or removing any one person makes no outcome more than {factor:,.7g} "
        f"times as likely, give or take a chance of δ = {delta:g}.{weak} What is true of many people can "
        f"still be learnt. This covers the table alone: no report, study or score. {BUDGETS_ADD}"
    )


def scope_notes(roles: Roles, privacy: Mapping[str, Any]) -> list[str]:
    """What is public, who is one person, and where numbers end. `privacy` is that key of the JSON."""
    types = ", ".join(f"'{name}' ({kind})" for name, kind in privacy["public_columns"].items())
    public = (
        "Taken as public, and not protected: the columns' names and types, with their decimal mark and date "
        f"order. They are {types}."
    )
    if privacy["declared_public"]:
        public += f" So is what you declared of {quoted(privacy['declared_public'], 12)}."
    if privacy["public_rows"]:
        public += " So is the row count that you gave."
    notes = [
        public,
        f"Up to {privacy['rows_per_person']} random row(s) of each '{roles.person}' are used."
        if roles.person
        else Message("Each row counts as one person. If people have several, name their key.", "person"),
    ]
    if roles.household not in (None, roles.person):
        notes.append("ε protects each person, not a whole household. For that, name its key as the person's.")
    ends = {name: own["bounds"] for name, own in privacy["values"].items() if own.get("bounds")}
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
    if names := [name for name, share in blank.items() if share == 1]:
        found.append(
            Message(
                f"Too few people share any value of {quoted(names, 12)} to find it at this ε, so all its "
                "cells are blank. Raise ε, drop columns, or declare the categories or bounds public.",
                "epsilon",
                "public_categories",
                "public_bounds",
            )
        )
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
